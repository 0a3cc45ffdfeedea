package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// DisruptionBudget is a PodDisruptionBudget's record. Its counts are not kept,
// since simulations and manifests need them worked out anyway.
type DisruptionBudget struct {
	Key
	Selector Selector
	// At most one of MinAvailable and MaxUnavailable is set.
	MinAvailable, MaxUnavailable *Budget
	// EvictsUnhealthy is set under unhealthyPodEvictionPolicy: AlwaysAllow.
	EvictsUnhealthy bool
	// SyncFailed is set while its controller cannot count its pods, and so allows no eviction.
	SyncFailed bool
}

// Quota is a ResourceQuota's record.
type Quota struct {
	Key
	// Hard and Used name resources as the quota does, such as "requests.cpu" or "pods".
	Hard, Used Resources
	Scopes     []corev1.ScopedResourceSelectorRequirement
}

// Covers reports whether a pod is within all of the quota's scopes.
func (q *Quota) Covers(spec *PodSpec) bool {
	for _, scope := range q.Scopes {
		if !inScope(scope, spec) {
			return false
		}
	}
	return true
}

func inScope(scope corev1.ScopedResourceSelectorRequirement, spec *PodSpec) bool {
	rules := spec.Placement
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating:
		return rules.HasDeadline == (scope.ScopeName == corev1.ResourceQuotaScopeTerminating)
	case corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort:
		guaranteesSomething := slices.ContainsFunc(spec.Resources.Usage, func(usage Usage) bool {
			return usage.Requested > 0 && (usage.Name == ResourceCPU || usage.Name == "memory")
		})
		return guaranteesSomething == (scope.ScopeName == corev1.ResourceQuotaScopeNotBestEffort)
	case corev1.ResourceQuotaScopePriorityClass:
		requirement := Requirement{Operator: Operator(scope.Operator), Values: scope.Values}
		return requirement.Accepts(rules.PriorityClass, rules.PriorityClass != "")
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return slices.ContainsFunc(slices.Concat(rules.Affinity, rules.AntiAffinity), func(term AffinityTerm) bool {
			return term.SelectsNamespaces || len(term.Namespaces) > 0
		})
	}
	return false
}
