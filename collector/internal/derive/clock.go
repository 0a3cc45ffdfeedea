package derive

import (
	"cmp"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// onset finds the earliest sign of a fault. Some signs show when it began, and others only that it began no sooner.
type onset struct{ earliest, shown cluster.Time }

func (o *onset) noSoonerThan(moment cluster.Time) { o.earliest = cluster.Earliest(o.earliest, moment) }

func (o *onset) at(moment cluster.Time) {
	o.noSoonerThan(moment)
	o.shown = cluster.Earliest(o.shown, moment)
}

// clockOf returns the moment from which a workload's deadline runs, and when its fault began, or 0 if that may have been at any time since.
func clockOf(v *View, workload *cluster.Workload, count *podCounts) (clock, began cluster.Time) {
	var fault onset
	hasBrokenPod := false
	for _, pod := range count.unavailable {
		if pod.misscheduled {
			continue
		}
		turn := turnOf(count, pod)
		fault.noSoonerThan(max(pod.UnavailableSince(v.Now), turn))
		fault.noSoonerThan(vacantSince(workload, pod.Replaces))
		if began := pod.FaultBegan(v.Now); began != 0 {
			fault.shown = cluster.Earliest(fault.shown, max(began, turn))
		}
		hasBrokenPod = hasBrokenPod || !pod.Terminating()
	}
	if fault.earliest == 0 {
		fault.noSoonerThan(lastActivity(workload, count))
	}
	if len(count.refusals) > 0 {
		fault.at(count.refusals[0].Created)
		hasBrokenPod = true
	}
	if count.present < count.desired {
		fault.shown = cluster.Earliest(fault.shown, refusedSince(workload))
		for parent, history := range workload.History {
			for _, vacancy := range history.Vacancies {
				if !parent.Retired() {
					fault.noSoonerThan(vacantSince(workload, vacancy))
				}
			}
		}
	}
	if deployment := workload.Controller.Deployment; deployment != nil && hasBrokenPod {
		fault.at(deployment.UnavailableSince)
	}
	clock = fault.earliest
	if count.outdated > 0 {
		clock = max(clock, count.progress)
	}
	if fault.shown <= fault.earliest {
		began = fault.shown
	}
	return cmp.Or(clock, v.Now), began // hand-written objects have no times
}

// refusedSince returns when a ReplicaSet or ReplicationController began to report that it cannot create pods, or 0.
func refusedSince(workload *cluster.Workload) (since cluster.Time) {
	for _, controller := range controllersOf(workload) {
		if controller.Deployment == nil && controller.CreateFailure != nil && !controller.Retired() {
			since = cluster.Earliest(since, controller.LastCondition) // they have no other condition
		}
	}
	return since
}

func controllersOf(workload *cluster.Workload) []*cluster.Controller {
	return append(slices.Clip(workload.Children), workload.Controller)
}

// turnOf returns when the turn came of a new pod that queued behind others, as for a host port, or else 0.
// Without it, the last pod of a slow rollout would be charged with the time that the pods before it took.
func turnOf(count *podCounts, pod UnavailablePod) cluster.Time {
	switch {
	case pod.Outdated || pod.OwnFault():
	case pod.Placed() && pod.Started >= pod.Created.Add(settling):
		return min(count.progress, pod.Started)
	case !pod.Placed() && count.oldPodLeaving:
		return count.progress
	}
	return 0
}

// reaction is how far a controller's act and the exporter's sight of its cause can lie apart.
const reaction cluster.Seconds = 5

// vacantSince returns 0 if someone has changed the spec since the broken pod left, or just before, since that is a fresh start.
func vacantSince(workload *cluster.Workload, vacancy cluster.Vacancy) cluster.Time {
	if workload.Controller.SpecChanged.Add(reaction) >= vacancy.Left {
		return 0
	}
	return vacancy.Since
}

func lastActivity(workload *cluster.Workload, count *podCounts) cluster.Time {
	controller := workload.Controller
	latest := max(controller.Created, controller.LastCondition, controller.UnseenUntil, controller.SpecChanged, count.newestEmptyNode)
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
