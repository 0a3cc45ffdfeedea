package derive

import (
	"slices"
	"strconv"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// latestTemplate tells which of a workload's pods are up to date.
type latestTemplate struct {
	controller *cluster.Controller
	replicaSet *cluster.Controller
	hash       string
	generation string
}

// latestTemplateOf returns false if the revisions that it needs are unknown.
func latestTemplateOf(v *View, workload *cluster.Workload) (latestTemplate, bool) {
	latest := latestTemplate{controller: workload.Controller}
	switch workload.Controller.Kind {
	case cluster.KindDeployment:
		latest.replicaSet = currentReplicaSet(workload)
	case cluster.KindStatefulSet:
		latest.hash = workload.Controller.StatefulSet.UpdateRevision
	case cluster.KindDaemonSet:
		latest.generation = strconv.FormatInt(workload.Controller.Revision, 10)
		if workload.Revision != nil && workload.Controller.Revision != cluster.UnappliedRevision {
			latest.hash = workload.Revision.Hash
		}
		// After a rollback, only the revisions show that a pod of an earlier generation is current.
		if !v.knows(cluster.KindControllerRevision) && workload.Controller.Revision != cluster.UnappliedRevision {
			for _, pod := range workload.Pods {
				if pod.Parent != nil && !pod.Terminating() && !latest.isCurrent(pod) {
					return latest, false
				}
			}
		}
	}
	return latest, true
}

// PodsByRevision sorts a workload's pods into those of its latest template, the outdated ones, and the rest, which are terminating
// or belong to an earlier object of its name. The slices must not be changed. If sure is false, some outdated pods may be current.
func PodsByRevision(v *View, workload *cluster.Workload) (current, outdated, rest []*cluster.PodInfo, sure bool) {
	latest, sure := latestTemplateOf(v, workload)
	lasts := func(pod *cluster.PodInfo) bool { return pod.Parent != nil && !pod.Terminating() }
	if !slices.ContainsFunc(workload.Pods, func(pod *cluster.PodInfo) bool { return !lasts(pod) || !latest.isCurrent(pod) }) {
		return workload.Pods, nil, nil, sure
	}
	for _, pod := range workload.Pods {
		switch {
		case !lasts(pod):
			rest = append(rest, pod)
		case latest.isCurrent(pod):
			current = append(current, pod)
		default:
			outdated = append(outdated, pod)
		}
	}
	return current, outdated, rest, sure
}

// isCurrent reports whether the pod is of the latest template.
func (l *latestTemplate) isCurrent(pod *cluster.PodInfo) bool {
	switch l.controller.Kind {
	case cluster.KindDeployment:
		return pod.Parent != nil && pod.Parent == l.replicaSet
	case cluster.KindStatefulSet:
		return (l.hash == "" || pod.Labels.Get(cluster.LabelRevisionHash) == l.hash) && lackedTemplate(l.controller.StatefulSet, pod) == ""
	case cluster.KindDaemonSet:
		return pod.Labels.Get(cluster.LabelTemplateGeneration) == l.generation ||
			l.hash != "" && pod.Labels.Get(cluster.LabelRevisionHash) == l.hash
	}
	return true // these controllers never replace a pod for its template
}

// currentReplicaSet finds the ReplicaSet with the Deployment's template. A
// paused Deployment, or one under Recreate, may not have it yet.
func currentReplicaSet(workload *cluster.Workload) *cluster.Controller {
	var matching, newest *cluster.Controller
	later := func(a, b *cluster.Controller) bool {
		return b == nil || a.Revision > b.Revision || a.Revision == b.Revision && a.Name > b.Name
	}
	for _, set := range workload.Children {
		if set.TemplateDigest == workload.Controller.TemplateDigest && later(set, matching) {
			matching = set
		}
		if later(set, newest) {
			newest = set
		}
	}
	// The controller finds templates equal that are spelled differently, such as 1Gi and 1073741824.
	if matching == nil && workload.Controller.Observed && workload.Controller.Deployment.HasUpdatedPods {
		return newest
	}
	return matching
}

// ordinal reads the number that ends a StatefulSet's pod or claim name, and returns what precedes it.
func ordinal(name string) (prefix string, number int, found bool) {
	dash := strings.LastIndexByte(name, '-')
	digits := name[dash+1:]
	number, err := strconv.Atoi(digits)
	if dash < 0 || err != nil || digits[0] == '+' || digits[0] == '0' && len(digits) > 1 {
		return "", 0, false
	}
	return name[:dash], number, true
}

// desiredOffset returns an ordinal's distance from the first one, and whether the StatefulSet wants it.
func desiredOffset(set *cluster.Controller, number int) (int, bool) {
	offset := number - set.StatefulSet.FirstOrdinal
	return offset, offset >= 0 && offset < set.Desired()
}

// OrdinalOf returns the number that ends the name of a StatefulSet's pod.
func OrdinalOf(name string) (int, bool) {
	_, number, found := ordinal(name)
	return number, found
}
