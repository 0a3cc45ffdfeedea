package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// exceedsItsNode reports whether a pod asks for more than its node has in all, or may do so since the node is unknown.
func (w Writer) exceedsItsNode(pod *cluster.Pod) bool {
	node := w.view.Nodes.Index(pod.NodeName)
	return node == cluster.NoNode || slices.ContainsFunc(pod.Resources.Usage, func(usage cluster.Usage) bool {
		return !cluster.IsExtended(usage.Name) && usage.Requested > w.view.Nodes.List[node].Allocatable.Get(usage.Name)
	})
}

// ResizeOf explains one stage of a pod's resize.
func (w Writer) ResizeOf(pod *cluster.Pod, stage *cluster.ResizeStage) Finding {
	found := Finding{Cause: string(stage.State), Pod: pod.Name, Node: pod.NodeName, Detail: w.quoted(stage.Message)}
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
	found.Evidence = "The resize of pod " + pod.Name + " on node " + pod.NodeName + " is " + choose(stage.State == cluster.ResizeError, "failing", string(stage.State)) +
		choose(changes == nil, "", ": ") + strings.Join(changes, "; ") + "."
	if stage.Message != nil {
		found.Evidence += " " + capitalised(stage.Message.Phrase) + "."
	}
	general := "Revert the change, or recreate the pod with the new size."
	switch stage.State {
	case cluster.ResizeInfeasible:
		general = choose(w.exceedsItsNode(pod), "Revert the change, or recreate the pod on a larger node.", "Revert the change, and make it in the template.")
	case cluster.ResizeDeferred:
		general = "Move other pods off its node, or recreate the pod elsewhere."
	}
	found.Remedy = advice(stage.Message, general, kubectl(pod.Namespace, "get pod", pod.Name, "-o yaml"))
	return found
}
