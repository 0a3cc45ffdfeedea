package derive

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// census counts a replicated workload's pods against what it desires.
type census struct {
	desired int
	// present and available count the desired places (ordinals, nodes) that are filled.
	present, available int
	// serving is available, plus a StatefulSet's available pods outside its range.
	serving                         int
	outdated, surplus, misscheduled int
	// held counts the outdated pods that a partition protects.
	held int
	// missingOnReadyNodes counts a DaemonSet's ready nodes that have no pod.
	missingOnReadyNodes int
	// newestEmptyNode is the creation of the newest node on which a DaemonSet has no pod.
	newestEmptyNode cluster.Time
	// progress is when an up-to-date pod last became available.
	progress    cluster.Time
	unavailable []unavailablePod
}

type unavailablePod struct {
	*cluster.Member
	place
	cause    cluster.Cause
	outdated bool
}

// place is where a pod stands in its workload.
type place struct {
	offset       int // a StatefulSet pod's distance from the first ordinal
	outOfRange   bool
	misscheduled bool
}

// takeCensus returns false if an input is unknown.
func (e *Evaluation) takeCensus(group *cluster.Group) (census, bool) {
	workload := group.Object
	latest, known := e.latestTemplate(group)
	if !known || workload.Kind == cluster.KindDaemonSet && !e.knows(cluster.KindNode) {
		return census{}, false
	}
	count := census{desired: workload.Desired()}
	var daemons *daemonNodes
	if workload.Kind == cluster.KindDaemonSet {
		daemons = &daemonNodes{e.daemonTargets(workload), e.nodes.None(), e.nodes.None()}
	}
	minReady := cluster.Seconds(workload.MinReady)
	for _, pod := range group.Pods {
		if pod.Parent == nil {
			continue
		}
		where, node := e.placeOf(workload, pod, daemons)
		available, outdated := e.available(pod.Pod, minReady), !latest.made(pod)
		if !available {
			count.unavailable = append(count.unavailable, unavailablePod{pod, where, e.cause(pod), outdated})
		}
		if pod.Terminating() {
			continue
		}
		if outdated {
			count.outdated++
			if set := workload.StatefulSet; set != nil && !where.outOfRange && where.offset < set.Partition {
				count.held++
			}
		} else if available {
			count.progress = max(count.progress, pod.ReadyChanged.Add(minReady))
		}
		count.add(where, available)
		if daemons != nil && !where.misscheduled {
			daemons.filled.Add(node)
			if available {
				daemons.served.Add(node)
			}
		}
	}
	if daemons != nil {
		e.countByNode(&count, daemons)
	} else if extra := count.present - count.desired; extra > 0 {
		count.surplus, count.present = count.surplus+extra, count.desired
	}
	return count, true
}

func (c *census) add(where place, available bool) {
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

type daemonNodes struct{ desired, filled, served cluster.NodeSet }

// daemonTargets returns the nodes that should run a DaemonSet's pod.
func (e *Evaluation) daemonTargets(set *cluster.Workload) cluster.NodeSet {
	if set.Deleting {
		return e.nodes.None()
	}
	return e.eligible(set.Template).clone()
}

// daemonNode returns the node that a DaemonSet's pod is on or meant for.
func (e *Evaluation) daemonNode(pod *cluster.Member) int32 {
	if pod.Placed() {
		return pod.Node
	}
	return e.nodes.Index(pod.Pin)
}

func (e *Evaluation) placeOf(workload *cluster.Workload, pod *cluster.Member, daemons *daemonNodes) (where place, node int32) {
	switch {
	case daemons != nil:
		node = e.daemonNode(pod)
		if !daemons.desired.Has(node) {
			where.outOfRange, where.misscheduled = workload.Deleting, !workload.Deleting
		}
	case workload.StatefulSet != nil:
		_, number, numbered := ordinal(pod.Name)
		offset, wanted := desiredOffset(workload, number)
		where.offset, where.outOfRange = offset, !numbered || !wanted
	}
	return where, node
}

// countByNode turns a DaemonSet's pod counts into node counts, since a surge puts two pods on a node.
func (e *Evaluation) countByNode(count *census, daemons *daemonNodes) {
	filled := daemons.filled.CountShared(daemons.desired)
	count.desired = daemons.desired.Count()
	count.surplus += count.present - filled
	count.present = filled
	count.available = daemons.served.CountShared(daemons.desired)
	count.serving = count.available
	for index := range daemons.desired.Exclude(daemons.filled).All() {
		node := e.nodes.List[index]
		count.newestEmptyNode = max(count.newestEmptyNode, node.Created)
		if node.Ready {
			count.missingOnReadyNodes++
		}
	}
}

func (c *census) complete() bool {
	return c.available == c.desired && c.outdated == 0 && c.surplus == 0 && c.misscheduled == 0
}

// hold names what keeps the workload from completing, if someone's choice is all that does.
func (c *census) hold(group *cluster.Group) string {
	workload := group.Object
	gated := 0
	for _, pod := range c.unavailable {
		switch {
		case pod.Terminating() || pod.misscheduled:
		case pod.cause == cluster.CauseSchedulingGated:
			gated++
		default:
			return ""
		}
	}
	paused := workload.Deployment != nil && workload.Deployment.Paused
	neverStarted := paused && len(group.Children) == 0
	waitsAtGate := gated > 0 && workload.StatefulSet != nil && workload.StatefulSet.Ordered
	onDelete := workload.Strategy.Type == cluster.OnDelete
	switch {
	case workload.Deleting, c.present < c.desired && !neverStarted && !waitsAtGate:
		return ""
	case paused && (neverStarted || c.outdated > 0 || c.surplus > 0):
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
func (c *census) failureReason(workload *cluster.Workload) string {
	if c.needsPodDeletion(workload) {
		return ReasonNeedsPodDeletion
	}
	var causes Causes
	counted := int32(0)
	for _, pod := range c.unavailable {
		if !pod.misscheduled {
			causes[pod.cause]++
			counted++
		}
	}
	// A dead node touches every DaemonSet and has its own alert. It must not hide their own faults.
	if workload.Kind == cluster.KindDaemonSet && (causes[cluster.CauseNodeNotReady] < counted || c.missingOnReadyNodes > 0) {
		causes[cluster.CauseNodeNotReady] = 0
	}
	return causes.commonest()
}

// needsPodDeletion reports whether the pod at which an ordered StatefulSet halts would come back with another template.
func (c *census) needsPodDeletion(workload *cluster.Workload) bool {
	set := workload.StatefulSet
	if set == nil || !set.Ordered {
		return false
	}
	var first *unavailablePod
	for i := range c.unavailable {
		if pod := &c.unavailable[i]; !pod.outOfRange && (first == nil || pod.offset < first.offset) {
			first = pod
		}
	}
	if first == nil || !first.outdated || first.Terminating() {
		return false
	}
	switch first.cause {
	case cluster.CauseNodeNotReady, cluster.CauseVolumeUnbound, cluster.CauseVolumeStranded, cluster.CauseUnknown:
		return false // a new template would not mend these
	}
	return first.offset >= set.Partition || first.Labels.Get(cluster.LabelRevisionHash) != set.CurrentRevision
}
