package derive

import (
	"cmp"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

func annotatedMaxDisrupted(controller *cluster.Controller) *int {
	if controller == nil || controller.Settings == nil {
		return nil
	}
	return controller.Settings.MaxDisruptedDomains
}

func maxDisrupted(workload *cluster.Workload) *int {
	if limit := annotatedMaxDisrupted(workload.Controller); limit != nil || !workload.Is(cluster.KindStatefulSet) && !keepsClaims(workload) {
		return limit
	}
	return new(1)
}

// keepsClaims reports whether a workload is of a custom kind that stands in for a StatefulSet.
func keepsClaims(workload *cluster.Workload) bool {
	return workload.Is(cluster.KindCustom) && len(workload.Children) == 0 &&
		slices.ContainsFunc(workload.Pods, func(pod *cluster.PodInfo) bool { return pod.Claims != nil && len(pod.Claims.List) > 0 })
}

func neverReady(pod *cluster.PodInfo) bool {
	return !pod.Ready && !pod.HasServed() && !pod.Terminating()
}

// plannedStarts returns the pods that are not Ready yet, but disrupt no domain: a scale-up added them, or a rollout took them as it may.
func plannedStarts(v *View, workload *cluster.Workload) map[*cluster.PodInfo]bool {
	controller := workload.Controller
	if controller == nil || annotatedMaxDisrupted(controller) != nil || !slices.ContainsFunc(workload.Pods, neverReady) {
		return nil
	}
	status := StatusOf(v, workload)
	if !status.Holding.Has(Progressing) {
		return nil
	}
	starts := map[*cluster.PodInfo]bool{}
	for _, pod := range status.Evidence.Pods {
		if neverReady(pod.PodInfo) && !pod.OwnFault() && !pod.Outdated && pod.Replaces.Since == 0 {
			starts[pod.PodInfo] = true
		}
	}
	set := controller.StatefulSet
	rollsOut := set != nil && controller.Strategy.Type == cluster.RollingUpdate && (status.Outdated > 0 || set.CurrentRevision != set.UpdateRevision)
	switch group := GroupOf(v, workload.Group); {
	case rollsOut && len(starts) <= rolloutAllowance(controller, status.Desired) && status.Evidence.Broken == 0 && (group == nil || group.Broken == 0):
		return starts
	case rollsOut || status.Outdated > 0:
		return nil
	}
	return addedByScaleUp(v, workload, starts)
}

// addedByScaleUp leaves out the pods that may be replacements. No object says which is which.
func addedByScaleUp(v *View, workload *cluster.Workload, starts map[*cluster.PodInfo]bool) map[*cluster.PodInfo]bool {
	controller, added := workload.Controller, map[*cluster.PodInfo]bool{}
	changed, lastGone := max(controller.Created, controller.SpecChanged), cluster.Time(0)
	for _, history := range workload.History {
		lastGone = max(lastGone, history.LastGone)
	}
	if lastGone >= changed {
		return nil
	}
	followsChange := func(pod *cluster.PodInfo) bool {
		return changed <= pod.Created.Add(reaction) && pod.Created <= changed.Add(settling)
	}
	set := controller.StatefulSet
	if set == nil {
		for pod := range starts {
			added[pod] = followsChange(pod)
		}
		return added
	}
	highestFirst := slices.SortedFunc(slices.Values(workload.Pods), func(a, b *cluster.PodInfo) int {
		first, _ := OrdinalOf(a.Name)
		second, _ := OrdinalOf(b.Name)
		return cmp.Compare(second, first)
	})
	oldestAbove := v.Now
	for _, pod := range highestFirst {
		mayBeUnseenChange := controller.Generation > 1 && set.CurrentRevision == set.UpdateRevision && !hasOlderClaim(v, pod)
		added[pod] = starts[pod] && pod.Created <= oldestAbove.Add(reaction) && (followsChange(pod) || mayBeUnseenChange)
		oldestAbove = min(oldestAbove, pod.Created)
	}
	return added
}

// hasOlderClaim reports whether one of a StatefulSet pod's own claims has had a pod before it.
func hasOlderClaim(v *View, pod *cluster.PodInfo) bool {
	return slices.ContainsFunc(pod.Workload.Controller.StatefulSet.ClaimTemplates, func(template string) bool {
		claim := v.Claims[cluster.Key{Namespace: pod.Namespace, Name: template + "-" + pod.Name}]
		return claim != nil && claim.Created.Add(settling) < pod.Created
	})
}
