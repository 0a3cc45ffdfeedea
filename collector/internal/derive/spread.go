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
}

// constraintSkews returns the skew for each spread constraint on the pods.
func (e *Evaluation) constraintSkews(group *cluster.Group, pods []*cluster.Member) []Skew {
	if len(pods) > 0 && !slices.ContainsFunc(pods, func(pod *cluster.Member) bool { return pod.Shape != pods[0].Shape }) {
		pods = pods[:1] // any of them gives the same answer
	}
	var skews []Skew
	for _, held := range newestConstraints(group, pods) {
		constraint := held.constraint
		worst := e.skew(held.pod, constraint, *held.pod.Labels)
		if len(constraint.MatchLabelKeys) > 0 {
			last := held.pod.Labels
			for _, pod := range pods {
				if pod.Labels != last {
					worst, last = max(worst, e.skew(held.pod, constraint, *pod.Labels)), pod.Labels
				}
			}
		}
		skews = append(skews, Skew{constraint.Key, constraint.WhenUnsatisfiable, worst, constraint.MaxSkew})
	}
	slices.SortFunc(skews, func(a, b Skew) int {
		return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.WhenUnsatisfiable, b.WhenUnsatisfiable))
	})
	return skews
}

type heldConstraint struct {
	constraint *cluster.Spread
	pod        *cluster.Member
}

// newestConstraints returns, for each key and action, the constraint of the newest pod that has one.
func newestConstraints(group *cluster.Group, pods []*cluster.Member) []heldConstraint {
	var constraints []heldConstraint
	for _, pod := range pods {
		for i := range pod.Placement.Spread {
			constraint := &pod.Placement.Spread[i]
			at := slices.IndexFunc(constraints, func(held heldConstraint) bool {
				return held.constraint.Key == constraint.Key && held.constraint.WhenUnsatisfiable == constraint.WhenUnsatisfiable
			})
			if at < 0 {
				constraints = append(constraints, heldConstraint{constraint, pod})
			} else if supersedes(group, pod, constraints[at].pod) {
				constraints[at] = heldConstraint{constraint, pod}
			}
		}
	}
	return constraints
}

// supersedes is newer, except that a Deployment's later revision wins within one second.
func supersedes(group *cluster.Group, a, b *cluster.Member) bool {
	if a.Created == b.Created && len(group.Children) > 0 {
		if first, second := revisionOf(a), revisionOf(b); first != second {
			return first > second
		}
	}
	return newer(a, b)
}

func revisionOf(pod *cluster.Member) int64 {
	if pod.Parent == nil {
		return 0
	}
	return pod.Parent.Revision
}

type skewKey struct {
	constraint               *cluster.Spread
	namespace, pin, selector string
}

// skew counts as the scheduler would for pod, taking the values of matchLabelKeys from labels.
func (e *Evaluation) skew(pod *cluster.Member, constraint *cluster.Spread, labels cluster.Labels) int {
	selector := constraint.Selector.Narrowed(constraint.MatchLabelKeys, cluster.In, labels)
	if len(selector) == 0 {
		return 0
	}
	key := skewKey{constraint, pod.Namespace, pod.Pin, selector.Fingerprint()}
	if skew, found := e.skews[key]; found {
		return skew
	}
	nodes, domains := e.spreadNodes(&pod.Shape, constraint), e.nodes.Domains(constraint.Key)
	const few = 32
	occupied := make([]int32, 0, few)
	e.snapshot.PlacedPods()[pod.Namespace].Each(selector, func(match *cluster.Member) {
		if !match.Terminating() && nodes.Has(match.Node) {
			occupied = append(occupied, domains.Of(match.Node))
		}
	})
	most, fewest, distinct := tally(occupied)
	if total := domains.CountIn(nodes); distinct < total || total < constraint.MinDomains {
		fewest = 0
	}
	if len(occupied) > few { // many workloads may share this selector; a small count is cheaper to repeat than to keep
		e.skews[key] = most - fewest
	}
	return most - fewest
}

// spreadNodes returns the nodes that form a constraint's domains. Cordons do not matter to it.
func (e *Evaluation) spreadNodes(shape *cluster.Shape, constraint *cluster.Spread) cluster.NodeSet {
	placement := shape.Placement
	var nodes cluster.NodeSet
	if constraint.HonorAffinity {
		nodes = e.pinned(e.selected(placement.Nodes), shape.Pin).clone()
	} else {
		nodes = e.nodes.Every()
	}
	if constraint.HonorTaints {
		nodes.Keep(e.tolerated(placement.Tolerations))
	}
	for _, sibling := range placement.Spread {
		if sibling.WhenUnsatisfiable == constraint.WhenUnsatisfiable {
			nodes.Keep(e.nodes.Domains(sibling.Key).Labelled)
		}
	}
	return nodes
}

// tally returns the largest and smallest number of times that a value occurs, and the number of values.
func tally(values []int32) (most, fewest, distinct int) {
	slices.Sort(values)
	fewest = len(values)
	for start, end := 0, 0; start < len(values); start = end {
		for end < len(values) && values[end] == values[start] {
			end++
		}
		most, fewest, distinct = max(most, end-start), min(fewest, end-start), distinct+1
	}
	return most, fewest, distinct
}
