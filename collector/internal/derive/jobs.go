package derive

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// FailedRun is the run that makes a Job or a CronJob Failed.
type FailedRun struct {
	// Job is nil if it has been deleted, and Pod if none of its failed pods is left.
	Job *cluster.Controller
	Pod *cluster.Pod
	// Failures counts the Jobs of one origin that no success has made up for. Job is the first of them.
	Failures int
}

// OverdueRun is a Job that has run for longer than it should.
type OverdueRun struct {
	Job   *cluster.Controller
	Pod   *cluster.PodInfo
	Limit cluster.Seconds
}

const defaultMaxRuntime cluster.Seconds = 12 * 60 * 60

func jobStatus(v *View, workload *cluster.Workload) Status {
	status := podStatus(v, workload)
	status.Defined = jobConditions
	switch controller := workload.Controller; {
	case controller.Kind == cluster.KindCronJob:
		judgeCronJob(v, workload, &status)
	case workload.Folded():
		judgeOrigin(v, workload, &status)
	case controller.Job.Outcome != cluster.Unfinished:
		status.settle(workload, controller)
	case controller.Job.Suspended:
		status.explain(Detail{Condition: Suspended, Reason: ReasonSuspended})
	default:
		judgeRuns(v, workload, []*cluster.Controller{controller}, &status)
	}
	return status
}

func (s *Status) settle(workload *cluster.Workload, job *cluster.Controller) {
	if job.Job.Outcome != cluster.Failed {
		s.set(Complete, true)
		return
	}
	s.explain(Detail{Failed, job.Job.FailureReason, job.Job.Settled, job.Job.Settled})
	run := &FailedRun{Job: job}
	if history := workload.History[job]; history != nil && len(history.Failed) > 0 {
		// The first of History.Failed may be remembered and no longer exist, so the last to finish is the safer one to name.
		run.Pod = slices.MinFunc(history.Failed, lastFinishedFirst)
	}
	s.evidence().FailedRun = run
}

func lastFinishedFirst(a, b *cluster.Pod) int {
	return cmp.Or(cmp.Compare(b.Finished, a.Finished), strings.Compare(b.Name, a.Name))
}

func judgeCronJob(v *View, workload *cluster.Workload, status *Status) {
	cronJob := workload.Controller
	// History limits may have removed the Job that succeeded last.
	history := cmp.Or(workload.History[cronJob], &cluster.History{})
	lastSuccess := max(cronJob.Job.Settled, history.LastSuccess)
	var newest *cluster.Controller
	var active, unfinished []*cluster.Controller
	for _, job := range workload.Children {
		switch {
		case job.Job.Outcome == cluster.Unfinished:
			if unfinished = append(unfinished, job); !job.Job.Suspended {
				active = append(active, job)
			}
		case newest == nil || compareRuns(job, newest) > 0:
			newest = job
		}
	}
	schedule := cronJob.Job.Schedule
	runIsGone := schedule.Last != 0 && schedule.Active+len(unfinished) == 0 && (newest == nil || max(newest.Created, newest.Job.Settled) < schedule.Last)
	var unseenSuccess cluster.Time // the last moment at which a run may have succeeded and left no trace
	if schedule.DeletesAtOnce {
		unseenSuccess = cronJob.UnseenUntil
	}
	switch {
	case runIsGone && max(lastSuccess, history.LastFailure) < schedule.Last && schedule.Last <= unseenSuccess: // it is neither known to be Complete nor Failed
	case runIsGone && lastSuccess < schedule.Last:
		status.explain(Detail{Condition: Failed, Reason: ReasonRunNotSuccessful, Since: schedule.Last})
		status.evidence().FailedRun = &FailedRun{}
	case lastSuccess != 0 && (newest == nil || lastSuccess > newest.Job.Settled):
		status.set(Complete, true)
	case newest != nil:
		if status.settle(workload, newest); newest.Job.Outcome == cluster.Succeeded {
			lastSuccess = max(lastSuccess, newest.Job.Settled)
		}
	}
	if cronJob.Job.Suspended {
		status.explain(Detail{Condition: Suspended, Reason: ReasonSuspended})
	} else if missed := missedSchedule(v, workload, unfinished, max(lastSuccess, unseenSuccess)); missed != nil {
		status.evidence().MissedSchedule = missed
	}
	judgeRuns(v, workload, active, status)
}

// judgeOrigin judges Jobs that run side by side, so that the one that ended last does not speak for all.
func judgeOrigin(v *View, workload *cluster.Workload, status *Status) {
	var active, failed []*cluster.Controller
	var lastFailure cluster.Time
	suspended, lastSuccess := false, workload.Controller.Job.LastSuccessBegan
	for _, job := range workload.Children {
		switch {
		case job.Job.Outcome == cluster.Failed && (lastSuccess < job.Job.Settled || lastSuccess <= cmp.Or(job.Job.Started, job.Created)):
			failed, lastFailure = append(failed, job), max(lastFailure, job.Job.Settled)
		case job.Job.Outcome != cluster.Unfinished:
		case job.Job.Suspended:
			suspended = true
		default:
			active = append(active, job)
		}
	}
	switch {
	case len(failed) > 0:
		// The first is named, so that the words hold still while more fail.
		status.settle(workload, slices.MinFunc(failed, func(a, b *cluster.Controller) int {
			return cmp.Or(cmp.Compare(a.Job.Settled, b.Job.Settled), compareRuns(a, b))
		}))
		status.Details[0].Since, status.Evidence.FailedRun.Failures = lastFailure, len(failed)
	case suspended && len(active) == 0:
		status.explain(Detail{Condition: Suspended, Reason: ReasonSuspended})
	default:
		status.set(Complete, lastSuccess != 0 && len(active) == 0)
	}
	judgeRuns(v, workload, active, status)
	if evidence := status.Evidence; evidence != nil {
		withoutJob := slices.DeleteFunc(slices.Clone(evidence.Pods), func(pod UnavailablePod) bool { return !pod.Parent.Inferred })
		evidence.judgeEachPod(v, withoutJob, v.Options.Deadlines[cluster.KindPod])
	}
}

func compareRuns(a, b *cluster.Controller) int {
	return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.Job.Settled, b.Job.Settled), strings.Compare(a.Name, b.Name))
}

// run is what the unfinished pods of one Job show.
type run struct {
	// running is the oldest pod that does.
	running                           *cluster.PodInfo
	firstStart, firstCreated, stopped cluster.Time
	pods                              []*cluster.PodInfo
}

func (r *run) add(v *View, pod *cluster.PodInfo) {
	r.pods = append(r.pods, pod)
	r.firstCreated = cluster.Earliest(r.firstCreated, pod.Created)
	switch {
	case pod.Phase != cluster.PhaseRunning, pod.CrashLooping(v.Now) != nil:
	case onDeadNode(v, pod):
		r.stopped = max(r.stopped, pod.ReadyChanged)
	case pod.Terminating():
		r.stopped = max(r.stopped, min(pod.Deleted, v.Now))
	default:
		r.firstStart = cluster.Earliest(r.firstStart, pod.Started)
		if r.running == nil || cluster.CompareAge(pod, r.running) < 0 {
			r.running = pod
		}
	}
}

// jobWaitDeadline is how long a Job may wait without a fault of its own.
const jobWaitDeadline cluster.Seconds = 15 * 60

// judgeRuns sets Running, Progressing and Waiting from Jobs that are neither finished nor suspended.
func judgeRuns(v *View, workload *cluster.Workload, jobs []*cluster.Controller, status *Status) {
	if len(jobs) == 0 {
		return
	}
	runs := map[*cluster.Controller]run{}
	for _, pod := range workload.Pods {
		seen := runs[pod.Parent]
		seen.add(v, pod)
		runs[pod.Parent] = seen
	}
	var runningSince, waitingSince cluster.Time
	var waiting []*cluster.Controller
	var causes Causes
	slices.SortFunc(jobs, compareRuns)
	for _, job := range jobs {
		seen, history := runs[job], cmp.Or(workload.History[job], &cluster.History{})
		started := cmp.Or(job.Job.Started, job.Created)
		switch {
		case seen.running != nil:
			since := max(started, cluster.Earliest(seen.firstStart, history.FirstStart))
			status.set(Running, true)
			runningSince = cluster.Earliest(runningSince, since)
			if limit := maxRuntime(v, job, workload.Controller); since != 0 && v.Now >= since.Add(limit) && status.evidence().OverdueRun == nil {
				status.Evidence.OverdueRun = &OverdueRun{job, seen.running, limit}
			}
			if stall := stallOf(v, job, seen.pods, history); stall != nil && status.evidence().StalledRun == nil {
				status.Evidence.StalledRun = stall
			}
		case !job.Job.ManagedAway:
			since := max(started, history.LastFinish, history.LastGone, seen.stopped, job.UnseenUntil, job.SpecChanged)
			// A pod that ran and was then removed took its finish with it. Its successor's creation stands in.
			if int(job.Job.FinishedPods) > history.Finished {
				since = max(since, seen.firstCreated)
			}
			waiting, waitingSince = append(waiting, job), cluster.Earliest(waitingSince, since)
			for _, pod := range seen.pods {
				causes[CauseOf(v, pod)]++
			}
		}
	}
	if status.Holding.Has(Running) {
		status.explain(Detail{Condition: Progressing, Since: runningSince, Began: runningSince})
	}
	if len(waiting) > 0 {
		explainWait(v, workload, waiting, &causes, waitingSince, status)
	}
}

func explainWait(v *View, workload *cluster.Workload, jobs []*cluster.Controller, causes *Causes, since cluster.Time, status *Status) {
	reason, evidence := causes.commonest(), status.evidence()
	status.explain(Detail{Waiting, reason, since, since})
	if reason == ReasonPodsNotCreated {
		evidence.Missing, evidence.CreateFailure = 1, createFailure(v, workload, jobs)
	}
	// A Job that queues for room is ordinary until its deadline.
	evidence.WaitedTooLong = reason != cluster.CauseSchedulingGated.String() && since != 0 && v.Now >= since.Add(jobWaitDeadline)
	evidence.Failing = evidence.WaitedTooLong || evidence.CreateFailure != nil ||
		slices.ContainsFunc(evidence.Pods, func(pod UnavailablePod) bool {
			return pod.OwnFault() || pod.Evident || pod.Cause.Unplaced() && v.Now >= pod.Created.Add(settling)
		})
}

func maxRuntime(v *View, job, top *cluster.Controller) cluster.Seconds {
	if top.Inferred { // it has the annotations of another Job
		top = job
	}
	for _, settings := range [...]*cluster.Settings{job.Settings, top.Settings, namespaceOf(v, job.Namespace).Settings} {
		if settings != nil && settings.MaxRuntime != nil {
			return *settings.MaxRuntime
		}
	}
	if deadline := job.Job.ActiveDeadline; deadline > 0 {
		return min(deadline, math.MaxInt32) + settling // its controller fails it by then, which is the better alert
	}
	return defaultMaxRuntime
}
