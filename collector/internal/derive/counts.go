package derive

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// podCounts counts a replicated workload's pods against what it desires.
type podCounts struct {
	desired int
	// present and available count the desired places (ordinals, nodes) that are filled.
	present, available int
	// serving is available, plus a StatefulSet's available pods outside its range.
	serving                         int
	outdated, surplus, misscheduled int
	// held counts the outdated pods that a partition protects.
	held int
	// preview counts the pods of a blue-green Rollout that await promotion.
	preview int
	// missingOnReadyNode is set if a DaemonSet lacks a pod, and a ready node has none.
	missingOnReadyNode bool
	// newestEmptyNode is the creation of the newest node on which a DaemonSet has no pod.
	newestEmptyNode cluster.Time
	// oldPodLeaving is set while an outdated pod is terminating within its grace period.
	oldPodLeaving bool
	// progress is when an up-to-date pod last became available.
	progress    cluster.Time
	unavailable []UnavailablePod
	// refusals are the pods that the kubelet has refused since the workload was last whole, oldest first.
	refusals []*cluster.Pod
	// refusedMissing counts the places that are empty because of them.
	refusedMissing int
	// lacking is the first by ordinal.
	lacking *LackingVolume
}

// place is where a pod stands in its workload.
type place struct {
	offset       int // a StatefulSet pod's distance from the first ordinal
	outOfRange   bool
	misscheduled bool
	// standby is set for a pod of a blue-green Rollout that gets no traffic.
	standby bool
}

// countPods returns false if an input is unknown.
func countPods(v *View, workload *cluster.Workload) (podCounts, bool) {
	controller := workload.Controller
	latest, known := latestTemplateOf(v, workload)
	// Without Nodes, a DaemonSet's status stands in for them. A watching exporter waits for them.
	if !known || controller.Kind == cluster.KindDaemonSet && !v.knows(cluster.KindNode) && (v.Watched || controller.DaemonStatus == nil) {
		return podCounts{}, false
	}
	count := podCounts{desired: controller.Desired()}
	var daemons *daemonNodes
	if controller.Kind == cluster.KindDaemonSet {
		daemons = daemonNodesOf(v, workload)
	}
	minReady := cluster.Seconds(controller.MinReady)
	for _, pod := range workload.Pods {
		if pod.Parent == nil {
			continue
		}
		where := placeOf(controller, pod, daemons)
		available, outdated := pod.Available(v.Now, minReady), !latest.isCurrent(pod)
		if !available {
			judged := judgePod(v, pod)
			judged.Outdated, judged.place = outdated, where
			count.unavailable = append(count.unavailable, judged)
		}
		if pod.Terminating() {
			count.oldPodLeaving = count.oldPodLeaving || outdated && Leaving(v, pod)
			continue
		}
		if where.standby {
			if pod.Labels.Get(cluster.LabelRolloutHash) == controller.BlueGreen.Preview {
				count.preview++
			}
			continue
		}
		if outdated {
			count.outdated++
			if set := controller.StatefulSet; set != nil && !where.outOfRange && where.offset < set.Partition {
				count.held++
			}
			count.noteLackedVolume(controller, pod, where)
		} else if available {
			count.progress = max(count.progress, pod.ReadyChanged.Add(minReady))
		}
		count.add(where, available)
		if daemons != nil && !where.misscheduled && !where.outOfRange {
			daemons.fill(pod, available)
		}
	}
	if daemons != nil {
		daemons.countByNode(&count)
	} else if extra := count.present - count.desired; extra > 0 {
		count.surplus, count.present = count.surplus+extra, count.desired
	}
	blameRefusals(workload, &count)
	return count, true
}

func (c *podCounts) noteLackedVolume(controller *cluster.Controller, pod *cluster.PodInfo, where place) {
	if controller.StatefulSet == nil || where.outOfRange || c.lacking != nil && c.lacking.offset < where.offset {
		return
	}
	if template := lackedTemplate(controller.StatefulSet, pod); template != "" {
		c.lacking = &LackingVolume{pod, template, where.offset}
	}
}

func (c *podCounts) add(where place, available bool) {
	switch {
	case where.misscheduled:
		c.misscheduled++
		return
	case where.outOfRange:
		c.surplus++
	default:
		c.present++
		if available {
			c.available++
		}
	}
	if available {
		c.serving++
	}
}

func placeOf(controller *cluster.Controller, pod *cluster.PodInfo, daemons *daemonNodes) (where place) {
	switch {
	case daemons != nil && !daemons.wants(pod):
		where.outOfRange, where.misscheduled = controller.Deleting, !controller.Deleting
	case controller.BlueGreen != nil:
		where.standby = pod.Labels.Get(cluster.LabelRolloutHash) != controller.BlueGreen.Active
	case controller.StatefulSet != nil:
		_, number, numbered := ordinal(pod.Name)
		offset, wanted := desiredOffset(controller, number)
		where.offset, where.outOfRange = offset, !numbered || !wanted
	}
	return where
}

func (c *podCounts) complete() bool {
	return c.available == c.desired && c.outdated == 0 && c.surplus == 0 && c.misscheduled == 0 && c.preview == 0
}

// hold names what keeps the workload from completing, if someone's choice is all that does.
func (c *podCounts) hold(workload *cluster.Workload) string {
	controller := workload.Controller
	gated := 0
	for _, pod := range c.unavailable {
		switch {
		case pod.Terminating() || pod.misscheduled:
		case pod.Cause == cluster.CauseSchedulingGated:
			gated++
		default:
			return ""
		}
	}
	paused := controller.Deployment != nil && controller.Deployment.Paused
	neverStarted := paused && len(workload.Children) == 0
	waitsAtGate := gated > 0 && controller.StatefulSet != nil && controller.StatefulSet.Ordered
	onDelete := controller.Strategy.Type == cluster.OnDelete
	switch {
	case controller.Deleting, c.lacking != nil, c.present < c.desired && !neverStarted && !waitsAtGate:
		return ""
	case c.preview > 0, paused && (neverStarted || c.outdated > 0 || c.surplus > 0):
		return ReasonPaused
	case gated == 0 && (c.surplus > 0 || c.outdated > c.held && !onDelete):
		return ""
	case onDelete && c.outdated > 0:
		return ReasonOnDelete
	case c.held > 0:
		return ReasonPartition
	case c.misscheduled > 0:
		return ReasonMisscheduled
	case gated > 0:
		return cluster.CauseSchedulingGated.String()
	}
	return ""
}

// failureReason is "" if it depends on an unknown cause.
func (c *podCounts) failureReason(controller *cluster.Controller) string {
	if c.lacking != nil || c.haltedAt(controller) != nil {
		return ReasonNeedsPodDeletion
	}
	var causes Causes
	counted := int32(0)
	for _, pod := range c.unavailable {
		if !pod.misscheduled {
			causes[pod.Cause]++
			counted++
		}
	}
	causes[cluster.CauseRejected] += int32(c.refusedMissing)
	counted += int32(c.refusedMissing)
	if counted == 0 && len(c.refusals) > 0 {
		return cluster.CauseRejected.String()
	}
	// A dead node touches every DaemonSet and has its own alert. It must not hide their own faults.
	if controller.Kind == cluster.KindDaemonSet && (causes[cluster.CauseNodeNotReady] < counted || c.missingOnReadyNode) {
		causes[cluster.CauseNodeNotReady] = 0
	}
	return causes.commonest()
}
