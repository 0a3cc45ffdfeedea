package cluster

import (
	"cmp"
	"strings"
)

// Values of workload_type that name no kind.
const (
	TypeGroup     = "group"
	TypeBarePod   = "barepod"
	TypeStaticPod = "staticpod"
)

// ID holds the labels that name a workload.
type ID struct{ Namespace, Type, Name string }

// Compare orders IDs by namespace, type and name.
func (id ID) Compare(other ID) int {
	if order := strings.Compare(id.Namespace, other.Namespace); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(id.Type, other.Type), strings.Compare(id.Name, other.Name))
}

func (id ID) String() string {
	return strings.TrimSuffix(id.Type+" "+id.Namespace+"/"+id.Name, "/")
}

// Workload is a top-level controller with everything that belongs to it, the runs of one origin, or a group.
type Workload struct {
	ID
	// Controller is nil for pods with no controller, for runs that no Job owns, for a group that serves, and where the object is gone or unknown.
	Controller *Controller
	// CustomResource is set if the controller was read from a custom resource, such as "rollouts.argoproj.io".
	CustomResource string
	// Children are the ReplicaSets of a Deployment or a custom kind, or the Jobs of a CronJob or another origin.
	Children []*Controller
	// Pods are its unfinished pods, in no order.
	Pods []*PodInfo
	// Lingering are its finished pods that are being deleted, in no order.
	Lingering []*Pod
	// Members are those of a group that serves, in order. They keep their pods, and have it as their Group.
	Members []*Workload
	Group   *Workload
	// Revision is a DaemonSet's newest ControllerRevision.
	Revision *Revision
	// History holds, for each of its controllers, what is known of the pods that it no longer has.
	History map[*Controller]*History
	// Replaced is set once a manifest has taken the place of its controller. It is the template before that, or an empty one.
	Replaced *PodSpec
	// Manifest is set with Replaced, and for an object that is no workload but would be refused.
	Manifest *Manifest
	// Released is set if the manifests concern it.
	Released bool
	// Partial is set if pods may be missing because the kind that links them to it is unknown.
	Partial bool
	// Incomplete is set if its status counts pods that a dump lacks. It is then judged by its pods alone.
	Incomplete bool

	size int
}

// Is reports whether the workload's controller is known and of that kind.
func (w *Workload) Is(kind Kind) bool {
	return w != nil && w.Controller != nil && w.Controller.Kind == kind
}

// StaysOnItsNodes reports whether its pods come and go with their nodes, so that no drain evicts them.
func (w *Workload) StaysOnItsNodes() bool {
	return w.Type == KindDaemonSet.Type() || w.Type == TypeStaticPod
}

// History is what is known of a controller's former pods.
type History struct {
	// Memory is what a watching exporter saw. Its Failed also holds the failed pods that still exist.
	Memory
	LastFinish Time
	FirstStart Time
	Finished   int
}

// PodInfo is a pod in a snapshot.
type PodInfo struct {
	*Pod
	// Workload is nil while the kind of the pod's controller is unknown.
	Workload *Workload
	// Parent is its direct controller. It is nil unless the pod descends from
	// Workload.Controller itself and not from an earlier object of that name.
	Parent *Controller
	Node   int32 // index into Snapshot.Nodes, or NoNode
	// Gone is set while a simulation has taken the pod away.
	Gone bool
}

// Job returns nil unless the pod's own controller is a Job.
func (m *PodInfo) Job() *Job {
	if m.Parent == nil {
		return nil
	}
	return m.Parent.Job
}

// Holder names the pod's workload, the pod itself if it has none, or its direct controller if the rest is unknown.
func (m *PodInfo) Holder() ID {
	if m.Workload == nil {
		return ID{m.Namespace, m.Owner.Type, m.Owner.Name}
	}
	id := m.Workload.ID
	id.Name = cmp.Or(id.Name, m.Name)
	return id
}

// CompareAge orders pods from the oldest, and then by name so that the order of events cannot matter.
func CompareAge(a, b *PodInfo) int {
	return cmp.Or(cmp.Compare(a.Created, b.Created), strings.Compare(a.Name, b.Name), strings.Compare(a.Namespace, b.Namespace))
}
