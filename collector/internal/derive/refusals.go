package derive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// longestBackOff is the longest that a controller waits before it replaces a failed pod.
const longestBackOff cluster.Seconds = 17 * 60

// blameRefusals gives the cause Rejected to the places that the kubelet's refusals keep empty or starting.
func blameRefusals(workload *cluster.Workload, count *podCounts) {
	if count.available >= count.desired && count.outdated == 0 || len(workload.History) == 0 {
		return
	}
	refusals := refusalsSinceReady(workload)
	if len(refusals) == 0 {
		return
	}
	// A failed pod can linger for weeks, and must not be blamed for a later restart.
	latest := refusals[len(refusals)-1].Finished.Add(longestBackOff)
	places := map[string]bool{}
	for _, pod := range refusals {
		if workload.Is(cluster.KindDaemonSet) {
			places[pod.NodeName] = true
		} else {
			places[pod.Name] = true
		}
	}
	left := len(places)
	for i := range count.unavailable {
		pod := &count.unavailable[i]
		samePlace := !workload.Is(cluster.KindDaemonSet) || places[max(pod.NodeName, pod.Pin)]
		if left > 0 && pod.Cause == cluster.CauseStarting && pod.Phase == cluster.PhasePending && pod.Created <= latest && samePlace {
			pod.Cause, left = cluster.CauseRejected, left-1
		}
	}
	recent := lastActivity(workload, count) <= latest
	if recent {
		count.refusedMissing = min(left, count.desired-count.present)
	}
	// A rollout whose surge pods are refused lacks no pod, but gets nowhere.
	surgeRefused := recent && count.outdated > 0 && len(count.unavailable) == 0 && workload.Is(cluster.KindDeployment)
	if left < len(places) || count.refusedMissing > 0 || surgeRefused {
		count.refusals = refusals
	}
}

// refusalsSinceReady returns the refused pods, oldest first, that no pod has become Ready after.
func refusalsSinceReady(workload *cluster.Workload) []*cluster.Pod {
	var lastReady cluster.Time
	for _, pod := range workload.Pods {
		if pod.Parent != nil && (pod.Ready || pod.HasServed()) {
			lastReady = max(lastReady, pod.ReadyChanged)
		}
	}
	var refusals []*cluster.Pod
	for parent, history := range workload.History {
		for _, pod := range history.Failed {
			if pod.Reported == cluster.CauseRejected && pod.Finished >= lastReady && !parent.Retired() {
				refusals = append(refusals, pod)
			}
		}
	}
	slices.SortFunc(refusals, func(a, b *cluster.Pod) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), strings.Compare(a.Name, b.Name))
	})
	return refusals
}
