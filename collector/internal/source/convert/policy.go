package convert

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

func disruptionBudget(object *policyv1.PodDisruptionBudget) cluster.Record {
	spec := &object.Spec
	if spec.Selector == nil { // selects no pod
		return nil
	}
	optional := func(value *intstr.IntOrString) *cluster.Budget {
		if value == nil {
			return nil
		}
		return new(budget(value, cluster.Budget{}))
	}
	return &cluster.DisruptionBudget{
		Key:             Key(object),
		Selector:        labelSelector(spec.Selector, nil),
		MinAvailable:    optional(spec.MinAvailable),
		MaxUnavailable:  optional(spec.MaxUnavailable),
		EvictsUnhealthy: ptr.Deref(spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow,
		SyncFailed: slices.ContainsFunc(object.Status.Conditions, func(condition metav1.Condition) bool {
			return condition.Type == policyv1.DisruptionAllowedCondition && condition.Reason == policyv1.SyncFailedReason
		}),
	}
}

func quota(object *corev1.ResourceQuota) cluster.Record {
	hard := object.Status.Hard
	if len(hard) == 0 { // a manifest has no status
		hard = object.Spec.Hard
	}
	record := &cluster.Quota{Key: Key(object), Hard: amounts(hard), Used: amounts(object.Status.Used)}
	for _, scope := range object.Spec.Scopes {
		record.Scopes = append(record.Scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	if selector := object.Spec.ScopeSelector; selector != nil {
		record.Scopes = append(record.Scopes, selector.MatchExpressions...)
	}
	return record
}

func amounts(list corev1.ResourceList) cluster.Resources {
	var resources cluster.Resources
	for _, name := range slices.Sorted(maps.Keys(list)) {
		resources = append(resources, cluster.Amount{Name: shared(string(name)), Value: amountIn(list, name)})
	}
	return resources
}
