package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

func deadlockFinding(w Writer, verdicts *Verdicts) Finding {
	workload, deadlock := verdicts.Workload, gravest(verdicts.Deadlocks)
	if deadlock == nil {
		return Finding{}
	}
	found := Finding{Cause: deadlock.Cause.String(), Pod: deadlock.Pod.Name, Node: cmp.Or(deadlock.Pod.NodeName, deadlock.Pod.Pin)}
	switch node := newNodeFor(w.view, deadlock.Pod); {
	case workload.Is(cluster.KindDaemonSet):
		found.Evidence = "A new pod must start beside the old one, but " + inTheWay(w, deadlock) + "."
		found.Remedy = "Set maxSurge to 0 and maxUnavailable to 1 or more. Pods that are unavailable anyway count against that."
	case deadlock.HasSlots:
		found.Evidence, found.Remedy = slotsEvidence(verdicts, deadlock), "No node can take a new pod, so raising maxUnavailable or maxSurge would not help: "+
			node.or("uncordon, free or add a node"+node.in, "uncordon or free a node")+", or correct the selector."
		if deadlock.Slots > 0 {
			found.Remedy = setMaxUnavailable(deadlock) + choose(node.helps && w.tiedToDomain(deadlock.Pod, deadlock.Key) == "", ", or add nodes"+node.in, "") + "; maxSurge cannot help."
		}
		found.Remedy = sentences(found.Remedy, node.whyNot)
	default:
		subject := choose(deadlock.Pod.Name == "", "a new pod", "pod "+deadlock.Pod.Name)
		found.Evidence = "An old pod may go only once " + subject + " runs, but " + inTheWay(w, deadlock) + "."
		found.Remedy = stallRemedy(deadlock, node)
	}
	for _, obstacle := range deadlock.Obstacles {
		if deadlock.Present {
			found.Detail = sentences(found.Detail, w.detail(func() string { return w.Figures(obstacle) }))
		}
	}
	found.Detail = sentences(found.Detail, w.quoted(deadlock.Refusal))
	if remedy := found.Remedy; deadlock.Present { // it is the better one, since it needs no node
		found = withAnswer(w, found, deadlock.Pod)
		found.Remedy = choose(deadlock.Growable, found.Remedy, remedy)
	}
	return found
}

// gravest prefers a present deadlock to a predicted one, and then the one with the fewest slots, whose remedy also mends the others.
func gravest(deadlocks []simulate.Deadlock) (worst *simulate.Deadlock) {
	for i := range deadlocks {
		switch next := &deadlocks[i]; {
		case !next.Present && !next.Predicted:
		case worst == nil, next.Present && !worst.Present, next.Present == worst.Present && next.HasSlots && next.Slots < worst.Slots:
			worst = next
		}
	}
	return worst
}

func inTheWay(w Writer, deadlock *simulate.Deadlock) string {
	switch {
	case deadlock.Excludes():
		return "they exclude each other by " + exclusionOf(deadlock)
	case deadlock.Refusal != nil:
		return "it cannot be created: " + deadlock.Refusal.Phrase
	case deadlock.Quota != nil:
		return quotaClause(deadlock.Quota)
	case len(deadlock.Obstacles) == 0:
		return "no node takes it"
	}
	clauses := clausesOf(w, decisive(deadlock.Obstacles))
	if deadlock.Pod.Pin != "" {
		return "on node " + deadlock.Pod.Pin + " " + clauses
	}
	if disk, held := deadlock.Obstacles[0].Reason.(placement.ClaimInUse); held && !disk.Record.OnePod {
		return clauses + ", and the new pod " + choose(deadlock.Pod.Placed(), "is on node "+deadlock.Pod.NodeName, "may be placed on another")
	}
	return clauses
}

func quotaClause(limit *simulate.QuotaRefusal) string {
	return fmt.Sprintf("quota %s limits %s to %s and has no room for %s more",
		limit.Quota.Name, limit.Resource, Quantity(limit.Resource, limit.Hard), Quantity(limit.Resource, limit.Need))
}

func exclusionOf(deadlock *simulate.Deadlock) string {
	if ports := deadlock.Pod.Placement.Ports; deadlock.Cause == cluster.CausePortConflict && len(ports) > 0 {
		return "host " + port(ports[0].Port)
	}
	return "anti-affinity on " + deadlock.Key
}

func slotsEvidence(verdicts *Verdicts, deadlock *simulate.Deadlock) string {
	evidence := fmt.Sprintf("Its pods exclude each other by %s, which leaves %s for %s",
		exclusionOf(deadlock), count(deadlock.Slots, "slot"), count(verdicts.Workload.Controller.Desired(), "replica"))
	if verdicts.Ports != nil {
		for _, closure := range byNodes(verdicts.Ports.Closures) {
			if closure.Holder != verdicts.Workload.ID {
				return fmt.Sprintf("%s; %s holds %s on %d more.", evidence, closure.Holder, port(closure.Port), closure.Nodes)
			}
		}
	}
	return evidence + "."
}

func setMaxUnavailable(deadlock *simulate.Deadlock) string {
	if deadlock.RequiredMaxUnavailable == 0 {
		return "Raise maxUnavailable"
	}
	return fmt.Sprintf("Set maxUnavailable to %d or more", deadlock.RequiredMaxUnavailable)
}

func stallRemedy(deadlock *simulate.Deadlock, node newNode) string {
	otherwise := "make room on a node that it can use"
	switch {
	case deadlock.Cause == cluster.CauseQuota:
		otherwise, node.whyNot = "raise the quota by one pod's worth", ""
	case deadlock.Growable && !node.answered:
		otherwise = "add a node" + node.in + " that it can use"
	}
	if len(deadlock.Obstacles) > 0 {
		if _, held := deadlock.Obstacles[0].Reason.(placement.ClaimInUse); held {
			return "Set the strategy to Recreate, so that the old pod gives up the volume first."
		}
	}
	if deadlock.NoSettingHelps {
		return "The new pods would not all fit even without the old ones, so maxUnavailable cannot mend this. " +
			choose(deadlock.Cause == cluster.CauseQuota, "Raise the quota", "Make room") + ", lower the requests or the replicas, or roll back."
	}
	return sentences(setMaxUnavailable(deadlock)+", or "+otherwise+".", node.whyNot)
}

func byNodes(closures []derive.Closure) []derive.Closure {
	return slices.SortedStableFunc(slices.Values(closures), func(a, b derive.Closure) int { return b.Nodes - a.Nodes })
}

func portsFinding(w Writer, workload *cluster.Workload, conflicts *derive.PortConflicts) Finding {
	found := Finding{Cause: cluster.CausePortConflict.String(), Remedy: nodeEach(newNode{helps: true})}
	subject := "Not every pod can be placed"
	if oldest := conflicts.Oldest; oldest != nil {
		subject, found.Pod, found.Node = "Pod "+oldest.Name+" cannot be placed", oldest.Name, oldest.Pin
		node := newNodeFor(w.view, oldest)
		found.Remedy = sentences(nodeEach(node), node.whyNot)
	}
	var clauses []string
	for i, closure := range byNodes(conflicts.Closures) {
		itself := closure.Holder == workload.ID
		if !itself {
			found.Remedy = "Change one of the ports, or keep the two on different nodes."
		}
		if i < named {
			clauses = append(clauses, w.Clause(closure.PortHeld)+choose(itself, " itself", "")+" on "+count(closure.Nodes, "node"))
		} else if i == named {
			clauses = append(clauses, "and there are other holders")
		}
	}
	found.Evidence = subject + ": " + strings.Join(clauses, "; ") + "."
	if conflicts.Oldest != nil {
		found = withAnswer(w, found, conflicts.Oldest)
	}
	return withPodDeletion(found, workload)
}
