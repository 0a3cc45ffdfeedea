package derive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// PortConflicts is what host ports do to a workload's unplaced pods.
type PortConflicts struct {
	Pending  int
	Closures []Closure
	// Oldest is the first of its pods that have no node.
	Oldest *cluster.PodInfo
	// Queues is set if they are runs that wait for another run to end.
	Queues bool
}

// Closure is the nodes that one holder closes with one port.
type Closure struct {
	placement.PortHeld
	Nodes int
}

// PortConflictsOf returns nil for a workload that uses no host port.
func PortConflictsOf(v *View, workload *cluster.Workload) *PortConflicts {
	if workload.Partial || !v.knows(cluster.KindNode) || !usesHostPort(workload) {
		return nil
	}
	conflicts := &PortConflicts{}
	wanting := map[*cluster.Placement][]*cluster.PodInfo{}
	for _, pod := range workload.Pods {
		if pod.Placed() || pod.Terminating() {
			continue
		}
		if CauseOf(v, pod) == cluster.CausePortConflict {
			conflicts.Pending++
		}
		if conflicts.Oldest == nil || cluster.CompareAge(pod, conflicts.Oldest) < 0 {
			conflicts.Oldest = pod
		}
		wanting[pod.Placement] = append(wanting[pod.Placement], pod)
	}
	holders := placement.PortHolders{}
	for _, pods := range wanting {
		// A pod is not in its own way, so one that has no nominated node sees the most.
		asker := slices.MinFunc(pods, func(a, b *cluster.PodInfo) int {
			return cmp.Or(strings.Compare(a.NominatedNode, b.NominatedNode), cluster.CompareAge(a, b))
		})
		v.Placement.AddPortHolders(holders, asker, eligibleForAny(v, pods, new(cluster.NodeSetBuffer)).Share())
	}
	conflicts.Closures = closuresOf(holders)
	conflicts.Queues = conflicts.Oldest != nil && conflicts.Oldest.IsRun() && slices.ContainsFunc(conflicts.Closures, func(closure Closure) bool { return closure.ByRun })
	return conflicts
}

func usesHostPort(workload *cluster.Workload) bool {
	if controller := workload.Controller; controller != nil && controller.Template != nil && len(controller.Template.Placement.Ports) > 0 {
		return true
	}
	return slices.ContainsFunc(workload.Pods, func(pod *cluster.PodInfo) bool { return len(pod.Placement.Ports) > 0 })
}

func closuresOf(holders placement.PortHolders) (closures []Closure) {
	for held, nodes := range holders {
		slices.Sort(nodes)
		closures = append(closures, Closure{held, len(slices.Compact(nodes))})
	}
	slices.SortFunc(closures, func(a, b Closure) int { return a.Compare(b.PortHeld) })
	return closures
}
