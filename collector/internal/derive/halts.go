package derive

import (
	"slices"
	"strconv"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// UsedUp is a rollout that takes no more pods, because those on dead nodes count against it.
type UsedUp struct {
	// Setting is maxUnavailable or maxSurge. It is empty for a StatefulSet that has neither.
	Setting         string
	Allowed, Needed int
}

// rolloutAllowance returns how many pods the rolling update of a StatefulSet or a DaemonSet takes at once.
func rolloutAllowance(controller *cluster.Controller, desired int) int {
	if controller.Kind == cluster.KindDaemonSet {
		return max(1, controller.Strategy.MaxUnavailable.Ceil(desired), controller.Strategy.MaxSurge.Ceil(desired))
	}
	return max(1, controller.Strategy.MaxUnavailable.Floor(desired))
}

// usedUp returns nil if a new pod has a fault that may be its template's, which a larger allowance would spread.
func usedUp(v *View, controller *cluster.Controller, count *podCounts) *UsedUp {
	set := controller.StatefulSet
	if controller.Strategy.Type != cluster.RollingUpdate || set == nil && controller.Kind != cluster.KindDaemonSet {
		return nil
	}
	deadNodes, toTake := map[int32]bool{}, count.outdated-count.held
	for _, pod := range count.unavailable {
		if pod.Outdated && !pod.Terminating() {
			toTake--
		}
		switch node := daemonNode(v, pod.PodInfo); {
		case node != cluster.NoNode && !v.Nodes.Ready.Has(node):
			deadNodes[node] = true
		case !pod.Outdated:
			return nil
		}
	}
	found := &UsedUp{Setting: "maxUnavailable", Allowed: rolloutAllowance(controller, count.desired), Needed: len(deadNodes) + 1}
	switch {
	case set != nil && (set.Ordered || controller.Strategy.MaxUnavailable.Value == 0):
		found.Setting, found.Allowed = "", 1
	case set != nil:
		found.Needed = max(found.Needed, count.desired-count.available+1)
	case controller.Strategy.MaxSurge.Value > 0:
		found.Setting = "maxSurge"
	}
	if toTake <= 0 || len(deadNodes) == 0 || found.Needed <= found.Allowed {
		return nil
	}
	return found
}

// heldBack names the first few pods that an ordered StatefulSet does not create while an earlier one is unavailable.
func heldBack(workload *cluster.Workload, count *podCounts) (names []string) {
	const few = 4
	controller := workload.Controller
	first := count.firstUnavailable(controller)
	if first == nil || count.present >= count.desired {
		return nil
	}
	exists := make(map[string]bool, len(workload.Pods))
	for _, pod := range workload.Pods {
		exists[pod.Name] = true
	}
	for offset := first.offset + 1; offset < count.desired && len(names) < few; offset++ {
		if name := controller.Name + "-" + strconv.Itoa(controller.StatefulSet.FirstOrdinal+offset); !exists[name] {
			names = append(names, name)
		}
	}
	return names
}

// firstUnavailable returns the pod for which an ordered StatefulSet waits, or nil.
func (c *podCounts) firstUnavailable(controller *cluster.Controller) (first *UnavailablePod) {
	if controller.StatefulSet == nil || !controller.StatefulSet.Ordered {
		return nil
	}
	for i := range c.unavailable {
		if pod := &c.unavailable[i]; !pod.outOfRange && (first == nil || pod.offset < first.offset) {
			first = pod
		}
	}
	return first
}

// haltedAt returns the pod at which an ordered StatefulSet halts, if it would come back with another template.
func (c *podCounts) haltedAt(controller *cluster.Controller) *UnavailablePod {
	first := c.firstUnavailable(controller)
	if first == nil || !first.Outdated || first.Terminating() {
		return nil
	}
	switch first.Cause {
	case cluster.CauseNodeNotReady, cluster.CauseVolumeUnbound, cluster.CauseVolumeStranded, cluster.CauseUnknown:
		return nil // a new template would not mend these
	}
	if set := controller.StatefulSet; first.offset < set.Partition && first.Labels.Get(cluster.LabelRevisionHash) == set.CurrentRevision {
		return nil
	}
	return first
}

// LackingVolume is a StatefulSet's pod from before one of its claim templates. The controller tries to add the volume in place, and gets no further.
type LackingVolume struct {
	Pod      *cluster.PodInfo
	Template string
	offset   int
}

// lackedTemplate returns the first claim template for which a pod has no volume, or "".
func lackedTemplate(set *cluster.StatefulSet, pod *cluster.PodInfo) string {
	for _, template := range set.ClaimTemplates {
		if !mountsTemplate(pod, template) {
			return template
		}
	}
	return ""
}

func mountsTemplate(pod *cluster.PodInfo, template string) bool {
	return pod.Claims != nil && slices.ContainsFunc(pod.Claims.List, func(claim string) bool {
		return len(claim) == len(template)+1+len(pod.Name) && strings.HasPrefix(claim, template) && strings.HasSuffix(claim, pod.Name)
	})
}
