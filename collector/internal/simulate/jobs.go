package simulate

import "github.com/workloadexporter/workload_exporter/collector/internal/cluster"

// jobRun is one Job of a tracked workload.
type jobRun struct {
	// pods may hold some that have gone.
	pods   []*cluster.PodInfo
	lost   int32
	failed bool
}

func (t *tracked) joinJob(pod *cluster.PodInfo) {
	if pod.Job() == nil {
		return
	}
	if t.jobs == nil {
		t.jobs = map[*cluster.Controller]*jobRun{}
	}
	if t.jobs[pod.Parent] == nil {
		t.jobs[pod.Parent] = &jobRun{}
	}
	t.jobs[pod.Parent].pods = append(t.jobs[pod.Parent].pods, pod)
}

func (t *tracked) jobFailed(pod *cluster.PodInfo) bool {
	return t.jobs[pod.Parent] != nil && t.jobs[pod.Parent].failed
}

// failsJob counts a deleted pod against its Job, and reports whether that is one too many. The Job then deletes its other pods, whatever their budgets say.
func (t *tracked) failsJob(r *run, pod *cluster.PodInfo) bool {
	job := t.jobs[pod.Parent]
	if job == nil {
		return false
	}
	if job.lost++; job.lost <= pod.Job().Retries {
		return false
	}
	t.giveUp(JobFails, pod)
	for _, other := range job.pods {
		if !other.Gone && !other.Terminating() {
			t.count(r, other, -1)
			r.w.delete(other)
		}
	}
	job.pods, job.failed = nil, true
	return true
}
