package convert

import (
	"cmp"
	"encoding/json"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/message"
)

func autoscaler(object *autoscalingv2.HorizontalPodAutoscaler) cluster.Record {
	spec, conditions := &object.Spec, object.Status.Conditions
	if text, isV1 := object.Annotations["autoscaling.alpha.kubernetes.io/conditions"]; isV1 && conditions == nil {
		_ = json.Unmarshal([]byte(text), &conditions) // the API server writes it, and ignores one that is malformed too
	}
	trouble := troubleIn(conditions)
	if trouble == nil || ptr.Deref(spec.MinReplicas, 1) == spec.MaxReplicas {
		return nil
	}
	target := &spec.ScaleTargetRef
	return &cluster.Autoscaler{
		Key: Key(object), MaxReplicas: spec.MaxReplicas,
		Target: cluster.ID{Namespace: shared(object.Namespace), Type: workloadType(target.APIVersion, target.Kind), Name: target.Name},
		Reason: cmp.Or(reason(trouble.Reason), "Unknown"), Message: readMessage(message.Autoscaler, object.Namespace, trouble.Message),
	}
}

// troubleIn follows the controller's order, since a step that fails leaves the conditions of the later ones stale.
func troubleIn(conditions []autoscalingv2.HorizontalPodAutoscalerCondition) *autoscalingv2.HorizontalPodAutoscalerCondition {
	find := func(name autoscalingv2.HorizontalPodAutoscalerConditionType, status corev1.ConditionStatus) *autoscalingv2.HorizontalPodAutoscalerCondition {
		for i := range conditions {
			if conditions[i].Type == name && conditions[i].Status == status {
				return &conditions[i]
			}
		}
		return nil
	}
	if failed := cmp.Or(find(autoscalingv2.AbleToScale, corev1.ConditionFalse), find(autoscalingv2.ScalingActive, corev1.ConditionFalse)); failed != nil {
		if failed.Reason == "ScalingDisabled" {
			return nil
		}
		return failed
	}
	if limited := find(autoscalingv2.ScalingLimited, corev1.ConditionTrue); limited != nil && limited.Reason == cluster.ReasonTooManyReplicas {
		return limited
	}
	return nil
}
