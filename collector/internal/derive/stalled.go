package derive

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// StalledRun is a Job that still has a running pod, but cannot finish as it stands.
type StalledRun struct {
	Job *cluster.Controller
	// Pod has a fault of its own or, in a gang, no node. It is nil if an index has failed for good.
	Pod *UnavailablePod
	// Index is that index, and Failed its last pod, which is nil if none is left.
	Index  int
	Failed *cluster.Pod
}

// stallOf returns nil for a Job whose other pods merely queue.
func stallOf(v *View, job *cluster.Controller, pods []*cluster.PodInfo, history *cluster.History) *StalledRun {
	var stuck *UnavailablePod
	for _, pod := range pods {
		replaced := pod.Terminating() && !job.Job.AwaitsTermination
		if replaced || AtWork(v, pod) || v.Now < pod.UnavailableSince(v.Now).Add(jobWaitDeadline) {
			continue
		}
		if judged := judgePod(v, pod); (judged.OwnFault() || judged.Cause.Unplaced() && job.Job.Gang) && (stuck == nil || cluster.CompareAge(pod, stuck.PodInfo) < 0) {
			stuck = &judged
		}
	}
	if stuck != nil {
		return &StalledRun{Job: job, Pod: stuck}
	}
	if len(job.Job.FailedIndexes) == 0 {
		return nil
	}
	stall, since := &StalledRun{Job: job, Index: job.Job.FailedIndexes[0].First}, max(job.Created, job.Job.Started, job.UnseenUntil, history.LastGone)
	if index, pod := firstLostIndex(job, history); pod != nil {
		stall.Index, stall.Failed, since = index, pod, pod.Finished
	}
	if v.Now < since.Add(jobWaitDeadline) {
		return nil
	}
	return stall
}

// firstLostIndex returns the index that was the first to use up its retries, and its last pod.
func firstLostIndex(job *cluster.Controller, history *cluster.History) (index int, last *cluster.Pod) {
	lastTries := map[int]*cluster.Pod{}
	for _, pod := range history.Failed {
		// The controller puts the index before the random end of the pod's name, even where it shortens the Job's.
		parts := strings.Split(pod.Name, "-")
		number, err := strconv.Atoi(parts[max(0, len(parts)-2)])
		lost := slices.ContainsFunc(job.Job.FailedIndexes, func(failed cluster.IndexRange) bool { return failed.First <= number && number <= failed.Last })
		if err == nil && lost && (lastTries[number] == nil || lastFinishedFirst(pod, lastTries[number]) < 0) {
			lastTries[number] = pod
		}
	}
	for number, pod := range lastTries {
		if last == nil || cmp.Or(cmp.Compare(pod.Finished, last.Finished), cmp.Compare(number, index)) < 0 {
			index, last = number, pod
		}
	}
	return index, last
}
