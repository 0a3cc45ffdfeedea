package placement

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

var nodeAffinityRule = rule{
	cause: cluster.CauseNoEligibleNode, applies: always, filter: keepSelected, explain: explainSelector,
	confines: func(_ *State, pod *cluster.PodInfo) bool { return NamesNodes(pod) },
}

// Pinned closes every node but the one that the pod names.
type Pinned struct{ Node string }

// Unselected closes the nodes that fail one entry of the nodeSelector.
type Unselected struct{ Requirement cluster.Requirement }

// NoTermMatches closes the nodes that fail every term of the required node affinity.
type NoTermMatches struct{ Terms []cluster.NodeTerm }

// Cause implements Reason.
func (Pinned) Cause() cluster.Cause { return cluster.CauseNoEligibleNode }

// Cause implements Reason.
func (Unselected) Cause() cluster.Cause { return cluster.CauseNoEligibleNode }

// Cause implements Reason.
func (NoTermMatches) Cause() cluster.Cause { return cluster.CauseNoEligibleNode }

func keepSelected(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	open.Keep(selectedBy(s, pod.Placement.Nodes))
	if pod.Pin != "" {
		open.Keep(namedNodes(s, pod.Pin))
	}
}

func explainSelector(s *State, pod *cluster.PodInfo, closed cluster.NodeSet) (obstacles []Obstacle) {
	left := closed.Clone()
	narrow := func(passing cluster.NodeSet, reason Reason) {
		obstacles = addObstacle(obstacles, left.Clone().Exclude(passing), reason)
		left.Keep(passing)
	}
	if pod.Pin != "" {
		narrow(namedNodes(s, pod.Pin), Pinned{pod.Pin})
	}
	if filter := pod.Placement.Nodes; filter != nil {
		for i, requirement := range filter.Selector {
			narrow(s.Labelled(filter.Selector[i:i+1]), Unselected{requirement})
		}
		obstacles = addObstacle(obstacles, left, NoTermMatches{filter.Terms})
	}
	return obstacles
}

// selectedBy returns the nodes that pass a selector and affinity.
func selectedBy(s *State, filter *cluster.NodeFilter) cluster.SharedNodeSet {
	return s.selected.get(filter, func() cluster.SharedNodeSet { return selectNodes(s, filter).Share() })
}

func selectNodes(s *State, filter *cluster.NodeFilter) cluster.NodeSet {
	if filter == nil {
		return s.nodes.Every()
	}
	set := s.Labelled(filter.Selector)
	if !filter.Affinity {
		return set
	}
	if len(filter.Terms) == 1 && len(filter.Terms[0].Labels) > 0 {
		return keepNamed(s, keepLabelled(s, set, filter.Terms[0].Labels), filter.Terms[0].Names)
	}
	anyTerm := s.nodes.None()
	for _, term := range filter.Terms {
		if len(term.Labels)+len(term.Names) > 0 {
			anyTerm.Include(keepNamed(s, s.Labelled(term.Labels), term.Names))
		}
	}
	return set.Keep(anyTerm)
}

// Labelled returns a new set of the nodes that a selector matches.
func (s *State) Labelled(selector cluster.Selector) cluster.NodeSet {
	return keepLabelled(s, s.nodes.Every(), selector)
}

func keepLabelled(s *State, set cluster.NodeSet, selector cluster.Selector) cluster.NodeSet {
	for i := range selector {
		requirement := &selector[i]
		domains := s.nodes.Domains(requirement.Key)
		switch requirement.Operator {
		case cluster.In:
			set.Keep(inDomains(s, domains, requirement.Values))
		case cluster.NotIn:
			for _, value := range requirement.Values {
				domains.RemoveFrom(set, domains.Find(value))
			}
		case cluster.Exists:
			set.Keep(domains.Labelled)
		case cluster.DoesNotExist:
			set.Exclude(domains.Labelled)
		default:
			accepted := s.nodes.None()
			for domain, value := range domains.Names {
				if requirement.Accepts(value, true) {
					domains.AddTo(accepted, int32(domain))
				}
			}
			set.Keep(accepted)
		}
	}
	return set
}

func inDomains(s *State, domains *cluster.Domains, names []string) cluster.NodeSet {
	set := s.nodes.None()
	for _, name := range names {
		domains.AddTo(set, domains.Find(name))
	}
	return set
}

func namedNodes(s *State, names ...string) cluster.NodeSet {
	set := s.nodes.None()
	for _, name := range names {
		set.Add(s.nodes.Index(name))
	}
	return set
}

func keepNamed(s *State, set cluster.NodeSet, requirements cluster.Selector) cluster.NodeSet {
	for _, requirement := range requirements {
		if requirement.Operator == cluster.NotIn {
			set.Exclude(namedNodes(s, requirement.Values...))
		} else {
			set.Keep(namedNodes(s, requirement.Values...))
		}
	}
	return set
}

// namesNodes reports whether a filter lists its nodes one by one, so that no new node can pass it.
func namesNodes(filter *cluster.NodeFilter) bool {
	lists := func(selector cluster.Selector, anyKey bool) bool {
		for _, requirement := range selector {
			if requirement.Operator == cluster.In && (anyKey || requirement.Key == corev1.LabelHostname) {
				return true
			}
		}
		return false
	}
	if filter == nil {
		return false
	}
	everyTerm := filter.Affinity
	for _, term := range filter.Terms {
		everyTerm = everyTerm && (lists(term.Labels, false) || lists(term.Names, true))
	}
	return everyTerm || lists(filter.Selector, false)
}
