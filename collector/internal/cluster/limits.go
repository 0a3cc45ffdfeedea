package cluster

// Limits on one object, so that one tenant's cannot hurt everyone's monitoring. They lie above what real users bring.
const (
	// MaxPods and MaxNodes are Kubernetes' own limits for a cluster. No simulation makes more.
	MaxPods, MaxNodes = 150_000, 5000

	// MaxNameBytes is the API's own limit on a name. It does not check those in owner references.
	MaxNameBytes = 253
	// MaxResources bounds the kinds of resource that one pod asks for.
	MaxResources = 32
	// MaxTerms bounds each of a pod's lists of affinity terms, anti-affinity terms and spread constraints.
	MaxTerms = 64
	// MaxTermValues bounds the namespaces and selector values of one term.
	MaxTermValues = 1000
)
