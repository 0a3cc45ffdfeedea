package derive

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// clockOf returns the moment from which a workload's deadline runs.
func clockOf(v *View, workload *cluster.Workload, count *podCounts) cluster.Time {
	var clock cluster.Time
	hasBrokenPod := false
	for _, pod := range count.unavailable {
		if !pod.misscheduled {
			clock = cluster.Earliest(cluster.Earliest(clock, max(pod.UnavailableSince(v.Now), turnOf(count, pod))), vacantSince(workload, pod.Replaces))
			hasBrokenPod = hasBrokenPod || !pod.Terminating()
		}
	}
	if clock == 0 {
		clock = lastActivity(workload, count)
	}
	if len(count.refusals) > 0 {
		clock, hasBrokenPod = cluster.Earliest(clock, count.refusals[0].Created), true
	}
	if count.present < count.desired {
		for parent, history := range workload.History {
			for _, vacancy := range history.Vacancies {
				if parent.Kind != cluster.KindReplicaSet || parent.Desired() > 0 {
					clock = cluster.Earliest(clock, vacantSince(workload, vacancy))
				}
			}
		}
	}
	if deployment := workload.Controller.Deployment; deployment != nil && hasBrokenPod {
		clock = cluster.Earliest(clock, deployment.UnavailableSince)
	}
	if count.outdated > 0 {
		clock = max(clock, count.progress)
	}
	if clock == 0 { // hand-written objects have no times
		return v.Now
	}
	return clock
}

// turnOf returns when the turn came of a new pod that queued behind others, as for a host port, or else 0.
// Without it, the last pod of a slow rollout would be charged with the time that the pods before it took.
func turnOf(count *podCounts, pod UnavailablePod) cluster.Time {
	switch {
	case pod.Outdated || pod.Cause.OwnFault():
	case pod.Placed() && pod.Started >= pod.Created.Add(settling):
		return min(count.progress, pod.Started)
	case !pod.Placed() && count.oldPodLeaving:
		return count.progress
	}
	return 0
}

// vacantSince returns 0 if someone has changed the spec since the broken pod left, or just before, since that is a fresh start.
func vacantSince(workload *cluster.Workload, vacancy cluster.Vacancy) cluster.Time {
	const reaction = 5
	if workload.Controller.SpecChanged.Add(reaction) >= vacancy.Left {
		return 0
	}
	return vacancy.Since
}

func lastActivity(workload *cluster.Workload, count *podCounts) cluster.Time {
	controller := workload.Controller
	latest := max(controller.Created, controller.LastCondition, controller.SpecChanged, count.newestEmptyNode)
	for _, history := range workload.History {
		latest = max(latest, history.LastGone)
	}
	for _, pod := range workload.Pods {
		if pod.Parent != nil {
			latest = max(latest, pod.Created, pod.ReadyChanged)
		}
	}
	return latest
}
