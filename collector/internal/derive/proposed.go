package derive

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// proposedPortConflicts predicts how many of a manifest's pods would be left
// pending for a port. Its own pods of today make way, so they close no node.
func (e *Evaluation) proposedPortConflicts(group *cluster.Group) *PortConflicts {
	workload := group.Object
	ports := e.hostPorts(workload.Template.Placement)
	eligible := e.eligible(workload.Template).clone()
	if len(ports) == 0 || eligible.Empty() {
		return &PortConflicts{}
	}
	open := eligible.Clone().Exclude(e.closedByOthers(group, ports)).Count()
	desired := workload.Desired()
	if workload.Kind == cluster.KindDaemonSet {
		desired = eligible.Count()
	}
	if desired <= open {
		return &PortConflicts{}
	}
	closed := closures{}
	for _, port := range ports {
		for _, holder := range e.heldPorts().bound[port.Port] {
			if holder.pod.Group != group {
				closed.add(holder, port, eligible)
			}
		}
	}
	conflicts := &PortConflicts{Pending: desired - open, Closures: closed.sorted()}
	if open > 0 && workload.Kind != cluster.KindDaemonSet {
		conflicts.Closures = append(conflicts.Closures, Closure{ports[0].Port, group.ID, open})
	}
	return conflicts
}
