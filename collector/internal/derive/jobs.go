package derive

import (
	"cmp"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

func (e *Evaluation) jobStatus(group *cluster.Group) Status {
	status := e.podStatus(group)
	status.Defined = jobConditions
	workload := group.Object
	if workload.Kind == cluster.KindCronJob {
		e.judgeCronJob(group, &status)
		return status
	}
	switch {
	case workload.Job.Outcome != cluster.Unfinished:
		status.settle(workload.Job)
	case workload.Job.Suspended:
		status.explain(Suspended, ReasonSuspended, 0)
	default:
		e.judgeRuns(group, []*cluster.Workload{workload}, &status)
	}
	return status
}

func (s *Status) settle(job *cluster.Job) {
	if job.Outcome == cluster.Failed {
		s.explain(Failed, job.FailureReason, job.Settled)
	} else {
		s.set(Complete, true)
	}
}

func (e *Evaluation) judgeCronJob(group *cluster.Group, status *Status) {
	var newest *cluster.Workload
	var active []*cluster.Workload
	for _, job := range group.Children {
		switch {
		case job.Job.Outcome == cluster.Unfinished:
			if !job.Job.Suspended {
				active = append(active, job)
			}
		case newest == nil || compareRuns(job, newest) > 0:
			newest = job
		}
	}
	// History limits may have removed the Job that succeeded last.
	if lastSuccess := group.Object.Job.Settled; lastSuccess != 0 && (newest == nil || lastSuccess > newest.Job.Settled) {
		status.set(Complete, true)
	} else if newest != nil {
		status.settle(newest.Job)
	}
	if group.Object.Job.Suspended {
		status.explain(Suspended, ReasonSuspended, 0)
	}
	e.judgeRuns(group, active, status)
}

func compareRuns(a, b *cluster.Workload) int {
	return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.Job.Settled, b.Job.Settled), strings.Compare(a.Name, b.Name))
}

// run is what the unfinished pods of one Job show.
type run struct {
	running      bool
	firstStart   cluster.Time
	firstCreated cluster.Time
	pods         []*cluster.Member
}

// judgeRuns sets Running, Progressing and Waiting from Jobs that are neither finished nor suspended.
func (e *Evaluation) judgeRuns(group *cluster.Group, jobs []*cluster.Workload, status *Status) {
	runs := map[*cluster.Workload]run{}
	for _, pod := range group.Pods {
		seen := runs[pod.Parent]
		seen.pods = append(seen.pods, pod)
		seen.firstCreated = cluster.Earliest(seen.firstCreated, pod.Created)
		if pod.Phase == cluster.PhaseRunning {
			seen.running, seen.firstStart = true, cluster.Earliest(seen.firstStart, pod.Started)
		}
		runs[pod.Parent] = seen
	}
	var runningSince, waitingSince cluster.Time
	var running, waiting bool
	var causes Causes
	for _, job := range jobs {
		seen, history := runs[job], group.History[job]
		started := cmp.Or(job.Job.Started, job.Created)
		switch {
		case seen.running:
			running = true
			runningSince = cluster.Earliest(runningSince, max(started, cluster.Earliest(seen.firstStart, history.FirstStart)))
		case !job.Job.ManagedAway:
			since := max(started, history.LastFinish, history.LastGone)
			// A pod that ran and was then removed took its finish with it. Its successor's creation stands in.
			if int(job.Job.FinishedPods) > history.Finished {
				since = max(since, seen.firstCreated)
			}
			waiting, waitingSince = true, cluster.Earliest(waitingSince, since)
			for _, pod := range seen.pods {
				causes[e.cause(pod)]++
			}
		}
	}
	if running {
		status.set(Running, true)
		status.explain(Progressing, "", runningSince)
	}
	if waiting {
		status.explain(Waiting, causes.commonest(), waitingSince)
	}
}
