package derive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Serving is what can be wrong with a workload whose pods are all available.
type Serving struct {
	Unreachable []Route
	Autoscaler  *cluster.Autoscaler
	// Stuck holds the pods that should have gone long ago, the longest overdue first.
	Stuck []*cluster.Pod
}

// ServingOf returns nil if nothing is wrong.
func ServingOf(v *View, workload *cluster.Workload) *Serving {
	serving := Serving{Unreachable(v, workload), autoscalerOf(v, workload), stuckPods(v, workload)}
	if serving.Autoscaler == nil && len(serving.Unreachable)+len(serving.Stuck) == 0 {
		return nil
	}
	return new(serving)
}

// autoscalerOf also finds one that scales the custom kind which owns the workload.
func autoscalerOf(v *View, workload *cluster.Workload) *cluster.Autoscaler {
	controller := workload.Controller
	if len(v.Autoscalers) == 0 || controller == nil || controller.Desired() == 0 {
		return nil
	}
	if owner := controller.Owner; owner != nil && v.Autoscalers[workload.ID] == nil {
		return v.Autoscalers[cluster.ID{Namespace: owner.Namespace, Type: owner.Type, Name: owner.Name}]
	}
	return v.Autoscalers[workload.ID]
}

// stuckPods leaves out the pods that wait for the kubelet of a dead node.
func stuckPods(v *View, workload *cluster.Workload) (stuck []*cluster.Pod) {
	consider := func(pod *cluster.Pod) {
		if !pod.StuckTerminating(v.Now) {
			return
		}
		needsNoKubelet := !pod.Placed() || pod.Phase == cluster.PhaseFinished && len(pod.Finalizers) > 0
		if needsNoKubelet || v.Nodes.Ready.Has(v.Nodes.Index(pod.NodeName)) {
			stuck = append(stuck, pod)
		}
	}
	for _, pod := range workload.Pods {
		consider(pod.Pod)
	}
	for _, pod := range workload.Lingering {
		consider(pod)
	}
	slices.SortFunc(stuck, func(a, b *cluster.Pod) int {
		return cmp.Or(cmp.Compare(a.Deleted, b.Deleted), strings.Compare(a.Name, b.Name))
	})
	return stuck
}
