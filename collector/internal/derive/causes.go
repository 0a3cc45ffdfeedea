package derive

import (
	"cmp"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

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
	if best == cluster.CauseStarting && c[cluster.CauseRejected] > 0 {
		best = cluster.CauseRejected
	}
	if best == cluster.CauseNone {
		return ReasonPodsNotCreated
	}
	return best.String()
}

// UnavailablePod is a pod that is not available, and why.
type UnavailablePod struct {
	*cluster.PodInfo
	Cause    cluster.Cause
	Outdated bool
	// NoSandbox is set for a pod that is Starting, and has been refused a sandbox for too long.
	NoSandbox bool
	// Evident is set for a pod that is Starting or NotReady, if the objects show more than an ordinary start.
	Evident bool
	// obstacles is nil until Obstacles is asked.
	obstacles []placement.Obstacle
	place
}

func judgePod(v *View, pod *cluster.PodInfo) UnavailablePod {
	judged := UnavailablePod{PodInfo: pod, Cause: CauseOf(v, pod)}
	if judged.Cause == cluster.CauseStarting && pod.Placed() && pod.Phase == cluster.PhasePending && !pod.HasSandbox {
		event := v.PodEvent(pod.Pod, cluster.EventSandbox)
		judged.NoSandbox = event != nil && v.Now >= max(event.First, pod.Created).Add(sandboxPatience)
	}
	judged.Evident = (judged.Cause == cluster.CauseStarting || judged.Cause == cluster.CauseNotReady) && isEvident(v, pod)
	return judged
}

func isEvident(v *View, pod *cluster.PodInfo) bool {
	lasting := func(event *cluster.Event) bool {
		return event != nil && (event.Message.Shows(cluster.SignLasting) || event.Message.Shows(cluster.SignTooLittleMemory))
	}
	if !pod.Placed() {
		return overlooked(v, pod) || lasting(v.PodEvent(pod.Pod, cluster.EventDevices))
	}
	event, _ := StartEvent(v, pod.Pod)
	return lasting(event) || showsProbeFault(v, pod)
}

// StartEvent returns the Event that explains why a pod has not started. The kubelet makes the sandbox only once the volumes are mounted.
func StartEvent(v *View, pod *cluster.Pod) (*cluster.Event, cluster.EventTopic) {
	if pod.HasSandbox || pod.Phase != cluster.PhasePending {
		return nil, ""
	}
	topic := cluster.EventAttach
	event := v.PodEvent(pod, topic)
	if event == nil {
		event, topic = v.PodEvent(pod, cluster.EventMount), cluster.EventMount
	}
	if sandbox := v.PodEvent(pod, cluster.EventSandbox); sandbox != nil && (event == nil || sandbox.Last > event.Last) {
		return sandbox, cluster.EventSandbox
	}
	return event, topic
}

const sandboxPatience cluster.Seconds = 2 * 60

// OwnFault reports whether waiting will not mend the pod.
func (p *UnavailablePod) OwnFault() bool { return p.Cause.OwnFault() || p.NoSandbox }

// CauseOf says why a pod is not available.
func CauseOf(v *View, pod *cluster.PodInfo) cluster.Cause {
	switch {
	case !pod.Placed():
		return unplacedCause(v, pod)
	case v.Watched && !v.knows(cluster.KindNode):
		return cluster.CauseUnknown
	case onDeadNode(v, pod) && !onBootingNode(v, pod):
		return cluster.CauseNodeNotReady
	case pod.Terminating():
		return cluster.CauseTerminating
	case pod.Reported != cluster.CauseNone:
		return pod.Reported
	case pod.CrashLooping(v.Now) != nil:
		return cluster.CauseCrashLoop
	case pod.Phase == cluster.PhaseRunning && !pod.Ready:
		return cluster.CauseNotReady
	}
	return cluster.CauseStarting
}

func onDeadNode(v *View, pod *cluster.PodInfo) bool {
	return pod.Placed() && !v.Nodes.Ready.Has(pod.Node) && (pod.Node != cluster.NoNode || knowsEveryNode(v))
}

// bootTime is how long a new node may take to turn Ready. Its daemons are placed on it before that.
const bootTime cluster.Seconds = 5 * 60

func onBootingNode(v *View, pod *cluster.PodInfo) bool {
	starts := pod.Phase == cluster.PhasePending || pod.Owner.Is(cluster.KindDaemonSet) && !pod.HasServed()
	return starts && pod.Node != cluster.NoNode && v.Now < v.Nodes.List[pod.Node].Created.Add(bootTime)
}

// knowsEveryNode is false if a dump lacks the node of some pod. Nothing is known of such a node, not even that it is gone.
func knowsEveryNode(v *View) bool {
	return v.knows(cluster.KindNode) && (!v.Options.FromDump || !v.HasUnlistedNodes)
}

// unplacedCause works out what the scheduler's message cannot name, and takes its word for the rest.
func unplacedCause(v *View, pod *cluster.PodInfo) cluster.Cause {
	switch {
	case pod.Terminating():
		return cluster.CauseTerminating
	case pod.Reported == cluster.CauseSchedulingGated:
		return cluster.CauseSchedulingGated
	case !knowsEveryNode(v), v.Options.FromDump && pod.Pin != "" && pod.Owner.Is(cluster.KindDaemonSet) && v.Nodes.Index(pod.Pin) == cluster.NoNode:
		return causeInMessage(v, pod)
	case v.Placement.Eligible(&pod.PodSpec).Empty():
		return cluster.CauseNoEligibleNode
	case v.Placement.PortsCloseAll(pod):
		return cluster.CausePortConflict
	}
	cause, _ := v.Placement.ClaimCause(pod)
	if cause == cluster.CauseUnknown {
		return causeInMessage(v, pod)
	}
	return cmp.Or(cause, pod.Reported, cluster.CauseStarting)
}

// causeInMessage is for a dump that lacks the objects from which a cause would be worked out. A watching exporter waits for them.
func causeInMessage(v *View, pod *cluster.PodInfo) cluster.Cause {
	switch {
	case v.Watched:
		return cluster.CauseUnknown
	case pod.Message != nil:
		return cmp.Or(pod.Message.Cause, pod.Reported)
	}
	return cmp.Or(pod.Reported, cluster.CauseStarting)
}

// Obstacles returns the evidence for an unplaced pod's cause. It is empty if the rules here do not bear the scheduler out.
func (p *UnavailablePod) Obstacles(v *View) []placement.Obstacle {
	if p.obstacles == nil {
		p.obstacles = obstaclesFor(v, p.PodInfo, p.Cause)
	}
	return p.obstacles
}

func obstaclesFor(v *View, pod *cluster.PodInfo, cause cluster.Cause) []placement.Obstacle {
	if !knowsEveryNode(v) {
		return nil
	}
	if found, claim := v.Placement.ClaimCause(pod); found == cause {
		return []placement.Obstacle{{Reason: placement.ClaimUnusable{Claim: claim}}}
	}
	verdict := v.Placement.Filter(pod)
	for i, rejection := range slices.Backward(verdict.Rejections) {
		if rejection.Cause() == cause && (i == 0 || cause != cluster.CauseNoEligibleNode || !v.Placement.LeftByAccident(pod, rejection.Nodes)) {
			return v.Placement.Obstacles(pod, rejection)
		}
	}
	return nil
}
