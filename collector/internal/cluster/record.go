package cluster

import (
	"strings"
	"unique"

	corev1 "k8s.io/api/core/v1"
)

// Time is a moment in Unix seconds, the API's own resolution. Zero means unset.
type Time int64

// Add returns the moment d later.
func (t Time) Add(d Seconds) Time { return t + Time(d) }

// Earliest returns the earlier of two moments, ignoring one that is unset.
func Earliest(a, b Time) Time {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// Seconds is a length of time.
type Seconds int64

// UID is a hash of an object's UID, or zero if it has none.
type UID uint64

// Matches reports whether two UIDs may name one object. Hand-written objects have none.
func (u UID) Matches(other UID) bool { return u == other || u == 0 || other == 0 }

// Key names an object within its kind.
type Key struct{ Namespace, Name string }

func (k Key) String() string {
	if k.Namespace == "" {
		return k.Name
	}
	return k.Namespace + "/" + k.Name
}

// Compare orders keys by namespace and name.
func (k Key) Compare(other Key) int {
	if k.Namespace != other.Namespace {
		return strings.Compare(k.Namespace, other.Namespace)
	}
	return strings.Compare(k.Name, other.Name)
}

// Identity makes every struct that embeds a Key a Record.
func (k Key) Identity() Key { return k }

// Record is what is kept of one object. It never changes once it is stored.
type Record interface{ Identity() Key }

// Owner is a reference to a controller. The pods of one controller share one.
type Owner struct {
	Key
	Type    string // value of the workload_type label
	UID     UID
	Kind    Kind // meaningful if BuiltIn
	BuiltIn bool
	// Truncated is set if its name or kind was over MaxNameBytes.
	Truncated bool
}

// Is reports whether the owner is of a built-in kind. A nil owner is of none.
func (o *Owner) Is(kind Kind) bool { return o != nil && o.BuiltIn && o.Kind == kind }

// Node is a node's record.
type Node struct {
	Key
	// Interned keeps the name's one copy alive, so that every pod on the node shares it.
	Interned    unique.Handle[string]
	Labels      Labels
	Taints      *Taints
	Allocatable Resources
	// Withheld names the devices that it lists, and of which none is allocatable.
	Withheld     []string
	Created      Time
	KubeletMinor int // 0 if unknown
	// NotReady is the reason that its Ready condition gives, if that is not True.
	NotReady      *Message
	Ready         bool
	Unschedulable bool
	Deleting      bool
}

// Taints are a node's NoSchedule and NoExecute taints, shared between nodes.
type Taints struct{ List []corev1.Taint }

// Namespace is kept for the labels that affinity terms select by, and for who is paged.
type Namespace struct {
	Key
	// Interned does for the name what a Node's does.
	Interned unique.Handle[string]
	Labels   Labels
	Settings *Settings
}

// Revision is the ControllerRevision of a DaemonSet or a StatefulSet.
type Revision struct {
	Key
	Owner *Owner
	Hash  string
	Outline
}

// Claim is a PersistentVolumeClaim's record.
type Claim struct {
	Key
	Labels              Labels
	Phase               corev1.PersistentVolumeClaimPhase
	Class               string
	Volume              string
	SelectedNode        string
	Requested, Capacity int64
	Created             Time
	// ResizeProblem is the type of the condition that says how far a resize has come, if there is one.
	ResizeProblem corev1.PersistentVolumeClaimConditionType
	OnePod        bool // it is ReadWriteOncePod
	Terminating   bool
	Resizing      bool
	// Wants is set until the claim is bound.
	Wants *VolumeTerms
}

// VolumeTerms is what must match, beside class and size, for a claim to take a volume that exists.
type VolumeTerms struct {
	Modes []corev1.PersistentVolumeAccessMode
	Block bool
	// Selector is a claim's, and Labels are a volume's.
	Selector Selector
	Labels   Labels
}

// Volume is a PersistentVolume's record.
type Volume struct {
	Key
	Topology *VolumeTopology // nil if every node can reach it
	// Offers, Class, Capacity and Claim are set unless a provisioner made the volume for a claim that has or had it.
	Offers   *VolumeTerms
	Class    string
	Capacity int64
	// Claim is the claim that it is kept for, bound to or released from.
	Claim Key
	// Available and Released follow its phase.
	Available, Released bool
	// OneNode is set for a disk that is attached to one node at a time.
	OneNode bool
	// Driver is empty unless a CSI driver serves it.
	Driver string
}

// Free reports whether any claim may take the volume.
func (v *Volume) Free() bool { return v.Available && v.Claim == (Key{}) }

// VolumeTopology says which nodes can use a volume.
type VolumeTopology struct {
	Affinity *NodeFilter
	Zones    []Requirement // from the volume's zone and region labels
}

// VolumeZoneLabels are the labels that tie a volume to the nodes that share their values.
var VolumeZoneLabels = [...]string{
	corev1.LabelTopologyZone, corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaZone, corev1.LabelFailureDomainBetaRegion,
}

// StorageClass is a StorageClass's record.
type StorageClass struct {
	Key
	// Topology is from allowedTopologies, and nil without them.
	Topology         *VolumeTopology
	WaitsForConsumer bool
	// Static is set if it has no provisioner, so that its volumes must exist beforehand.
	Static     bool
	Expandable bool
	Default    bool
	// Driver is the provisioner, or the CSI driver that has taken over from it.
	Driver string
}

// CSINode is a CSINode's record. It has the name of its node.
type CSINode struct {
	Key
	// Limits has the most volumes that the node can have of each driver that sets a limit.
	Limits []Amount
}
