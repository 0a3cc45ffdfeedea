package cluster

import corev1 "k8s.io/api/core/v1"

// ClaimNames lists the claims that a pod mounts.
type ClaimNames struct {
	List []string
	// Ephemeral holds the names of the volumes whose claims are made for the pod and go with it.
	Ephemeral []string
}

// PodSpec is what pods and pod templates have in common. Equal parts are shared,
// so their addresses serve as keys for memoising.
type PodSpec struct {
	Labels    *Labels
	Placement *Placement
	Resources *ResourceRequirements
	Claims    *ClaimNames // nil if it mounts none
	Ports     *Ports
	// Pin is the only node that it may use. It is kept out of Placement so that
	// the pods of a DaemonSet share theirs.
	Pin string
}

// Placement holds the hard scheduling rules, the spread constraints, and what else decides where and whether a pod may run.
type Placement struct {
	Nodes        *NodeFilter // nil if any node will do
	Tolerations  *Tolerations
	Ports        []HostPort
	Spread       []Spread
	Affinity     []AffinityTerm
	AntiAffinity []AffinityTerm

	PriorityClass, RuntimeClass string
	// Admitted is set once it has what those classes give, such as Priority. A template has not.
	Admitted      bool
	Priority      int32
	NeverPreempts bool
	// Scheduler is empty for the default one.
	Scheduler string
	// PullSecret is the first of its imagePullSecrets.
	PullSecret string
	// ClaimsDevices is set under dynamic resource allocation.
	ClaimsDevices bool
	// Run is set if the pod is meant to end, and nothing asks whether it is ready.
	Run         bool
	HostNetwork bool
	// HasDeadline is set with activeDeadlineSeconds, by which quotas select pods.
	HasDeadline bool
	// EmptyDir is set if it has a volume whose data goes with the pod.
	EmptyDir bool
	// NeedsFeature is set if only a node that declares some feature may have it.
	NeedsFeature bool
	// Truncated is set if terms were left out for being over a limit.
	Truncated bool
}

// NodeFilter is a node selector together with a required node affinity.
type NodeFilter struct {
	Selector Selector
	Affinity bool // whether one of Terms must match
	Terms    []NodeTerm
}

// NodeTerm is one alternative of a node affinity.
type NodeTerm struct {
	Labels Selector
	Names  Selector // requirements on metadata.name
}

// Tolerations is a shared list of tolerations.
type Tolerations struct{ List []corev1.Toleration }

// Port is a port number and protocol.
type Port struct {
	Number   int32
	Protocol string
}

// HostPort is a port that a pod takes on its node.
type HostPort struct {
	Port
	IP      string // empty for every address
	Sidecar bool   // schedulers before 1.34 overlook these
}

// Conflicts applies the scheduler's rule, which compares addresses as text.
func (p HostPort) Conflicts(other HostPort) bool {
	return p.Port == other.Port && (p.IP == other.IP || p.IP == "" || other.IP == "")
}

// Spread is a topology spread constraint.
type Spread struct {
	Key               string
	WhenUnsatisfiable string
	MaxSkew           int
	MinDomains        int
	Selector          Selector
	MatchLabelKeys    []string
	HonorAffinity     bool
	HonorTaints       bool
}

// AffinityTerm is a required pod affinity or anti-affinity term.
type AffinityTerm struct {
	Key               string
	Selector          Selector
	MatchLabelKeys    []string
	MismatchLabelKeys []string
	Namespaces        []string
	NamespaceSelector Selector
	SelectsNamespaces bool // tells an empty NamespaceSelector (all) from none
}

// SelectorFor returns the term's selector on a pod with the given labels.
func (t *AffinityTerm) SelectorFor(labels Labels) Selector {
	return t.Selector.Narrowed(t.MatchLabelKeys, In, labels).Narrowed(t.MismatchLabelKeys, NotIn, labels)
}
