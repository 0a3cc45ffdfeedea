package placement

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// HasAmpleRoom is the cheapest proof that some pods of a plain spec can be placed: each has a node with room, in
// every domain of its spread constraint. Most workloads pass it, so it allocates nothing. False proves nothing.
func (s *State) HasAmpleRoom(spec *cluster.PodSpec, pods int) bool {
	rules := spec.Placement
	if len(rules.Ports)+len(rules.Affinity)+len(rules.AntiAffinity) > 0 || spec.Claims != nil || spec.Pin != "" || s.nodeChanges > 0 {
		return false
	}
	s.spare = append(s.spare[:0], eligibleAsFound(s, rules)...)
	spare, hard := keepWithRoom(s, ledgerOf(s, everyPriority), spec.Resources, s.spare), 0
	for i := range rules.Spread {
		constraint := &rules.Spread[i]
		if !IsHard(constraint) {
			continue
		}
		domains := s.nodes.Domains(constraint.Key)
		if hard++; hard > 1 || len(domains.Names) < max(1, constraint.MinDomains) {
			return false
		}
		for domain := range int32(len(domains.Names)) {
			if domains.Shared(spare, domain) < pods {
				return false
			}
		}
	}
	return spare.Count() >= pods
}

// AlwaysFindsRoom proves, where that is cheap, that a new pod can be placed whenever its workload has at most
// keep pods placed, fewer than replicas of them new. The old pods must be like the new one. False proves nothing.
func (s *State) AlwaysFindsRoom(pod *cluster.PodInfo, old []*cluster.PodInfo, keep, replicas int) bool {
	if slices.ContainsFunc(s.ClaimsOf(pod), Claim.Exclusive) {
		return false
	}
	usable := s.Usable(pod)
	rules, simple := selfRulesOf(s, pod, old, usable)
	if !simple {
		return false
	}
	spare := s.WithRoomFor(pod.Resources).Keep(usable)
	var held []int32
	for _, other := range old {
		if usable.Has(other.Node) && (!rules.onePerNode || !spare.Has(other.Node) && !slices.Contains(held, other.Node)) {
			held = append(held, other.Node)
		}
	}
	if rules.coarse == nil {
		return spare.Count() >= replicas+rules.nodesInTheWay(old) || !rules.perRevision && spare.Count()+len(held) > keep
	}

	domains, counted := s.nodes.Domains(rules.coarse.Key), spreadNodes(s, &pod.PodSpec, rules.coarse)
	var free, room []int
	for domain := range int32(len(domains.Names)) {
		if !domains.Touches(counted, domain) {
			continue
		}
		free = append(free, domains.Shared(spare, domain))
		room = append(room, free[len(free)-1])
		for _, node := range held {
			if domains.Of(node) == domain {
				room[len(room)-1]++
			}
		}
	}
	switch {
	case len(room) < max(1, rules.coarse.MinDomains):
		return false
	case slices.Min(free) >= replicas+rules.nodesInTheWay(old): // the emptiest domain always has room
		return true
	case rules.perRevision:
		return false
	}
	// The pod is stuck only if each domain is full, or is maxSkew above a full one.
	stuckAt, limit := 0, slices.Min(room)+rules.coarse.MaxSkew
	for _, pods := range room {
		stuckAt += min(pods, limit)
	}
	return stuckAt > keep
}

// selfRulesOf is how a workload's pods limit each other.
type selfRules struct {
	// coarse is its one hard spread constraint over domains of several nodes.
	coarse *cluster.Spread
	// onePerNode is set if a second pod on a node may be refused.
	onePerNode bool
	// perRevision is set if a rule counts other pods than exactly the old and the new ones.
	perRevision bool
}

func (r selfRules) nodesInTheWay(old []*cluster.PodInfo) int {
	if r.onePerNode {
		return len(old)
	}
	return 0
}

// selfRulesOf narrows usable to the nodes that the spread constraints can ever allow. It returns false for rules that need a simulation.
func selfRulesOf(s *State, pod *cluster.PodInfo, old []*cluster.PodInfo, usable cluster.NodeSet) (rules selfRules, simple bool) {
	rules.onePerNode = len(pod.Placement.Ports) > 0
	for i := range pod.Placement.AntiAffinity {
		term := &pod.Placement.AntiAffinity[i]
		if s.Repels(&pod.PodSpec, term.Key, pod.Namespace, *pod.Labels) {
			if !s.nodes.Domains(term.Key).NodeEach() {
				return rules, false
			}
			rules.onePerNode, rules.perRevision = true, rules.perRevision || len(term.MatchLabelKeys) > 0
		}
	}
	for i := range pod.Placement.Spread {
		constraint := &pod.Placement.Spread[i]
		if !IsHard(constraint) {
			continue
		}
		domains := s.nodes.Domains(constraint.Key)
		usable.Keep(domains.Labelled)
		matches := matchingPods(s, scopeOfOne(s, pod.Namespace), spreadSelector(pod, constraint))
		onlyOwn := len(matches.pods) == len(old) && !slices.ContainsFunc(matches.pods, func(match *cluster.PodInfo) bool { return match.Workload != pod.Workload })
		rules.perRevision = rules.perRevision || !onlyOwn
		switch {
		case domains.NodeEach():
			others := s.nodes.None()
			addAround(s, others, matches, nil, ignoring{pod.Workload, func(own *cluster.PodInfo) bool { return spreadSelector(pod, constraint).Matches(*own.Labels) }})
			usable.Exclude(others)
			rules.onePerNode = true
		case rules.coarse != nil:
			return rules, false
		default:
			rules.coarse = constraint
		}
	}
	return rules, true
}

// Alike groups the open nodes that no rule tells apart for the pod, and returns one node of each of the first few groups.
// A search over the scheduler's choices then need not try every node.
func (s *State) Alike(pod *cluster.PodInfo, open cluster.NodeSet, own []*cluster.PodInfo) (choices []int32) {
	const most = 6
	left := open.Clone()
	var keys []*cluster.Domains
	add := func(key string) {
		if domains := s.nodes.Domains(key); !domains.NodeEach() {
			keys = append(keys, domains)
		}
	}
	for i := range pod.Placement.Spread {
		if IsHard(&pod.Placement.Spread[i]) {
			add(pod.Placement.Spread[i].Key)
		}
	}
	for _, term := range slices.Concat(pod.Placement.Affinity, pod.Placement.AntiAffinity) {
		add(term.Key)
	}
	var shared []int32
	for _, other := range own {
		if left.Has(other.Node) {
			shared = append(shared, other.Node)
			left.Remove(other.Node)
		}
	}
	for node := left.First(); node != cluster.NoNode && len(choices) < most; node = left.First() {
		choices = append(choices, node)
		same := left.Clone()
		for _, domains := range keys {
			members := s.nodes.None()
			domains.AddTo(members, domains.Of(node))
			same.Keep(members)
		}
		left.Exclude(same).Remove(node)
	}
	return append(choices, shared[:min(len(shared), most)]...)
}
