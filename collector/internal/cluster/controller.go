package cluster

import "github.com/robfig/cron/v3"

// Controller is the record of an object that makes pods: one of the seven workload kinds, or a custom one.
type Controller struct {
	Key
	UID   UID
	Owner *Owner
	// Labels, Template and Settings are nil for one that belongs to a Deployment or CronJob. A custom kind may lack them too.
	Labels   *Labels
	Template *PodSpec
	Settings *Settings

	// Outline is set for a ReplicaSet that has an owner.
	Outline *Outline

	// Applied is set for a Deployment, a StatefulSet, a DaemonSet, a CronJob, and a Job that has no owner.
	Applied *Applied

	Deployment  *Deployment
	StatefulSet *StatefulSet
	Job         *Job // for a CronJob too

	// BlueGreen is set for an Argo Rollout of that strategy, once it has an active revision.
	BlueGreen *BlueGreen

	// DaemonStatus is nil unless a DaemonSet's controller has observed its spec.
	DaemonStatus *DaemonStatus

	// CreateFailure is the controller's own word on why it cannot create a pod.
	CreateFailure *Message

	Generation     int64
	Revision       int64  // of a ReplicaSet; a DaemonSet's template generation
	TemplateDigest uint64 // equal for a Deployment and its current ReplicaSet

	Created       Time
	LastCondition Time
	// UnseenUntil is the last moment at which its spec may have changed, or a pod or Job have gone, with no watch to see it.
	// That is when its status was last written before it was first read.
	UnseenUntil Time
	// SpecChanged is when a watch saw that. A CronJob's status follows no change of spec, so its own starts as its last edit.
	SpecChanged Time
	// UnobservedSince is set by a watching exporter only.
	UnobservedSince Time

	Strategy Strategy
	Replicas int32 // a Job's parallelism
	MinReady int32
	// StatusPods is how many pods its own status counts.
	StatusPods int32
	// StatusReady is how many of them it calls ready.
	StatusReady int32

	Kind     Kind
	Observed bool
	Deleting bool
	// Inferred marks one whose object was not read, and is pieced together from its ReplicaSets, Jobs or pods.
	Inferred bool
}

// CustomWorkload is the record of an object of a custom kind. All custom kinds share one table.
type CustomWorkload struct {
	*Controller
	// Resource is as in "rollouts.argoproj.io". Type is the value of the workload_type label.
	Resource, Type string
}

// CustomKey returns the key under which an object of a custom resource is stored.
func CustomKey(resource string, key Key) Key { return Key{key.Namespace, resource + "/" + key.Name} }

// Identity implements Record.
func (c *CustomWorkload) Identity() Key { return CustomKey(c.Resource, c.Key) }

// Desired returns the replicas that the spec asks for.
func (c *Controller) Desired() int {
	if c.Deleting {
		return 0
	}
	return max(0, int(c.Replicas))
}

// Retired reports whether it is a ReplicaSet that wants no pod, so that its past faults no longer matter.
func (c *Controller) Retired() bool { return c.Kind == KindReplicaSet && c.Desired() == 0 }

// StrategyType says how a workload replaces its pods.
type StrategyType uint8

// The strategy types.
const (
	RollingUpdate StrategyType = iota
	Recreate
	OnDelete
)

// Strategy is a workload's update strategy.
type Strategy struct {
	MaxSurge, MaxUnavailable Budget
	Type                     StrategyType
}

// Budget is a number of pods or a percentage of them.
type Budget struct {
	Value   int32
	Percent bool
}

// Floor resolves the budget against a total, rounding down.
func (b Budget) Floor(total int) int {
	if b.Percent {
		return int(b.Value) * total / 100
	}
	return int(b.Value)
}

// Ceil resolves the budget against a total, rounding up.
func (b Budget) Ceil(total int) int {
	if b.Percent {
		return (int(b.Value)*total + 99) / 100
	}
	return int(b.Value)
}

// Settings holds the annotations of a workload or a namespace. Nil fields are unset.
type Settings struct {
	Tolerance           Budget
	Deadline            *Seconds
	MaxDisruptedDomains *int
	MaxRuntime          *Seconds
	MaxSeverity         string
	Invalid             []InvalidAnnotation
}

// InvalidAnnotation is an annotation whose value was ignored.
type InvalidAnnotation struct{ Name, Value, Want string }

// Deployment holds what only Deployments have.
type Deployment struct {
	Deadline         Seconds // 0 if unset
	UnavailableSince Time    // while it reports Available=False
	Paused           bool
	DeadlineExceeded bool
	HasUpdatedPods   bool // by its own status
}

// StatefulSet holds what only StatefulSets have.
type StatefulSet struct {
	CurrentRevision string
	UpdateRevision  string
	ClaimTemplates  []string
	ClaimSelector   Selector // the labels that its claims inherit
	FirstOrdinal    int
	Partition       int
	Ordered         bool
}

// BlueGreen has the hashes of the revision that gets an Argo Rollout's traffic, and of the one that is next.
type BlueGreen struct{ Active, Preview string }

// LabelRolloutHash is the label in which an Argo Rollout's pods have that hash.
const LabelRolloutHash = "rollouts-pod-template-hash"

// DaemonStatus is a DaemonSet controller's own count of nodes.
type DaemonStatus struct {
	// Desired counts the nodes that should have a pod, and Empty those of them that have none.
	Desired, Empty int
	Misscheduled   int
}

// Outcome is how a Job ended.
type Outcome uint8

// The outcomes.
const (
	Unfinished Outcome = iota
	Succeeded
	Failed
)

// Job holds what only Jobs and CronJobs have.
type Job struct {
	Schedule      *Schedule // of a CronJob
	FailureReason string
	// NamePrefix is its generateName, without the dash at the end.
	NamePrefix string
	// FailedIndexes are those that have used up their retries, in order.
	FailedIndexes []IndexRange
	Started       Time
	Settled       Time // when the outcome was known; a CronJob's lastSuccessfulTime
	// LastSuccessBegan is set for the Jobs of one origin together.
	LastSuccessBegan Time
	ActiveDeadline   Seconds // 0 if unset
	FinishedPods     int32
	// Retries is how many pods it can still lose to an eviction without failing.
	Retries     int32
	Outcome     Outcome
	Suspended   bool
	ManagedAway bool // another controller runs it, perhaps in another cluster
	// Gang is set for an Indexed Job that is meant to run all of its completions at once, until one has succeeded.
	Gang bool
	// AwaitsTermination is set if a pod is replaced only once it has ended.
	AwaitsTermination bool
	// FailsByPolicy is set if it has no retry because its podFailurePolicy says so.
	FailsByPolicy bool
}

// IndexRange is some completion indexes of a Job, both ends included.
type IndexRange struct{ First, Last int }

// Schedule holds what only CronJobs have.
type Schedule struct {
	Text string
	// Due is nil if Text cannot be parsed.
	Due cron.Schedule
	// UnknownZone is set if the time zone is not known, in which case Due is in UTC.
	UnknownZone bool
	// LocalTime is set if it names no zone, and so follows the controller manager's. Due is then in UTC.
	LocalTime bool
	// DeletesAtOnce is set if a Job may be gone before the CronJob's status has noted its success.
	DeletesAtOnce     bool
	Last              Time
	Active            int
	Forbids, Replaces bool // by its concurrencyPolicy
}

// UnappliedRevision is the Revision of a DaemonSet from a manifest, whose template no pod has yet.
const UnappliedRevision = -1
