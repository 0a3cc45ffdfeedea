package convert

import (
	"maps"
	"slices"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/message"
)

func node(object *corev1.Node) cluster.Record {
	name := unique.Make(object.Name)
	record := &cluster.Node{
		Key:           cluster.Key{Name: name.Value()},
		Interned:      name,
		Labels:        labelList(object.Labels),
		Taints:        taints(object.Spec.Taints),
		Created:       Time(&object.CreationTimestamp),
		Unschedulable: object.Spec.Unschedulable,
		Deleting:      object.DeletionTimestamp != nil,
	}
	allocatable := object.Status.Allocatable
	for _, name := range slices.Sorted(maps.Keys(allocatable)) {
		// Most nodes list huge page sizes of which they have none.
		if value := amountIn(allocatable, name); value > 0 {
			record.Allocatable = append(record.Allocatable, cluster.Amount{Name: shared(string(name)), Value: value})
		}
	}
	for _, list := range [...]corev1.ResourceList{object.Status.Capacity, allocatable} {
		for name := range list {
			if device := string(name); cluster.IsExtended(device) && amountIn(allocatable, name) == 0 && !slices.Contains(record.Withheld, device) {
				record.Withheld = append(record.Withheld, shared(device))
			}
		}
	}
	slices.Sort(record.Withheld)
	for _, condition := range object.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			if record.Ready = condition.Status == corev1.ConditionTrue; !record.Ready {
				record.NotReady = readMessage(message.NodeReady, "", condition.Message)
			}
		}
	}
	if kubelet, err := version.ParseGeneric(object.Status.NodeInfo.KubeletVersion); err == nil {
		record.KubeletMinor = int(kubelet.Minor())
	}
	return record
}

var taintSets pool[cluster.Taints]

func taints(all []corev1.Taint) *cluster.Taints {
	hard := slices.DeleteFunc(all, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectNoSchedule && taint.Effect != corev1.TaintEffectNoExecute
	})
	if len(hard) == 0 {
		return nil
	}
	content := newIdentity()
	for _, taint := range hard {
		content.text(taint.Key, taint.Value, string(taint.Effect))
	}
	return taintSets.get(content, func() *cluster.Taints { return &cluster.Taints{List: slices.Clone(hard)} })
}
