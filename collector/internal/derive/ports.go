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
	if workload.Proposed() {
		return proposedPortConflicts(v, workload)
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
		wanting[pod.Placement] = append(wanting[pod.Placement], pod)
	}
	holders := placement.PortHolders{}
	for _, pods := range wanting {
		// A pod is not in its own way, so one that has no nominated node sees the most.
		asker := slices.MinFunc(pods, func(a, b *cluster.PodInfo) int {
			return cmp.Or(strings.Compare(a.NominatedNode, b.NominatedNode), cluster.CompareAge(a, b))
		})
		v.Placement.AddPortHolders(holders, asker, eligibleForAny(v, pods))
	}
	conflicts.Closures = closuresOf(holders)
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

// proposedPortConflicts predicts how many of a manifest's pods would be left
// pending for a port. Its own pods of today make way, so they close no node.
func proposedPortConflicts(v *View, workload *cluster.Workload) *PortConflicts {
	controller := workload.Controller
	ports, eligible := v.Placement.HostPorts(controller.Template.Placement), v.Placement.Eligible(controller.Template)
	if len(ports) == 0 || eligible.Empty() {
		return &PortConflicts{}
	}
	defer v.Placement.Rollback(v.Placement.Mark())
	for _, pod := range workload.Pods {
		v.Placement.Evict(pod)
	}
	// The nodes of a DaemonSet among the other manifests are known beforehand.
	for _, other := range v.proposed {
		if other != workload && other.Is(cluster.KindDaemonSet) && len(other.Controller.Template.Placement.Ports) > 0 {
			daemon := v.Placement.NewPod(other, "", *other.Controller.Template)
			for node := range daemonTargets(v, other.Controller).Keep(eligible).All() {
				v.Placement.Place(daemon, node)
			}
		}
	}
	holders, open := placement.PortHolders{}, eligible.Clone()
	v.Placement.AddPortHolders(holders, v.Placement.NewPod(workload, "", *controller.Template), eligible)
	for _, nodes := range holders {
		open.Exclude(v.Nodes.Of(nodes))
	}
	desired := controller.Desired()
	if controller.Kind == cluster.KindDaemonSet {
		desired = eligible.Count()
	}
	if desired <= open.Count() {
		return &PortConflicts{}
	}
	conflicts := &PortConflicts{Pending: desired - open.Count(), Closures: closuresOf(holders)}
	if !open.Empty() && controller.Kind != cluster.KindDaemonSet {
		conflicts.Closures = append(conflicts.Closures, Closure{placement.PortHeld{Port: ports[0].Port, Holder: workload.ID}, open.Count()})
	}
	return conflicts
}
