package cluster

import (
	corev1 "k8s.io/api/core/v1"
)

// Labels that controllers put on their pods.
const (
	LabelTemplateHash       = "pod-template-hash"
	LabelRevisionHash       = "controller-revision-hash"
	LabelTemplateGeneration = "pod-template-generation"
)

// Phase is a pod's phase, with Succeeded and Failed as one.
type Phase uint8

// The phases.
const (
	PhasePending Phase = iota
	PhaseRunning
	PhaseFinished
)

// Pod is a pod's record. It is comparable, so that an update that changes
// nothing is dropped. A finished pod has only its owner and times.
type Pod struct {
	Key
	Shape
	Owner         *Owner
	NodeName      string
	NominatedNode string
	Claims        *ClaimNames
	Resize        *Resize

	Created      Time
	Started      Time
	Deleted      Time // deletionTimestamp: the end of the grace period
	Finished     Time
	ReadyChanged Time
	LastCrash    Time // end of the last short run of a container that keeps restarting

	Priority   int32
	Phase      Phase
	Complaint  Cause // what the scheduler or the kubelet says is wrong
	Ready      bool
	BackingOff bool
	Static     bool
}

// Terminating reports whether the pod's deletion was requested.
func (p *Pod) Terminating() bool { return p.Deleted != 0 }

// Placed reports whether the pod is bound to a node.
func (p *Pod) Placed() bool { return p.NodeName != "" }

// ClaimNames lists the claims that a pod mounts.
type ClaimNames struct{ List []string }

// Shape is what pods and pod templates have in common. Equal parts are shared,
// so their addresses serve as keys for memoising.
type Shape struct {
	Labels    *Labels
	Placement *Placement
	Demand    *Demand
	// Pin is the only node that it may use. It is kept out of Placement so that
	// the pods of a DaemonSet share theirs.
	Pin string
}

// Placement holds the hard scheduling rules and the spread constraints.
type Placement struct {
	Nodes        *NodeFilter // nil if any node will do
	Tolerations  *Tolerations
	Ports        []HostPort
	Spread       []Spread
	AntiAffinity []AffinityTerm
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

// AffinityTerm is a required pod anti-affinity term.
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
