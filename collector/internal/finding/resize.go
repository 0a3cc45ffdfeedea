package finding

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// ResizeOf explains one stage of a pod's resize.
func (w Writer) ResizeOf(pod *cluster.Pod, stage *cluster.ResizeStage) Finding {
	found := Finding{Cause: string(stage.State), Pod: pod.Name, Node: pod.NodeName, Detail: w.quoted("The kubelet", stage.Message)}
	var changes []string
	add := func(drifts []cluster.ContainerDrift, kind string) {
		for _, drift := range drifts {
			if drift.Requested != drift.Actual && len(changes) < named+1 {
				found.Container = cmp.Or(found.Container, drift.Container)
				changes = append(changes, fmt.Sprintf("%s asks for a %s %s of %s and has %s",
					choose(drift.Container == "", "the pod", "container "+drift.Container), drift.Resource, kind, Quantity(drift.Resource, drift.Requested), Quantity(drift.Resource, drift.Actual)))
			}
		}
	}
	add(pod.Resize.Drift, "request")
	add(pod.Resize.Limits, "limit")
	found.Evidence = strings.TrimSuffix(fmt.Sprintf("The resize of pod %s on node %s is %s: %s", pod.Name, pod.NodeName, choose(stage.State == cluster.ResizeError, "failing", string(stage.State)), strings.Join(changes, "; ")), ": ") + "."
	switch {
	case stage.State == cluster.ResizeInfeasible:
		found.Remedy = "Its node can never grant that: revert the change, or recreate the pod on a larger node."
	case stage.State == cluster.ResizeDeferred:
		found.Remedy = "Its node has no room now: move other pods off it, or recreate the pod elsewhere."
	case strings.Contains(stage.Message, "below current usage"):
		found.Remedy = "The container uses more memory than the new limit. Raise the limit again, or recreate the pod with the smaller size."
	default:
		found.Remedy = "The kubelet does not apply it: revert the change, or recreate the pod with the new size."
	}
	return found
}
