package cluster

// Labels that controllers put on their pods.
const (
	LabelTemplateHash       = "pod-template-hash"
	LabelRevisionHash       = "controller-revision-hash"
	LabelTemplateGeneration = "pod-template-generation"
)

// AnnotationDoNotDisrupt on a pod keeps Karpenter from evicting it.
const AnnotationDoNotDisrupt = "karpenter.sh/do-not-disrupt"

// Phase is a pod's phase, with Succeeded and Failed as one.
type Phase uint8

// The phases.
const (
	PhasePending Phase = iota
	PhaseRunning
	PhaseFinished
)

// Pod is a pod's record. It is comparable, so that an update that changes nothing
// is dropped. A finished pod has only its owner, node, times and status.
type Pod struct {
	Key
	PodSpec
	// PodStatus is never nil. Most pods share PlainStatus.
	*PodStatus
	Owner    *Owner
	NodeName string
	Resize   *Resize

	Created      Time
	Started      Time
	Deleted      Time // deletionTimestamp: the end of the grace period
	Finished     Time
	ReadyChanged Time
	// KeptUntil is when its annotation lets Karpenter evict it.
	KeptUntil Time

	Phase  Phase
	Ready  bool
	Static bool
}

// Terminating reports whether the pod's deletion was requested.
func (p *Pod) Terminating() bool { return p.Deleted != 0 }

// stuckAfter is how long a pod may outlive its grace period.
const stuckAfter Seconds = 60 * 60

// StuckTerminating reports whether the pod should have gone long ago.
func (p *Pod) StuckTerminating(now Time) bool {
	return p.Terminating() && now >= p.Deleted.Add(stuckAfter)
}

// Placed reports whether the pod is bound to a node.
func (p *Pod) Placed() bool { return p.NodeName != "" }

// HasServed reports whether a pod that is not Ready has been so before. One that never
// was keeps the transition time of the kubelet's first report, which is also its start time.
func (p *Pod) HasServed() bool {
	return p.Phase == PhaseRunning && p.ReadyChanged > max(p.Started, p.Created).Add(1)
}

// Available reports whether the pod has been Ready for minReady, and is neither terminating nor crash-looping.
func (p *Pod) Available(now Time, minReady Seconds) bool {
	return p.Ready && !p.Terminating() && p.CrashLooping(now) == nil && (minReady == 0 || p.ReadyChanged.Add(minReady) <= now)
}

// UnavailableSince returns when the pod itself ceased to be available, or its creation if it never was.
func (p *Pod) UnavailableSince(now Time) Time {
	switch {
	case p.Terminating():
		return p.Deleted
	case p.CrashLooping(now) != nil:
		return max(p.Started, p.Created)
	case !p.Ready && !p.HasServed():
		return p.Created
	}
	return max(p.Created, p.ReadyChanged)
}

// FaultBegan returns when an unavailable pod ceased to serve, or 0 if it does not show that.
func (p *Pod) FaultBegan(now Time) Time {
	switch {
	case !p.Ready && !p.HasServed():
		return p.Created
	case p.CrashLooping(now) != nil: // only the last of its crashes is on record
		return 0
	case !p.Ready:
		return p.ReadyChanged
	case p.Deleted > now:
		return 0
	}
	return p.UnavailableSince(now)
}
