package cluster

import corev1 "k8s.io/api/core/v1"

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
