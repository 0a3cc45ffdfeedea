package derive

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Condition is a value of the condition label.
type Condition uint8

// The conditions.
const (
	Available Condition = iota
	Operational
	Complete
	Suspended
	Failed
	Progressing
	Running
	Waiting
	ConditionCount
)

func (c Condition) String() string {
	return [...]string{"Available", "Operational", "Complete", "Suspended", "Failed", "Progressing", "Running", "Waiting"}[c]
}

// Reasons that are not the name of a cause.
const (
	ReasonPaused           = "Paused"
	ReasonOnDelete         = "OnDelete"
	ReasonPartition        = "Partition"
	ReasonMisscheduled     = "Misscheduled"
	ReasonSuspended        = "Suspended"
	ReasonNotObserved      = "NotObserved"
	ReasonNeedsPodDeletion = "NeedsPodDeletion"
	ReasonPodsNotCreated   = "PodsNotCreated"
)

// ConditionSet is a set of conditions.
type ConditionSet uint8

// Has reports whether the set holds a condition.
func (s ConditionSet) Has(condition Condition) bool { return s&(1<<condition) != 0 }

const (
	replicatedConditions ConditionSet = 1<<Available | 1<<Operational | 1<<Complete | 1<<Suspended | 1<<Failed | 1<<Progressing
	jobConditions        ConditionSet = 1<<Complete | 1<<Suspended | 1<<Failed | 1<<Progressing | 1<<Running | 1<<Waiting
)

// Detail explains a condition that holds. Either field may be unset.
type Detail struct {
	Condition Condition
	Reason    string
	Since     cluster.Time
}

// Status is a workload's conditions and pod counts.
type Status struct {
	// Defined holds the conditions that it has, Holding those that are 1.
	Defined, Holding ConditionSet
	// Replicated is set if Desired and Outdated mean something.
	Replicated bool
	// Counted is set if Available does.
	Counted bool

	Desired, Available, Outdated int
	Details                      []Detail
	// Unavailable is nil if every pod is available.
	Unavailable *Causes
}

func (s *Status) set(condition Condition, holds bool) {
	if holds {
		s.Holding |= 1 << condition
	}
}

func (s *Status) explain(condition Condition, reason string, since cluster.Time) {
	s.set(condition, true)
	s.Details = append(s.Details, Detail{condition, reason, since})
}

func (s *Status) addUnavailable(cause cluster.Cause) {
	if s.Unavailable == nil {
		s.Unavailable = &Causes{}
	}
	s.Unavailable[cause]++
}

// Status judges a workload.
func (e *Evaluation) Status(group *cluster.Group) Status {
	switch {
	case group.Partial:
		return Status{}
	case group.Object == nil:
		status := e.podStatus(group)
		// Without its object, a built-in kind's minReadySeconds is unknown.
		status.Counted = !cluster.IsBuiltInType(group.Type)
		return status
	case group.Object.Job != nil:
		return e.jobStatus(group)
	}
	return e.replicatedStatus(group)
}

// podStatus reports what pods alone can show.
func (e *Evaluation) podStatus(group *cluster.Group) Status {
	status := Status{Counted: true}
	for _, pod := range group.Pods {
		switch {
		case group.Object != nil && pod.Parent == nil:
		case e.available(pod.Pod, 0):
			status.Available++
		default:
			status.addUnavailable(e.cause(pod))
		}
	}
	return status
}

func (e *Evaluation) replicatedStatus(group *cluster.Group) Status {
	count, known := e.takeCensus(group)
	if !known {
		status := e.podStatus(group)
		status.Counted = false
		return status
	}
	workload := group.Object
	status := Status{
		Defined: replicatedConditions, Replicated: true, Counted: true,
		Desired: count.desired, Available: count.serving, Outdated: count.outdated,
	}
	for _, pod := range count.unavailable {
		status.addUnavailable(pod.cause)
	}
	status.set(Available, count.available >= count.desired-maxUnavailable(workload))
	status.set(Operational, count.available >= count.desired-tolerance(workload, count.desired))

	if workload.Observed && count.complete() {
		status.set(Complete, true)
		return status
	}
	if reason := count.hold(group); workload.Observed && reason != "" {
		status.explain(Suspended, reason, 0)
		return status
	}
	clock, deadline := e.clock(group, &count), e.deadline(workload)
	switch {
	case workload.Deleting:
		status.explain(Progressing, "", clock)
	case !workload.Observed:
		if since := workload.UnobservedSince; since != 0 && e.now >= since.Add(deadline) {
			status.explain(Failed, ReasonNotObserved, since)
		} else {
			status.explain(Progressing, "", clock)
		}
	case e.now > clock.Add(deadline) || workload.Deployment != nil && workload.Deployment.DeadlineExceeded:
		status.explain(Failed, count.failureReason(workload), clock)
	default:
		status.explain(Progressing, "", clock)
	}
	return status
}

// maxUnavailable resolves a Deployment's budget as its controller does. It is 0 for other kinds.
func maxUnavailable(workload *cluster.Workload) int {
	replicas, strategy := workload.Desired(), workload.Strategy
	if workload.Kind != cluster.KindDeployment || strategy.Type != cluster.RollingUpdate {
		return 0
	}
	budget := strategy.MaxUnavailable.Floor(replicas)
	if budget == 0 && strategy.MaxSurge.Value == 0 {
		budget = 1
	}
	return min(budget, replicas)
}

func tolerance(workload *cluster.Workload, desired int) int {
	if workload.Settings == nil {
		return 0
	}
	return workload.Settings.Tolerance.Floor(desired)
}

func (e *Evaluation) deadline(workload *cluster.Workload) cluster.Seconds {
	switch {
	case workload.Settings != nil && workload.Settings.Deadline != nil:
		return *workload.Settings.Deadline
	case workload.Deployment != nil && workload.Deployment.Deadline > 0:
		return workload.Deployment.Deadline
	}
	// No pod can become available sooner than minReadySeconds.
	return max(e.options.Deadlines[workload.Kind], cluster.Seconds(workload.MinReady))
}
