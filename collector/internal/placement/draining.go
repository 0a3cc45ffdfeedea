package placement

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// The keys of the taints that the node autoscalers put on a node that they drain.
const (
	TaintKarpenterDrains  = "karpenter.sh/disrupted"
	TaintAutoscalerDrains = "ToBeDeletedByClusterAutoscaler"
)

// Drainer is what shows that a node is being drained.
type Drainer uint8

// Where several apply, the last is named.
const (
	NotDrained Drainer = iota
	ByDeletion
	ByCordon
	ByClusterAutoscaler
	ByKarpenter
)

var drainTaints = map[string]Drainer{TaintKarpenterDrains: ByKarpenter, TaintAutoscalerDrains: ByClusterAutoscaler}

// DrainerOfTaint returns NotDrained for a taint that is no autoscaler's.
func DrainerOfTaint(taint corev1.Taint) Drainer { return drainTaints[taint.Key] }

// DrainerOf looks at the node as the snapshot shows it.
func (s *State) DrainerOf(node int32) (drainer Drainer) {
	if node == cluster.NoNode {
		return NotDrained
	}
	record := s.nodes.List[node]
	if record.Unschedulable {
		drainer = ByCordon
	} else if record.Deleting {
		drainer = ByDeletion
	}
	if record.Taints != nil {
		for _, taint := range record.Taints.List {
			drainer = max(drainer, DrainerOfTaint(taint))
		}
	}
	return drainer
}

// DrainedNodes returns the nodes that the snapshot shows as being drained.
func (s *State) DrainedNodes() cluster.SharedNodeSet {
	if s.taints.drained == nil {
		s.taints.drained = s.nodes.None()
		for node := range int32(len(s.nodes.List)) {
			if s.DrainerOf(node) != NotDrained {
				s.taints.drained.Add(node)
			}
		}
	}
	return s.taints.drained.Share()
}

// LeftByKarpenter reports whether Karpenter would not evict the pod, since it could come straight back.
func LeftByKarpenter(pod *cluster.PodInfo) bool {
	return tolerates(pod.Placement.Tolerations, &corev1.Taint{Key: TaintKarpenterDrains, Effect: corev1.TaintEffectNoSchedule})
}
