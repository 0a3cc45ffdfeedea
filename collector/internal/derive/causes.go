package derive

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// crashMemory is how long after a short run a restarting container counts as
// crash-looping. It is the kubelet's longest back-off.
const crashMemory cluster.Seconds = 5 * 60

// Causes counts unavailable pods by cause.
type Causes [cluster.CauseCount]int32

// commonest names the most frequent cause. It is "" if any cause is unknown,
// and PodsNotCreated if there is none.
func (c *Causes) commonest() string {
	if c[cluster.CauseUnknown] > 0 {
		return ""
	}
	best := cluster.CauseNone
	for cause := range cluster.CauseUnknown {
		if c[cause] > c[best] {
			best = cause
		}
	}
	if best == cluster.CauseNone {
		return ReasonPodsNotCreated
	}
	return best.String()
}

func (e *Evaluation) crashLooping(pod *cluster.Pod) bool {
	return pod.BackingOff || pod.LastCrash != 0 && e.now < pod.LastCrash.Add(crashMemory)
}

func (e *Evaluation) available(pod *cluster.Pod, minReady cluster.Seconds) bool {
	return pod.Ready && !pod.Terminating() && !e.crashLooping(pod) &&
		(minReady == 0 || pod.ReadyChanged.Add(minReady) <= e.now)
}

// cause says why a pod is not available.
func (e *Evaluation) cause(pod *cluster.Member) cluster.Cause {
	if !pod.Placed() {
		return e.unplacedCause(pod)
	}
	switch {
	case !e.knows(cluster.KindNode):
		return cluster.CauseUnknown
	case pod.Node == cluster.NoNode || !e.nodes.List[pod.Node].Ready:
		return cluster.CauseNodeNotReady
	case pod.Terminating():
		return cluster.CauseTerminating
	case pod.Complaint != cluster.CauseNone:
		return pod.Complaint
	case e.crashLooping(pod.Pod):
		return cluster.CauseCrashLoop
	case pod.Phase == cluster.PhaseRunning && !pod.Ready:
		return cluster.CauseNotReady
	}
	return cluster.CauseStarting
}

func (e *Evaluation) unplacedCause(pod *cluster.Member) cluster.Cause {
	if cause := e.placementCause(pod); cause != cluster.CauseNone {
		return cause
	}
	if cause := e.volumeCause(pod.Pod); cause != cluster.CauseNone {
		return cause
	}
	if pod.Complaint != cluster.CauseNone {
		return pod.Complaint
	}
	return cluster.CauseStarting
}

// placementCause checks an unplaced pod for the causes that come before its volumes.
func (e *Evaluation) placementCause(pod *cluster.Member) cluster.Cause {
	switch {
	case pod.Terminating():
		return cluster.CauseTerminating
	case pod.Complaint == cluster.CauseSchedulingGated:
		return cluster.CauseSchedulingGated
	case !e.knows(cluster.KindNode):
		return cluster.CauseUnknown
	}
	eligible := e.eligible(&pod.Shape)
	switch {
	case eligible.empty():
		return cluster.CauseNoEligibleNode
	case len(pod.Placement.Ports) > 0 && eligible.within(e.closedTo(pod)):
		return cluster.CausePortConflict
	}
	return cluster.CauseNone
}
