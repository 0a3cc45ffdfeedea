package cluster

import corev1 "k8s.io/api/core/v1"

// DisruptionBudget is a PodDisruptionBudget's record. Its status is not kept,
// since simulations and manifests need the counts worked out anyway.
type DisruptionBudget struct {
	Key
	Selector Selector
	// At most one of MinAvailable and MaxUnavailable is set.
	MinAvailable, MaxUnavailable *Budget
	// EvictsUnhealthy is set under unhealthyPodEvictionPolicy: AlwaysAllow.
	EvictsUnhealthy bool
}

// Quota is a ResourceQuota's record.
type Quota struct {
	Key
	// Hard and Used name resources as the quota does, such as "requests.cpu" or "pods".
	Hard, Used Resources
	Scopes     []corev1.ScopedResourceSelectorRequirement
}
