package derive

import (
	"strconv"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// latestTemplate tells which of a workload's pods are up to date.
type latestTemplate struct {
	workload   *cluster.Workload
	replicaSet *cluster.Workload
	hash       string
	generation string
}

// latestTemplate returns false if the revisions that it needs are unknown.
func (e *Evaluation) latestTemplate(group *cluster.Group) (latestTemplate, bool) {
	latest := latestTemplate{workload: group.Object}
	switch group.Object.Kind {
	case cluster.KindDeployment:
		latest.replicaSet = currentReplicaSet(group)
	case cluster.KindStatefulSet:
		latest.hash = group.Object.StatefulSet.UpdateRevision
	case cluster.KindDaemonSet:
		latest.generation = strconv.FormatInt(group.Object.Revision, 10)
		if group.Revision != nil && group.Object.Revision != cluster.UnappliedRevision {
			latest.hash = group.Revision.Hash
		}
		// After a rollback, only the revisions show that a pod of an earlier generation is current.
		if !e.knows(cluster.KindControllerRevision) && !group.Object.Proposed {
			for _, pod := range group.Pods {
				if pod.Parent != nil && !pod.Terminating() && !latest.made(pod) {
					return latest, false
				}
			}
		}
	}
	return latest, true
}

// made reports whether the pod is of the latest template.
func (l *latestTemplate) made(pod *cluster.Member) bool {
	switch l.workload.Kind {
	case cluster.KindDeployment:
		return pod.Parent != nil && pod.Parent == l.replicaSet
	case cluster.KindStatefulSet:
		return l.hash == "" || pod.Labels.Get(cluster.LabelRevisionHash) == l.hash
	case cluster.KindDaemonSet:
		return pod.Labels.Get(cluster.LabelTemplateGeneration) == l.generation ||
			l.hash != "" && pod.Labels.Get(cluster.LabelRevisionHash) == l.hash
	}
	return true // these controllers never replace a pod for its template
}

// currentReplicaSet finds the ReplicaSet with the Deployment's template. A
// paused Deployment, or one under Recreate, may not have it yet.
func currentReplicaSet(group *cluster.Group) *cluster.Workload {
	var matching, newest *cluster.Workload
	later := func(a, b *cluster.Workload) bool {
		return b == nil || a.Revision > b.Revision || a.Revision == b.Revision && a.Name > b.Name
	}
	for _, set := range group.Children {
		if set.TemplateDigest == group.Object.TemplateDigest && later(set, matching) {
			matching = set
		}
		if later(set, newest) {
			newest = set
		}
	}
	// The controller finds templates equal that are spelled differently, such as 1Gi and 1073741824.
	if matching == nil && group.Object.Observed && group.Object.Deployment.HasUpdatedPods {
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
func desiredOffset(set *cluster.Workload, number int) (int, bool) {
	offset := number - set.StatefulSet.FirstOrdinal
	return offset, offset >= 0 && offset < set.Desired()
}
