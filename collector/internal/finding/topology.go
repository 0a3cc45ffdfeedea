package finding

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

func oneDomainFinding(w Writer, verdicts *Verdicts, layout *derive.Layout) Finding {
	found := Finding{
		Cause: "InOneFailureDomain", Node: verdicts.Topology.OneNode,
		Evidence: "All of its pods are in " + layout.Key + "=" + layout.Fullest().Name + ", although other domains could take them.",
		Remedy:   spreadRemedy(w, verdicts, layout.Key),
	}
	if found.Node != "" {
		found.Evidence += " They are all on node " + found.Node + "."
	}
	return found
}

func majorityFinding(w Writer, verdicts *Verdicts, layout *derive.Layout) Finding {
	return Finding{
		Cause:    "MajorityInOneDomain",
		Evidence: "Over half of its pods are in " + layout.Key + "=" + layout.Majority.Name + ", so a quorum would not survive the loss of that domain.",
		Remedy:   spreadRemedy(w, verdicts, layout.Key),
	}
}

func oneNodeFinding(w Writer, verdicts *Verdicts) Finding {
	node := verdicts.Topology.OneNode
	return Finding{
		Cause: "OnOneNode", Node: node,
		Evidence: "All of its pods are on node " + node + ", although they could use others.",
		Remedy:   spreadRemedy(w, verdicts, corev1.LabelHostname),
	}
}

func skewedFinding(w Writer, workload *cluster.Workload, skew *derive.Skew) Finding {
	if skew.SelectsNoPod {
		return Finding{
			Cause:    "TopologySkewed",
			Evidence: "The labelSelector of its spread constraint on " + skew.Key + " matches no pod, so the constraint has never held.",
			Remedy:   "Set the labelSelector to the pods' own labels" + perRevision(workload) + ". " + cmp.Or(moveTiedPods(w, workload, skew.Key), "They move as they are replaced."),
		}
	}
	emptiest := w.view.Placement.EmptiestDomain(skew.Pod, skew.Constraint)
	found := Finding{
		Cause:    "TopologySkewed",
		Evidence: fmt.Sprintf("Its spread constraint on %s has maxSkew %d, and the emptiest domain is %s", skew.Key, skew.MaxSkew, emptiest.Emptiest),
		Remedy:   "The scheduler never moves running pods: make room in " + emptiest.Emptiest + ", then delete pods from the fullest domain, one at a time.",
	}
	if tied := moveTiedPods(w, workload, skew.Key); tied != "" {
		found.Remedy = "Make room in " + emptiest.Emptiest + ". " + tied
	}
	switch {
	case emptiest.Domains < skew.Constraint.MinDomains:
		found.Evidence += fmt.Sprintf("; there are fewer domains than its minDomains of %d", skew.Constraint.MinDomains)
		found.Remedy = skewRemedy(w, skew.Pod, emptiest)
	case emptiest.EmptiestTainted:
		found.Evidence += choose(emptiest.EmptiestDown, ", where every node is down", ", where every node is cordoned or tainted")
		found.Remedy = skewRemedy(w, skew.Pod, emptiest)
	}
	found.Evidence += "."
	return found
}

// moveTiedPods is empty unless volumes tie the pods to their domains.
func moveTiedPods(w Writer, workload *cluster.Workload, key string) string {
	if !slices.ContainsFunc(workload.Pods, func(pod *cluster.PodInfo) bool { return w.tiedToDomain(pod, key) != "" }) {
		return ""
	}
	return "Volumes tie its pods where they are, so a pod that is merely restarted cannot move, and under DoNotSchedule may find no node. " +
		"To move one from the fullest domain, delete its claims with it, which loses its data."
}

func spreadRemedy(w Writer, verdicts *Verdicts, key string) string {
	remedy := choose(constrains(&verdicts.Topology, key), "Tighten its spread constraint on ", "Add a topologySpreadConstraint on ") + key
	if slices.ContainsFunc(verdicts.Topology.Skews, func(skew derive.Skew) bool { return skew.Key == key && skew.SelectsNoPod }) {
		remedy = "Set the labelSelector of its spread constraint on " + key + " to the pods' own labels"
	}
	if tied := moveTiedPods(w, verdicts.Workload, key); tied != "" {
		return remedy + ", with ScheduleAnyway. " + tied
	}
	return remedy + perRevision(verdicts.Workload) + ". Its pods move as they are replaced."
}

// perRevision keeps a rollout's old pods out of the count. They would otherwise push all the new ones into the other domains.
func perRevision(workload *cluster.Workload) string {
	return choose(workload.Is(cluster.KindDeployment), ", with matchLabelKeys: [pod-template-hash]", "")
}
