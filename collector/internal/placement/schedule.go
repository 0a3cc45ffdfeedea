package placement

import (
	"cmp"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Preference is a way of choosing among open nodes. The scheduler's own scores
// depend on its configuration and on chance, so callers may try both.
type Preference uint8

// The preferences.
const (
	// Spreading takes the node with the most room, as the scheduler does by default.
	Spreading Preference = iota
	// Packing takes the node with the least room.
	Packing
)

// Choose picks one of the open nodes. Like the scheduler, it looks at a hundred of them, and at the next hundred next time.
func (s *State) Choose(open cluster.NodeSet, preference Preference) int32 {
	const sample = 100
	if alive := open.Clone().Keep(s.nodes.Ready).Exclude(s.lost); !alive.Empty() {
		open = alive
	}
	free := ledgerOf(s, everyPriority).free
	cpu, pods := free[cluster.ResourceCPU], free[cluster.ResourcePods]
	if cpu == nil {
		cpu = pods
	}
	best, seen := int32(cluster.NoNode), 0
	for node := range open.From(s.cursor) {
		order := 0
		if best != cluster.NoNode {
			order = cmp.Or(cmp.Compare(cpu[node], cpu[best]), cmp.Compare(pods[node], pods[best]))
		}
		if best == cluster.NoNode || preference == Spreading && order > 0 || preference == Packing && order < 0 {
			best = node
		}
		if seen++; seen == sample {
			s.goOnAfter(node)
			break
		}
	}
	return best
}

func (s *State) goOnAfter(node int32) {
	before := s.cursor
	s.cursor = node + 1
	s.OnRollback(func() { s.cursor = before })
}

// Ties says which of two pods the scheduler spares first if they have the same priority and started in the same second. It has no rule for that.
type Ties int

// The two ways to break such a tie.
const (
	ByName         Ties = 1
	ByNameReversed Ties = -1
)

// Guard is told of a node's pods from the most important down, and reports whether a budget would be broken if this one went with those before it.
type Guard func(*cluster.PodInfo) bool

// preemption is the pods that must go from a node, and how many of them a budget guards.
type preemption struct {
	victims []*cluster.PodInfo
	guarded int
}

// Preempt finds the pods of lower priority whose eviction would make room for a pod that no node takes. It returns NoNode if that cannot help.
func (s *State) Preempt(pod *cluster.PodInfo, ties Ties, newGuard func() Guard) (node int32, victims []*cluster.PodInfo) {
	node = cluster.NoNode
	if !mayPreempt(s, pod) {
		return node, nil
	}
	candidates := s.Eligible(&pod.PodSpec).Clone().Keep(s.nodes.Ready).Exclude(s.lost)
	// Only the rules that close a candidate, or that an eviction can break, need to be asked again.
	var deciding []*rule
	for _, rule := range podRules {
		if candidates.Empty() || !rule.applies(s, pod) {
			continue
		}
		passing := candidates.Clone()
		if rule.filter(s, pod, passing); rule.attracts || !candidates.Within(passing) {
			deciding = append(deciding, rule)
		}
		if rule.preempt == nil {
			candidates = passing
		} else if !candidates.Within(passing) {
			rule.preempt(s, pod, candidates)
		}
	}
	// The scheduler also stops at a sample of the candidates, and takes another one next time.
	const sample, guardedSample, nodesPerWord = 8, 100, 64
	var best preemption
	found := 0
	for candidate := range candidates.From(s.cursor) {
		needed := victimsOn(s, pod, candidate, deciding, ties, newGuard())
		if len(needed.victims) == 0 {
			continue
		}
		if node == cluster.NoNode || compareHarm(needed, best) < 0 {
			node, best = candidate, needed
		}
		if found++; found >= sample && best.guarded == 0 || found == guardedSample {
			s.goOnAfter(candidate + nodesPerWord)
			break
		}
	}
	return node, best.victims
}

// mayPreempt reports whether the pod preempts, and the snapshot has a pod of lower priority.
func mayPreempt(s *State, pod *cluster.PodInfo) bool {
	if s.lowest == nil {
		s.lowest = new(int32)
		for i := range s.snapshot.Pods {
			*s.lowest = min(*s.lowest, s.snapshot.Pods[i].Placement.Priority)
		}
	}
	return !pod.Placement.NeverPreempts && pod.Placement.Priority > *s.lowest
}

// victimsOn returns the pods that must go from a node. The scheduler takes away all of lower priority, and then spares as many as it can: first those
// that a budget guards, and among equals the most important. Stopping as soon as the pod fits gives the same answer, unless one of them is what the pod needs.
func victimsOn(s *State, pod *cluster.PodInfo, node int32, deciding []*rule, ties Ties, guards Guard) (needed preemption) {
	defer s.Rollback(s.Mark())
	open := s.nodes.None()
	fits := func() bool {
		open.Add(node)
		for _, rule := range deciding {
			rule.narrow(s, pod, open)
		}
		return open.Has(node)
	}
	lesser := slices.DeleteFunc(s.PodsOn(node), func(other *cluster.PodInfo) bool { return other.Placement.Priority >= pod.Placement.Priority })
	slices.SortFunc(lesser, func(a, b *cluster.PodInfo) int {
		return cmp.Or(cmp.Compare(b.Placement.Priority, a.Placement.Priority), cmp.Compare(max(a.Started, a.Created), max(b.Started, b.Created)), int(ties)*strings.Compare(a.Name, b.Name))
	})
	var guarded, rest []*cluster.PodInfo
	for _, other := range lesser {
		if guards(other) {
			guarded = append(guarded, other)
		} else {
			rest = append(rest, other)
		}
	}
	lesser = slices.Concat(guarded, rest)
	attracted, spared, helps := slices.ContainsFunc(deciding, func(r *rule) bool { return r.attracts }), len(lesser), false
	for spared > 0 && !helps {
		spared--
		s.Evict(lesser[spared])
		helps = (spared == 0 || !attracted) && fits()
	}
	for at := spared; helps && at < len(lesser); at++ {
		other := lesser[at]
		if s.change(other, other.Pod, node, false); fits() {
			continue
		}
		s.Evict(other)
		if needed.victims = append(needed.victims, other); at < len(guarded) {
			needed.guarded++
		}
	}
	return needed
}

// compareHarm prefers the victims that break the fewest budgets, then those whose most important pod matters least, and then the fewest.
func compareHarm(a, b preemption) int {
	highest := func(pods []*cluster.PodInfo) int32 {
		return slices.MaxFunc(pods, func(a, b *cluster.PodInfo) int { return cmp.Compare(a.Placement.Priority, b.Placement.Priority) }).Placement.Priority
	}
	return cmp.Or(a.guarded-b.guarded, cmp.Compare(highest(a.victims), highest(b.victims)), len(a.victims)-len(b.victims))
}
