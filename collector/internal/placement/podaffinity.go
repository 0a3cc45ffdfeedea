package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

var affinityRule = rule{
	cause: cluster.CauseAffinity, filter: keepWithAffinity, explain: explainAffinity, attracts: true, confines: affinityConfines, outlook: affinityOutlook,
	applies:    func(_ *State, pod *cluster.PodInfo) bool { return len(pod.Placement.Affinity) > 0 },
	unmodelled: func(s *State, pod *cluster.PodInfo) Unmodelled { return unmodelledInTerms(s, pod.Placement.Affinity) },
}

// AffinityUnmet closes the domains that hold none of the pods that the required pod affinity asks for.
type AffinityUnmet struct {
	Key      string
	Selector cluster.Selector
	// Match is the oldest of those pods. It is nil if none is placed anywhere.
	Match *cluster.PodInfo
}

// Cause implements Reason.
func (AffinityUnmet) Cause() cluster.Cause { return cluster.CauseAffinity }

// affinitySelector returns what the pod's affinity selects. The scheduler counts only the pods that match all of its terms.
func affinitySelector(s *State, pod *cluster.PodInfo) (within *scope, selector cluster.Selector) {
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

// allowedByAffinity returns a set of allowed nodes for each term.
func allowedByAffinity(s *State, pod *cluster.PodInfo) (allowed []cluster.NodeSet) {
	within, selector := affinitySelector(s, pod)
	matches, found := matchingPods(s, within, selector), false
	for _, term := range pod.Placement.Affinity {
		beside := s.nodes.None()
		addAround(s, beside, matches, s.nodes.Domains(term.Key), ignoring{})
		allowed, found = append(allowed, beside), found || !beside.Empty()
	}
	// The first of a group of pods that want each other's company may go anywhere.
	if !found && within.has(pod.Namespace) && selector.Matches(*pod.Labels) {
		for i, term := range pod.Placement.Affinity {
			allowed[i] = s.nodes.Domains(term.Key).Labelled.Clone()
		}
	}
	return allowed
}

func keepWithAffinity(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	for _, allowed := range allowedByAffinity(s, pod) {
		open.Keep(allowed)
	}
}

// affinityConfines takes a new node to join a domain that has a live one, unless the domain is a single host.
func affinityConfines(s *State, pod *cluster.PodInfo) bool {
	return slices.ContainsFunc(pod.Placement.Affinity, func(term cluster.AffinityTerm) bool { return term.Key == corev1.LabelHostname }) ||
		slices.ContainsFunc(allowedByAffinity(s, pod), func(allowed cluster.NodeSet) bool { return allowed.Keep(s.nodes.Ready).Within(s.lost) })
}

func affinityOutlook(s *State, o *Outlook) {
	for i, allowed := range allowedByAffinity(s, o.pod) {
		o.tie(allowed.Share())
		o.tellApart(s.nodes.Domains(o.pod.Placement.Affinity[i].Key))
	}
	// The pods that it needs must stay where they are.
	_, selector := affinitySelector(s, o.pod)
	matches := func(pod *cluster.PodInfo) bool { return selector.Matches(*pod.Labels) }
	o.unproven = o.unproven || mayPreempt(s, o.pod) || matches(o.pod) || slices.ContainsFunc(o.own, matches)
}

func explainAffinity(s *State, pod *cluster.PodInfo, closed cluster.NodeSet) (obstacles []Obstacle) {
	within, selector := affinitySelector(s, pod)
	var oldest *cluster.PodInfo
	for match := range matchingPods(s, within, selector).present() {
		if oldest == nil || cluster.CompareAge(match, oldest) < 0 {
			oldest = match
		}
	}
	for i, allowed := range allowedByAffinity(s, pod) {
		obstacles = addObstacle(obstacles, closed.Clone().Exclude(allowed), AffinityUnmet{pod.Placement.Affinity[i].Key, selector, oldest})
	}
	return obstacles
}
