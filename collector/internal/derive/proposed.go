package derive

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

func isProposed(group *cluster.Group) bool {
	return group != nil && group.Object != nil && group.Object.Proposed
}

// keptAfterApply reports whether a pod's port is still its workload's once the manifests are applied.
func (e *Evaluation) keptAfterApply(held holding) bool {
	return !isProposed(held.pod.Group) || slices.ContainsFunc(e.hostPorts(held.pod.Group.Object.Template.Placement), held.Conflicts)
}

// proposedPortConflicts predicts how many of a manifest's pods would be left
// pending for a port. Its own pods of today make way, so they close no node.
func (e *Evaluation) proposedPortConflicts(group *cluster.Group) *PortConflicts {
	workload := group.Object
	ports := e.hostPorts(workload.Template.Placement)
	eligible := e.eligible(workload.Template).clone()
	if len(ports) == 0 || eligible.Empty() {
		return &PortConflicts{}
	}
	closed := closures{}
	for _, port := range ports {
		for _, holder := range e.heldPorts().bound[port.Port] {
			if holder.pod.Group != group && e.keptAfterApply(holder) {
				closed.add(holder, port, eligible)
			}
		}
		e.addProposedDaemonSets(group, port, eligible, closed)
	}
	taken := e.nodes.None()
	for _, nodes := range closed {
		for _, node := range nodes {
			taken.Add(node)
		}
	}
	desired, open := workload.Desired(), eligible.Count()-taken.Count()
	if workload.Kind == cluster.KindDaemonSet {
		desired = eligible.Count()
	}
	if desired <= open {
		return &PortConflicts{}
	}
	conflicts := &PortConflicts{Pending: desired - open, Closures: closed.sorted()}
	if open > 0 && workload.Kind != cluster.KindDaemonSet {
		conflicts.Closures = append(conflicts.Closures, Closure{ports[0].Port, group.ID, open})
	}
	return conflicts
}

// addProposedDaemonSets counts the other manifests whose nodes are known beforehand as holders.
func (e *Evaluation) addProposedDaemonSets(group *cluster.Group, port cluster.HostPort, eligible cluster.NodeSet, closed closures) {
	for _, other := range e.snapshot.Groups {
		if other == group || !isProposed(other) || other.Object.Kind != cluster.KindDaemonSet ||
			!slices.ContainsFunc(e.hostPorts(other.Object.Template.Placement), port.Conflicts) {
			continue
		}
		key := Closure{Port: port.Port, Holder: other.ID}
		for node := range e.daemonTargets(other.Object).Keep(eligible).All() {
			closed[key] = append(closed[key], node)
		}
	}
}
