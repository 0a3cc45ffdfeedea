package placement

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// NoCompanion closes the domains that hold none of the pods that the required pod affinity asks for.
type NoCompanion struct {
	Key      string
	Selector cluster.Selector
	// Companion is the oldest of those pods. It is nil if none is placed anywhere.
	Companion *cluster.PodInfo
}

// Cause implements Reason.
func (NoCompanion) Cause() cluster.Cause { return cluster.CauseAffinity }

// companionsOf returns what the pod's affinity selects. The scheduler counts only the pods that match all of its terms.
func companionsOf(s *State, pod *cluster.PodInfo) (within *scope, selector cluster.Selector) {
	for i := range pod.Placement.Affinity {
		term := &pod.Placement.Affinity[i]
		if covered := scopeOf(s, term, pod.Namespace); within == nil {
			within = covered
		} else {
			within = overlapOf(s, within, covered)
		}
		selector = slices.Concat(selector, term.SelectorFor(*pod.Labels))
	}
	return within, selector
}

// besideCompanions returns a set of allowed nodes for each term.
func besideCompanions(s *State, pod *cluster.PodInfo) (allowed []cluster.NodeSet) {
	if len(pod.Placement.Affinity) == 0 {
		return nil
	}
	within, selector := companionsOf(s, pod)
	matches, found := matchingPods(s, within, selector), false
	for _, term := range pod.Placement.Affinity {
		beside := s.nodes.None()
		addAround(s, beside, matches, s.nodes.Domains(term.Key), ignoring{})
		allowed, found = append(allowed, beside), found || !beside.Empty()
	}
	// The first of a group of pods that want each other's company may go anywhere.
	if !found && within.has(pod.Namespace) && selector.Matches(*pod.Labels) {
		for i, term := range pod.Placement.Affinity {
			allowed[i] = s.nodes.Domains(term.Key).Labelled
		}
	}
	return allowed
}

func keepBesideCompanions(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	for _, allowed := range besideCompanions(s, pod) {
		open.Keep(allowed)
	}
}

func explainAffinity(s *State, pod *cluster.PodInfo, closed cluster.NodeSet) (obstacles []Obstacle) {
	within, selector := companionsOf(s, pod)
	var oldest *cluster.PodInfo
	for match := range matchingPods(s, within, selector).present() {
		if oldest == nil || cluster.CompareAge(match, oldest) < 0 {
			oldest = match
		}
	}
	for i, allowed := range besideCompanions(s, pod) {
		obstacles = addObstacle(obstacles, closed.Clone().Exclude(allowed), NoCompanion{pod.Placement.Affinity[i].Key, selector, oldest})
	}
	return obstacles
}
