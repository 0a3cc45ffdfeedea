package convert

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// limitRange fills in the defaults that a manifest lacks: a container's maximum is its limit, and its limit or else its minimum is its request.
func limitRange(object *corev1.LimitRange) cluster.Record {
	for i := range object.Spec.Limits {
		if item := &object.Spec.Limits[i]; item.Type == corev1.LimitTypeContainer {
			item.Default = Overlaid(item.Max, item.Default)
			item.DefaultRequest = Overlaid(item.Min, item.Default, item.DefaultRequest)
		}
	}
	return &cluster.LimitRange{Key: Key(object), Limits: object.Spec.Limits}
}

// Overlaid returns a new list with every resource of these. Of two quantities it takes the later.
func Overlaid(lists ...corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	for _, list := range lists {
		maps.Copy(merged, list)
	}
	return merged
}

func priorityClass(object *schedulingv1.PriorityClass) cluster.Record {
	return &cluster.PriorityClass{
		Key: Key(object), Value: object.Value, Default: object.GlobalDefault, NeverPreempts: ptr.Deref(object.PreemptionPolicy, "") == corev1.PreemptNever,
	}
}

func runtimeClass(object *nodev1.RuntimeClass) cluster.Record {
	scheduling := ptr.Deref(object.Scheduling, nodev1.Scheduling{})
	return &cluster.RuntimeClass{
		Key: Key(object), Overhead: amounts(ptr.Deref(object.Overhead, nodev1.Overhead{}).PodFixed),
		Selector: equalities(scheduling.NodeSelector), Tolerations: scheduling.Tolerations,
	}
}
