package finding

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

func oneDomainFinding(verdicts *Verdicts, layout *derive.Layout) Finding {
	found := Finding{
		Cause: "InOneFailureDomain", Node: verdicts.Topology.OneNode,
		Evidence: "All of its pods are in " + layout.Key + "=" + layout.Fullest().Name + ", although other domains could take them.",
		Remedy:   spreadRemedy(verdicts, layout.Key),
	}
	if found.Node != "" {
		found.Evidence += " They are all on node " + found.Node + "."
	}
	return found
}

func majorityFinding(verdicts *Verdicts, layout *derive.Layout) Finding {
	return Finding{
		Cause:    "MajorityInOneDomain",
		Evidence: "Over half of its pods are in " + layout.Key + "=" + layout.Majority.Name + ", so a quorum would not survive the loss of that domain.",
		Remedy:   spreadRemedy(verdicts, layout.Key),
	}
}

func oneNodeFinding(verdicts *Verdicts) Finding {
	node := verdicts.Topology.OneNode
	return Finding{
		Cause: "OnOneNode", Node: node,
		Evidence: "All of its pods are on node " + node + ", although they could use others.",
		Remedy:   spreadRemedy(verdicts, corev1.LabelHostname),
	}
}

func skewedFinding(w Writer, skew *derive.Skew) Finding {
	emptiest := w.view.Placement.EmptiestDomain(skew.Pod, skew.Constraint)
	found := Finding{
		Cause:    "TopologySkewed",
		Evidence: fmt.Sprintf("Its spread constraint on %s has maxSkew %d, and the emptiest domain is %s", skew.Key, skew.MaxSkew, emptiest.Emptiest),
		Remedy:   "The scheduler never moves running pods: make room in " + emptiest.Emptiest + ", then delete pods from the fullest domain, one at a time.",
	}
	switch {
	case emptiest.Domains < skew.Constraint.MinDomains:
		found.Evidence += fmt.Sprintf("; there are fewer domains than its minDomains of %d", skew.Constraint.MinDomains)
		found.Remedy = skewRemedy(emptiest)
	case emptiest.EmptiestTainted:
		found.Evidence += choose(emptiest.EmptiestDown, ", where every node is down", ", where every node is cordoned or tainted")
		found.Remedy = skewRemedy(emptiest)
	}
	found.Evidence += "."
	return found
}

func spreadRemedy(verdicts *Verdicts, key string) string {
	remedy := choose(constrains(&verdicts.Topology, key), "Tighten its spread constraint on ", "Add a topologySpreadConstraint on ") + key + " and restart it"
	if set := verdicts.Workload.Controller.StatefulSet; set != nil && len(set.ClaimTemplates) > 0 {
		remedy += "; a pod with a zonal volume moves only with a new volume"
	}
	return remedy + "."
}
