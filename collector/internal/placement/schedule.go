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
func (s *State) Choose(pod *cluster.PodInfo, open cluster.NodeSet, preference Preference) int32 {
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
			s.cursor = node + 1
			break
		}
	}
	return best
}

// Ties says which of two pods the scheduler spares first if they have the same priority and started in the same second. It has no rule for that.
type Ties int

// The two ways to break such a tie.
const (
	ByName         Ties = 1
	ByNameReversed Ties = -1
)

// Preempt evicts pods of lower priority to make room for a pod that no node takes. It returns NoNode if that cannot help.
func (s *State) Preempt(pod *cluster.PodInfo, ties Ties) (node int32, victims []*cluster.PodInfo) {
	node = cluster.NoNode
	if pod.Placement.NeverPreempts || pod.Placement.Priority <= lowestPriority(s) {
		return node, nil
	}
	lackingOnlyRoom := openDespite(s, pod, cluster.CauseInsufficientResources)
	candidates := withLesserBlockers(s, pod).Include(lackingOnlyRoom).Keep(s.WithRoomAfterPreemption(&pod.PodSpec)).Keep(s.nodes.Ready).Exclude(s.lost)
	// The scheduler also stops at a sample of the candidates.
	const sample = 8
	found := 0
	for candidate := range candidates.All() {
		needed, helps := victimsOn(s, pod, candidate, lackingOnlyRoom.Has(candidate), ties)
		if !helps {
			continue
		}
		if node == cluster.NoNode || compareHarm(needed, victims) < 0 {
			node, victims = candidate, needed
		}
		if found++; found == sample {
			break
		}
	}
	for _, victim := range victims {
		s.Evict(victim)
	}
	return node, victims
}

func lowestPriority(s *State) int32 {
	if s.lowest == nil {
		s.lowest = new(int32)
		for pod := range s.bound() {
			*s.lowest = min(*s.lowest, pod.Placement.Priority)
		}
	}
	return *s.lowest
}

// withLesserBlockers returns the eligible nodes on which a pod of lower priority holds a port or counts against a term.
func withLesserBlockers(s *State, pod *cluster.PodInfo) cluster.NodeSet {
	nodes := s.nodes.None()
	add := func(blockers *group) {
		for blocker := range blockers.present() {
			if blocker.Placement.Priority < pod.Placement.Priority {
				nodes.Add(blocker.Node)
			}
		}
	}
	visitHolders(s, pod, func(_ cluster.HostPort, holders *group) { add(holders) })
	visitRepulsions(s, pod, func(r repulsion) { add(r.pods) })
	for i := range pod.Placement.Spread {
		if constraint := &pod.Placement.Spread[i]; IsHard(constraint) {
			add(matchingPods(s, scopeOfOne(s, pod.Namespace), spreadSelector(pod, constraint)))
		}
	}
	return nodes.Keep(s.Eligible(&pod.PodSpec))
}

// victimsOn takes away all pods of lower priority, and then spares as many as it can, the most important first.
func victimsOn(s *State, pod *cluster.PodInfo, node int32, lacksOnlyRoom bool, ties Ties) (victims []*cluster.PodInfo, helps bool) {
	defer s.Rollback(s.Mark())
	fits := func() bool {
		if lacksOnlyRoom && len(pod.Placement.Affinity) == 0 {
			return s.PodsThatFit(node, pod.Resources) > 0
		}
		return s.Open(pod).Has(node)
	}
	lesser := slices.DeleteFunc(s.PodsOn(node), func(other *cluster.PodInfo) bool { return other.Placement.Priority >= pod.Placement.Priority })
	slices.SortFunc(lesser, func(a, b *cluster.PodInfo) int {
		return cmp.Or(cmp.Compare(b.Placement.Priority, a.Placement.Priority), cmp.Compare(max(a.Started, a.Created), max(b.Started, b.Created)), int(ties)*strings.Compare(a.Name, b.Name))
	})
	for _, other := range lesser {
		s.Evict(other)
	}
	if len(lesser) == 0 || !fits() {
		return nil, false
	}
	for _, other := range lesser {
		if s.change(other, other.Pod, node); !fits() {
			s.Evict(other)
			victims = append(victims, other)
		}
	}
	return victims, len(victims) > 0
}

// compareHarm prefers the victims whose most important pod matters least, and then the fewest.
func compareHarm(a, b []*cluster.PodInfo) int {
	return cmp.Or(cmp.Compare(a[0].Placement.Priority, b[0].Placement.Priority), len(a)-len(b))
}
