package derive

import (
	"cmp"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Evidence is what lies behind a Status.
type Evidence struct {
	// Pods are those that are not available, in no order.
	Pods []UnavailablePod
	// FailedPods are those of a Job that was not read, the last to finish first.
	FailedPods []*cluster.Pod
	// Missing counts the desired pods that do not exist.
	Missing int
	// Broken counts the desired pods that are unavailable with a fault of their own, or after having served.
	Broken int
	// Unattended counts the pods that have a fault or have been starting for too long, where each pod is judged by itself.
	Unattended int
	// LongWithoutPort counts the runs that have waited too long for a host port.
	LongWithoutPort int
	// Failing is set if this is more than an ordinary start or rollout, whether or not the deadline has passed.
	Failing bool
	// MakingWay is set while a new pod may just be waiting for an old one's port, room or quota.
	MakingWay bool

	// Refused is the first pod that the kubelet refused.
	Refused *cluster.Pod
	// HaltedAt is the pod that an ordered StatefulSet waits for in vain.
	HaltedAt *UnavailablePod
	// NameTaken is a finished pod that does not go, so that a StatefulSet cannot make it again.
	NameTaken *cluster.Pod
	Lacking   *LackingVolume
	UsedUp    *UsedUp
	// HeldBack names the first few pods that an ordered StatefulSet does not create yet.
	HeldBack []string
	// CreateFailure is the controller's word on why it cannot create a pod.
	CreateFailure *cluster.Message
	Restarting    *Restart
	// Doomed is set, where nothing else fails, for a pod that is available until its liveness probe gets it killed.
	Doomed *ProbeFault

	// WaitedTooLong is set for a Job that has had no running pod for longer than a queue for room explains.
	WaitedTooLong  bool
	FailedRun      *FailedRun
	StalledRun     *StalledRun
	OverdueRun     *OverdueRun
	MissedSchedule *MissedSchedule
}

// settling is how long the new pods of a rollout may wait for the old ones to make way.
const settling cluster.Seconds = 2 * 60

func evidenceOf(v *View, workload *cluster.Workload, count *podCounts, status *Status) *Evidence {
	evidence := &Evidence{Pods: count.unavailable, Missing: count.desired - count.present, Broken: count.refusedMissing}
	evidence.Lacking, evidence.UsedUp, evidence.HeldBack = count.lacking, usedUp(v, workload.Controller, count), heldBack(workload, count)
	if len(count.refusals) > 0 {
		evidence.Refused = count.refusals[0]
	}
	if evidence.Missing > 0 || count.outdated > 0 { // a surge pod may be refused too
		evidence.CreateFailure = createFailure(v, workload, controllersOf(workload))
	}
	deadline := deadlineOf(v, workload.Controller)
	evidence.MakingWay = status.Holding.Has(Progressing) && makingWay(v, count, status.Detail(Progressing).Since)
	waitIsOrdinary := evidence.MakingWay && count.available > 0
	evidence.NameTaken = nameTaken(v, workload)
	failing := count.refusals != nil || count.lacking != nil || evidence.NameTaken != nil || evidence.CreateFailure != nil && !waitIsOrdinary
	failing = evidence.countBroken(v, deadline, waitIsOrdinary) || failing
	evidence.Broken = min(evidence.Broken, count.desired-count.available)
	if status.Holding.Has(Failed) {
		evidence.Failing, evidence.HaltedAt = true, count.haltedAt(workload.Controller)
	} else if status.Holding.Has(Progressing) && !workload.Controller.Deleting {
		evidence.Failing = failing || evidence.Broken > 0
	}
	if workload.Is(cluster.KindCustom) {
		evidence.judgeEachPod(v, evidence.Pods, deadline)
	}
	return evidence
}

// countBroken also reports whether any pod shows more than an ordinary start.
func (e *Evidence) countBroken(v *View, deadline cluster.Seconds, waitIsOrdinary bool) (failing bool) {
	for _, pod := range e.Pods {
		switch {
		case pod.misscheduled:
		case pod.standby:
			failing = failing || pod.OwnFault() || pod.Evident
		case pod.OwnFault():
			e.Broken, failing = e.Broken+1, true
		case pod.Cause == cluster.CauseNotReady && pod.HasServed():
			e.Broken++
		case pod.Cause.Unplaced():
			failing = failing || !waitIsOrdinary
		case pod.Cause == cluster.CauseNotReady, pod.Cause == cluster.CauseStarting && !pod.Ready:
			failing = failing || pod.Evident || v.Now >= pod.Created.Add(deadline/2)
		}
	}
	return failing
}

// nameTaken returns the first by name.
func nameTaken(v *View, workload *cluster.Workload) (first *cluster.Pod) {
	if !workload.Is(cluster.KindStatefulSet) {
		return nil
	}
	for _, pod := range workload.Lingering {
		_, number, numbered := ordinal(pod.Name)
		if _, wanted := desiredOffset(workload.Controller, number); numbered && wanted && v.Now > pod.Deleted.Add(settling) && (first == nil || pod.Name < first.Name) {
			first = pod
		}
	}
	return first
}

// makingWay reports whether a pod is leaving, or a rollout has a pod coming up or has just moved on.
func makingWay(v *View, count *podCounts, clock cluster.Time) bool {
	rollingOut := count.outdated > 0
	return rollingOut && v.Now < clock.Add(settling) || slices.ContainsFunc(count.unavailable, func(pod UnavailablePod) bool {
		return Leaving(v, pod.PodInfo) || rollingOut && pod.Placed() && !pod.Terminating()
	})
}

// Leaving reports whether a pod is shutting down within its grace period, so that what it holds is about to come free.
func Leaving(v *View, pod *cluster.PodInfo) bool {
	return pod.Terminating() && v.Now <= pod.Deleted && !onDeadNode(v, pod)
}

// judgeEachPod is for the workloads that WorkloadPodsUnavailable covers.
func (e *Evidence) judgeEachPod(v *View, pods []UnavailablePod, deadline cluster.Seconds) {
	for _, pod := range pods {
		late := pod.Created != 0 && v.Now > pod.Created.Add(deadline)
		// Such pods come and go, so an alert's wait would time the queue, and not any one of them.
		queues := pod.Created != 0 && (pod.IsRun() || pod.Workload.Type == cluster.TypeBarePod)
		switch cause := pod.Cause; {
		case cause == cluster.CauseTerminating, cause == cluster.CauseSchedulingGated, cause == cluster.CauseUnknown:
		case cause == cluster.CauseStarting && !pod.NoSandbox, queues && cause == cluster.CauseNotReady && !pod.HasServed():
			if e.Failing = e.Failing || pod.Evident; !pod.Ready && late {
				e.Unattended++
			}
		case queues && cause.Unplaced() && !late:
			e.Failing = e.Failing || v.Now >= pod.Created.Add(settling)
		case cause == cluster.CausePortConflict: // it has an alert of its own, unless it queues
			if e.Failing = true; pod.IsRun() {
				e.LongWithoutPort++
			}
		default:
			e.Unattended++
		}
	}
	e.Failing = e.Failing || e.Unattended > 0
}

// createFailure prefers a condition to an Event, and skips an Event from before the newest pod was created.
func createFailure(v *View, workload *cluster.Workload, controllers []*cluster.Controller) *cluster.Message {
	var newestPod cluster.Time
	for _, pod := range workload.Pods {
		newestPod = max(newestPod, pod.Created)
	}
	var fromCondition, fromEvent *cluster.Message
	for _, controller := range controllers {
		if controller.Retired() {
			continue
		}
		fromCondition = cluster.EitherMessage(fromCondition, controller.CreateFailure)
		if event := v.Event(controller.Kind, controller.Key, cluster.EventCreate); event != nil && event.About.Matches(controller.UID) && event.Last >= newestPod {
			fromEvent = cluster.EitherMessage(fromEvent, event.Message)
		}
	}
	return cmp.Or(fromCondition, fromEvent)
}
