package derive

import (
	"slices"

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
	ReasonRunNotSuccessful = "RunNotSuccessful"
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

// Detail explains a condition that holds. Any field but Condition may be unset.
type Detail struct {
	Condition Condition
	Reason    string
	// Since is the moment from which the deadline runs.
	Since cluster.Time
	// Began is when the fault, the wait or the run began, where the objects show that.
	Began cluster.Time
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
	// Evidence is nil if there is nothing to tell.
	Evidence *Evidence
	// Group is all that a group that serves has, so that no sum counts a pod twice.
	Group *Group
}

func (s *Status) set(condition Condition, holds bool) {
	if holds {
		s.Holding |= 1 << condition
	}
}

func (s *Status) explain(detail Detail) {
	s.set(detail.Condition, true)
	s.Details = append(s.Details, detail)
}

// Detail returns the explanation of a condition, which is empty unless the condition holds.
func (s *Status) Detail(condition Condition) Detail {
	for _, detail := range s.Details {
		if detail.Condition == condition {
			return detail
		}
	}
	return Detail{}
}

func (s *Status) evidence() *Evidence {
	if s.Evidence == nil {
		s.Evidence = &Evidence{}
	}
	return s.Evidence
}

func (s *Status) addUnavailable(cause cluster.Cause, pods int) {
	if s.Unavailable == nil {
		s.Unavailable = &Causes{}
	}
	s.Unavailable[cause] += int32(pods)
}

// StatusOf judges a workload.
func StatusOf(v *View, workload *cluster.Workload) (status Status) {
	switch {
	case workload.Partial:
		return status
	case workload.Members != nil:
		return Status{Group: GroupOf(v, workload)}
	case workload.Controller == nil || workload.Incomplete:
		status = statusByPodsAlone(v, workload)
	case workload.Controller.Job != nil:
		status = jobStatus(v, workload)
	default:
		status = replicatedStatus(v, workload)
	}
	if restart := restartOf(v, workload); restart != nil {
		status.evidence().Restarting = restart
	} else if status.Evidence == nil || !status.Evidence.Failing {
		if doomed := doomedPod(v, workload); doomed != nil {
			status.evidence().Doomed = doomed
		}
	}
	return status
}

// podStatus reports what pods alone can show.
func podStatus(v *View, workload *cluster.Workload) Status {
	status := Status{Counted: true}
	for _, pod := range workload.Pods {
		switch {
		case workload.Controller != nil && pod.Parent == nil:
		case AtWork(v, pod):
			status.Available++
		default:
			judged := judgePod(v, pod)
			status.addUnavailable(judged.Cause, 1)
			status.evidence().Pods = append(status.evidence().Pods, judged)
		}
	}
	return status
}

// AtWork is Available, and also holds for a run that is between its steps. The kubelet of a dead node would not say that it has ended.
func AtWork(v *View, pod *cluster.PodInfo) bool {
	return pod.Available(v.Now, 0) || pod.PartlyDone && !pod.Terminating() && pod.CrashLooping(v.Now) == nil && !onDeadNode(v, pod)
}

func statusByPodsAlone(v *View, workload *cluster.Workload) Status {
	status := podStatus(v, workload)
	// Without its object or all of its pods, a built-in kind's count is unknown.
	status.Counted = !cluster.IsBuiltInType(workload.Type) && !workload.Incomplete
	if evidence := status.Evidence; evidence != nil {
		evidence.judgeEachPod(v, evidence.Pods, v.Options.Deadlines[cluster.KindPod])
		// A watch is about to bring the controller, which may show a rollout.
		evidence.MakingWay = v.Watched && !status.Counted || slices.ContainsFunc(workload.Pods, func(pod *cluster.PodInfo) bool { return Leaving(v, pod) })
	}
	if failed := workload.FailedWithoutJob(); len(failed) > 0 {
		status.evidence().FailedPods, status.evidence().Failing = slices.SortedFunc(slices.Values(failed), lastFinishedFirst), true
	}
	return status
}

func replicatedStatus(v *View, workload *cluster.Workload) Status {
	count, known := countPods(v, workload)
	if !known {
		return statusByPodsAlone(v, workload)
	}
	status := Status{
		Defined: replicatedConditions, Replicated: true, Counted: true,
		Desired: count.desired, Available: count.serving, Outdated: count.outdated,
	}
	for _, pod := range count.unavailable {
		status.addUnavailable(pod.Cause, 1)
	}
	if count.refusedMissing > 0 {
		status.addUnavailable(cluster.CauseRejected, count.refusedMissing)
	}
	setConditions(v, workload, &count, &status)
	if !status.Holding.Has(Complete) || len(count.unavailable) > 0 {
		status.Evidence = evidenceOf(v, workload, &count, &status)
	}
	return status
}

func setConditions(v *View, workload *cluster.Workload, count *podCounts, status *Status) {
	controller := workload.Controller
	status.set(Available, count.available >= count.desired-MaxUnavailable(controller))
	status.set(Operational, count.available >= count.desired-tolerance(controller, count.desired))

	if controller.Observed && count.complete() {
		status.set(Complete, true)
		return
	}
	if reason := count.hold(workload); controller.Observed && reason != "" {
		status.explain(Detail{Condition: Suspended, Reason: reason})
		return
	}
	detail, deadline := Detail{Condition: Progressing}, deadlineOf(v, controller)
	detail.Since, detail.Began = clockOf(v, workload, count)
	switch {
	case controller.Deleting:
	case !controller.Observed:
		if since := controller.UnobservedSince; since != 0 && v.Now >= since.Add(deadline) {
			detail = Detail{Condition: Failed, Reason: ReasonNotObserved, Since: since}
		}
	case v.Now > detail.Since.Add(deadline) || controller.Deployment != nil && controller.Deployment.DeadlineExceeded:
		detail.Condition, detail.Reason = Failed, count.failureReason(controller)
	}
	status.explain(detail)
}

// MaxUnavailable resolves a Deployment's budget as its controller does. It is 0 for other kinds.
func MaxUnavailable(controller *cluster.Controller) int {
	replicas, strategy := controller.Desired(), controller.Strategy
	if controller.Kind != cluster.KindDeployment || strategy.Type != cluster.RollingUpdate {
		return 0
	}
	budget := strategy.MaxUnavailable.Floor(replicas)
	if budget == 0 && strategy.MaxSurge.Value == 0 {
		budget = 1
	}
	return min(budget, replicas)
}

func tolerance(controller *cluster.Controller, desired int) int {
	if controller.Settings == nil {
		return 0
	}
	return controller.Settings.Tolerance.Floor(desired)
}

func deadlineOf(v *View, controller *cluster.Controller) cluster.Seconds {
	switch {
	case controller.Settings != nil && controller.Settings.Deadline != nil:
		return *controller.Settings.Deadline
	case controller.Deployment != nil && controller.Deployment.Deadline > 0:
		return controller.Deployment.Deadline
	}
	// No pod can become available sooner than minReadySeconds.
	return max(v.Options.Deadlines[controller.Kind], cluster.Seconds(controller.MinReady))
}
