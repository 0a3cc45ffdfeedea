package derive

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// clock returns the moment from which a workload's deadline runs.
func (e *Evaluation) clock(group *cluster.Group, count *census) cluster.Time {
	var clock cluster.Time
	hasBrokenPod := false
	for _, pod := range count.unavailable {
		if !pod.misscheduled {
			clock = cluster.Earliest(clock, e.unavailableSince(pod.Pod))
			hasBrokenPod = hasBrokenPod || !pod.Terminating()
		}
	}
	if clock == 0 {
		clock = lastActivity(group, count)
	}
	if deployment := group.Object.Deployment; deployment != nil && hasBrokenPod {
		clock = cluster.Earliest(clock, deployment.UnavailableSince)
	}
	if count.outdated > 0 {
		clock = max(clock, count.progress)
	}
	if clock == 0 { // hand-written objects have no times
		return e.now
	}
	return clock
}

func (e *Evaluation) unavailableSince(pod *cluster.Pod) cluster.Time {
	switch {
	case pod.Terminating():
		return pod.Deleted
	case e.crashLooping(pod):
		return max(pod.Started, pod.Created)
	case !pod.Ready && (pod.Phase == cluster.PhasePending || pod.ReadyChanged <= pod.Started):
		return pod.Created // it has never been ready
	}
	return max(pod.Created, pod.ReadyChanged)
}

func lastActivity(group *cluster.Group, count *census) cluster.Time {
	workload := group.Object
	latest := max(workload.Created, workload.LastCondition, workload.SpecChanged, count.newestEmptyNode)
	for _, history := range group.History {
		latest = max(latest, history.LastGone)
	}
	for _, pod := range group.Pods {
		if pod.Parent != nil {
			latest = max(latest, pod.Created, pod.ReadyChanged)
		}
	}
	return latest
}
