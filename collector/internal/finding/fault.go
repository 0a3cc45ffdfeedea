package finding

import (
	"cmp"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// faultKind says which part of the evidence keeps a workload short of pods.
type faultKind uint8

const (
	faultUnknown faultKind = iota
	faultNotObserved
	faultLacksVolume
	faultHalted
	faultNameTaken
	faultRefused
	faultNotCreated
	faultOfPod
)

// fault is what keeps a workload short of pods now.
type fault struct {
	kind     faultKind
	workload *cluster.Workload
	evidence *derive.Evidence
	// pod is the example, for faultHalted and faultOfPod.
	pod *derive.UnavailablePod
	// replacement is set if the example died with its node, and this pod finds no node because of that death.
	replacement *derive.UnavailablePod
}

func faultOf(v *derive.View, workload *cluster.Workload, status *derive.Status) fault {
	evidence := status.Evidence
	found := fault{workload: workload, evidence: evidence}
	example := examplePod(v, workload, evidence)
	switch {
	case status.Detail(derive.Failed).Reason == derive.ReasonNotObserved:
		found.kind = faultNotObserved
	case evidence.Lacking != nil:
		found.kind = faultLacksVolume
	case evidence.HaltedAt != nil:
		found.kind, found.pod = faultHalted, evidence.HaltedAt
	case example != nil && example.Cause == cluster.CauseUnknown:
	case evidence.NameTaken != nil && (example == nil || !tells(example)):
		found.kind = faultNameTaken
	case evidence.Refused != nil && (example == nil || example.Cause >= cluster.CauseRejected || isHistory(workload, example)):
		found.kind = faultRefused
	case example == nil,
		evidence.CreateFailure != nil && (!tells(example) || isHistory(workload, example)),
		example.Cause == cluster.CauseTerminating && evidence.Missing > 0 && v.Now <= example.Deleted:
		found.kind = faultNotCreated
	default:
		found.kind, found.pod = faultOfPod, example
		if lost, unplaced := oneDeath(v, workload, evidence, example); lost != nil {
			found.pod, found.replacement = lost, unplaced
		}
	}
	return found
}

// podInTheWay returns the pod whose failure to go is the fault, or nil.
func (f *fault) podInTheWay() *cluster.Pod {
	switch {
	case f.kind == faultNameTaken:
		return f.evidence.NameTaken
	case f.kind == faultOfPod && f.pod.Cause == cluster.CauseTerminating:
		return f.pod.Pod
	}
	return nil
}

// telling is false for the causes that every ordinary start or rollout has too.
func telling(cause cluster.Cause) bool {
	return cause != cluster.CauseStarting && cause != cluster.CauseTerminating && cause != cluster.CauseSchedulingGated
}

func tells(pod *derive.UnavailablePod) bool {
	return telling(pod.Cause) || pod.NoSandbox || pod.Evident
}

func replacesLostPods(workload *cluster.Workload) bool {
	return !workload.Is(cluster.KindDaemonSet) && !workload.Is(cluster.KindStatefulSet) && workload.Name != ""
}

// isHistory reports whether a pod died with its node, and its controller has given it up.
func isHistory(workload *cluster.Workload, pod *derive.UnavailablePod) bool {
	awaited := pod.Job() != nil && pod.Job().AwaitsTermination
	return pod.Cause == cluster.CauseNodeNotReady && pod.Terminating() && replacesLostPods(workload) && !awaited
}

// ordinaryStart is how long a replacement may take to get Ready before that is a fault, and not the tail of its predecessor's.
const ordinaryStart cluster.Seconds = 5 * 60

// isComingUp reports whether nothing shows that a pod will not get Ready.
func isComingUp(v *derive.View, pod *derive.UnavailablePod) bool {
	switch {
	case pod.NoSandbox, pod.Evident, pod.Cause != cluster.CauseStarting && (pod.Cause != cluster.CauseNotReady || pod.HasServed()):
		return false
	case pod.Cause == cluster.CauseStarting && v.PodEvent(pod.Pod, cluster.EventMount) != nil:
		return false
	}
	return pod.Ready || v.Now < pod.Created.Add(ordinaryStart)
}

// examplePod returns the oldest pod with the commonest cause. The oldest is the one that stays while others come and go.
func examplePod(v *derive.View, workload *cluster.Workload, evidence *derive.Evidence) (example *derive.UnavailablePod) {
	var counts derive.Causes
	hasHistory := false
	for i := range evidence.Pods {
		if pod := &evidence.Pods[i]; isHistory(workload, pod) {
			hasHistory = true
		} else if tells(pod) {
			counts[pod.Cause]++
		}
	}
	const leaving, ordinary, history, minor = -4, -3, -2, -1
	weight := func(pod *derive.UnavailablePod) int32 {
		switch {
		case isHistory(workload, pod):
			return history
		case pod.Cause == cluster.CauseTerminating:
			return leaving
		case hasHistory && isComingUp(v, pod), !tells(pod) && (!hasHistory || pod.Cause != cluster.CauseStarting):
			return ordinary
		case !tells(pod), pod.Cause == cluster.CauseNodeNotReady && workload.Is(cluster.KindDaemonSet): // a dead node must not hide its own faults
			return minor
		}
		return counts[pod.Cause]
	}
	var heaviest int32
	for i := range evidence.Pods {
		pod := &evidence.Pods[i]
		if next := weight(pod); example == nil || cmp.Or(cmp.Compare(heaviest, next), cmp.Compare(pod.Cause, example.Cause), cluster.CompareAge(pod.PodInfo, example.PodInfo)) < 0 {
			example, heaviest = pod, next
		}
	}
	return example
}

func oldestPod(pods []derive.UnavailablePod, accept func(*derive.UnavailablePod) bool) (oldest *derive.UnavailablePod) {
	for i := range pods {
		if accept(&pods[i]) && (oldest == nil || cluster.CompareAge(pods[i].PodInfo, oldest.PodInfo) < 0) {
			oldest = &pods[i]
		}
	}
	return oldest
}

// oneDeath returns the two halves of a node's death: a pod that was lost, and its replacement, which could have gone nowhere else.
func oneDeath(v *derive.View, workload *cluster.Workload, evidence *derive.Evidence, example *derive.UnavailablePod) (lost, unplaced *derive.UnavailablePod) {
	if !replacesLostPods(workload) || example.Cause != cluster.CauseNodeNotReady && !example.Cause.Unplaced() {
		return nil, nil
	}
	unplaced = oldestPod(evidence.Pods, func(pod *derive.UnavailablePod) bool { return pod.Cause.Unplaced() })
	if unplaced == nil || unplaced.Cause == cluster.CauseVolumeUnbound {
		return nil, nil
	}
	// A pod of another revision may ask for what the dead node never had.
	lost = oldestPod(evidence.Pods, func(pod *derive.UnavailablePod) bool {
		return pod.Cause == cluster.CauseNodeNotReady && (pod.Parent == unplaced.Parent || pod.Resources == unplaced.Resources && pod.Placement == unplaced.Placement)
	})
	if lost == nil || !slices.ContainsFunc(v.Placement.EligibilityObstacles(unplaced.PodInfo), func(obstacle placement.Obstacle) bool {
		return obstacle.Reason == placement.Reason(placement.NodeDown{}) && obstacle.Nodes.Has(lost.Node)
	}) {
		return nil, nil
	}
	return lost, unplaced
}

// change returns what the newest revision changed, if the fault may be that revision's own.
func (f *fault) change(v *derive.View) *derive.Change {
	switch {
	case f.kind == faultRefused, f.kind == faultNotCreated && f.evidence.CreateFailure != nil:
		return derive.ChangeBehind(v, f.workload, nil)
	case f.kind != faultOfPod || f.pod.Outdated || !mayNeedNewTemplate(f.pod.Cause) && (f.pod.Cause != cluster.CauseStarting || !f.pod.Placed()):
		return nil
	}
	change := derive.ChangeBehind(v, f.workload, f.pod.PodInfo)
	if change != nil && f.pod.Cause.Unplaced() && !change.MovesPods() {
		return nil
	}
	return change
}
