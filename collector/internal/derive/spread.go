package derive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Skew is a workload's skew over one key. Without a constraint, WhenUnsatisfiable is empty.
type Skew struct {
	Key, WhenUnsatisfiable string
	Skew, MaxSkew          int
	// Pod has the Constraint. Both are nil without one.
	Pod        *cluster.PodInfo
	Constraint *cluster.Spread
	// SelectsNoPod is set if the constraint counts nothing. Skew is then that of the workload's own pods.
	SelectsNoPod bool
}

// constraintSkews returns the skew for each spread constraint on the pods.
func constraintSkews(v *View, workload *cluster.Workload, pods []*cluster.PodInfo) []Skew {
	if len(pods) > 0 && !slices.ContainsFunc(pods, func(pod *cluster.PodInfo) bool { return pod.PodSpec != pods[0].PodSpec }) {
		pods = pods[:1] // any of them gives the same answer
	}
	var skews []Skew
	for _, held := range newestConstraints(workload, pods) {
		constraint := held.constraint
		worst, void := v.Placement.Skew(held.pod, constraint, *held.pod.Labels), v.Placement.SelectsNoPod(held.pod, constraint)
		if void {
			worst = v.Placement.SkewOf(workload.Pods, held.pod, constraint)
		} else if len(constraint.MatchLabelKeys) > 0 {
			last := held.pod.Labels
			for _, pod := range pods {
				if pod.Labels != last {
					worst, last = max(worst, v.Placement.Skew(held.pod, constraint, *pod.Labels)), pod.Labels
				}
			}
		}
		skews = append(skews, Skew{constraint.Key, constraint.WhenUnsatisfiable, worst, constraint.MaxSkew, held.pod, constraint, void})
	}
	slices.SortFunc(skews, func(a, b Skew) int {
		return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.WhenUnsatisfiable, b.WhenUnsatisfiable))
	})
	return skews
}

type heldConstraint struct {
	constraint *cluster.Spread
	pod        *cluster.PodInfo
}

// newestConstraints returns, for each key and action, the constraint of the newest pod that has one.
func newestConstraints(workload *cluster.Workload, pods []*cluster.PodInfo) []heldConstraint {
	var constraints []heldConstraint
	for _, pod := range pods {
		for i := range pod.Placement.Spread {
			constraint := &pod.Placement.Spread[i]
			at := slices.IndexFunc(constraints, func(held heldConstraint) bool {
				return held.constraint.Key == constraint.Key && held.constraint.WhenUnsatisfiable == constraint.WhenUnsatisfiable
			})
			if at < 0 {
				constraints = append(constraints, heldConstraint{constraint, pod})
			} else if supersedes(workload, pod, constraints[at].pod) {
				constraints[at] = heldConstraint{constraint, pod}
			}
		}
	}
	return constraints
}

// supersedes reports whether a is the newer pod, except that a Deployment's later revision wins within one second.
func supersedes(workload *cluster.Workload, a, b *cluster.PodInfo) bool {
	if a.Created == b.Created && len(workload.Children) > 0 {
		if first, second := revisionOf(a), revisionOf(b); first != second {
			return first > second
		}
	}
	return cluster.CompareAge(a, b) > 0
}

func revisionOf(pod *cluster.PodInfo) int64 {
	if pod.Parent == nil {
		return 0
	}
	return pod.Parent.Revision
}
