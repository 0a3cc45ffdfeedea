package placement

import (
	"math"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Lacks closes the nodes that have less of a resource free than the pod asks for.
type Lacks struct{ cluster.Amount }

// Cause implements Reason.
func (Lacks) Cause() cluster.Cause { return cluster.CauseInsufficientResources }

type capacityIndex struct {
	ledgers    []*ledger
	advertised map[string]bool
}

// ledgerOf is what each node has free, counting only the pods of some priority or more.
type ledger struct {
	floor int32
	free  map[string][]int64
	// changed lists a node for each change, so that a set in atLeast can catch up with those that it has missed.
	changed []int32
	atLeast memo[cluster.Amount, *roomySet]
}

type roomySet struct {
	nodes cluster.NodeSet
	seen  int
}

// The floors of the ledgers that count all pods and none.
const (
	everyPriority = math.MinInt32
	noPriority    = math.MaxInt32
)

var onePod = cluster.Amount{Name: cluster.ResourcePods, Value: 1}

// Reserved returns what the scheduler charges for one resource of a placed pod.
func (s *State) Reserved(usage *cluster.Usage) int64 {
	const chargesPodTotals = 37
	if s.schedulerBefore(chargesPodTotals) {
		return usage.ReservedByContainer
	}
	return usage.Reserved
}

func ledgerOf(s *State, floor int32) *ledger {
	for _, existing := range s.capacity.ledgers {
		if existing.floor == floor {
			return existing
		}
	}
	built := &ledger{floor: floor, free: map[string][]int64{}}
	for i, node := range s.nodes.List {
		for _, amount := range node.Allocatable {
			if built.free[amount.Name] == nil {
				built.free[amount.Name] = make([]int64, len(s.nodes.List))
			}
			built.free[amount.Name][i] = amount.Value
		}
	}
	for pod := range s.bound() {
		if pod.Node != cluster.NoNode {
			charge(s, built, pod, 1)
		}
	}
	s.capacity.ledgers = append(s.capacity.ledgers, built)
	return built
}

func charge(s *State, l *ledger, pod *cluster.PodInfo, pods int64) {
	if pod.Placement.Priority < l.floor {
		return
	}
	take := func(resource string, amount int64) {
		// The cap keeps a sum of absurd requests from wrapping around into free room.
		const absurd = 1 << 52
		if free := l.free[resource]; free != nil {
			free[pod.Node] -= pods * min(amount, absurd)
		}
	}
	take(cluster.ResourcePods, 1)
	for i := range pod.Resources.Usage {
		take(pod.Resources.Usage[i].Name, s.Reserved(&pod.Resources.Usage[i]))
	}
}

// withFree returns the shared set of nodes that have at least the amount free.
func withFree(s *State, l *ledger, amount cluster.Amount) cluster.NodeSet {
	set := l.atLeast.get(amount, func() *roomySet { return &roomySet{s.nodes.None(), -1} })
	free := l.free[amount.Name]
	switch {
	case free == nil:
	case set.seen < 0 || len(l.changed)-set.seen > len(free):
		clear(set.nodes)
		for node, left := range free {
			if left >= amount.Value {
				set.nodes.Add(int32(node))
			}
		}
	default:
		for _, node := range l.changed[set.seen:] {
			if set.nodes.Remove(node); free[node] >= amount.Value {
				set.nodes.Add(node)
			}
		}
	}
	set.seen = len(l.changed)
	return set.nodes
}

// visitNeeds visits each amount that a pod needs free.
func visitNeeds(requirements *cluster.ResourceRequirements, visit func(cluster.Amount)) {
	for _, usage := range requirements.Usage {
		if usage.Requested > 0 {
			visit(cluster.Amount{Name: usage.Name, Value: usage.Requested})
		}
	}
	visit(onePod)
}

func keepWithRoom(s *State, l *ledger, requirements *cluster.ResourceRequirements, open cluster.NodeSet) cluster.NodeSet {
	visitNeeds(requirements, func(need cluster.Amount) { open.Keep(withFree(s, l, need)) })
	return open
}

// WithRoomFor returns a new set of the nodes that have room for one more such pod.
func (s *State) WithRoomFor(requirements *cluster.ResourceRequirements) cluster.NodeSet {
	return keepWithRoom(s, ledgerOf(s, everyPriority), requirements, s.nodes.Every())
}

// WithRoomAfterPreemption is WithRoomFor if the pod may also take the room of pods of lower priority.
func (s *State) WithRoomAfterPreemption(spec *cluster.PodSpec) cluster.NodeSet {
	if spec.Placement.NeverPreempts || spec.Placement.Priority <= lowestPriority(s) {
		return s.WithRoomFor(spec.Resources)
	}
	return keepWithRoom(s, ledgerOf(s, spec.Placement.Priority), spec.Resources, s.nodes.Every())
}

func keepRoomy(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	visitNeeds(pod.Resources, func(need cluster.Amount) { keepWithFree(s, pod, need, open) })
}

func keepWithFree(s *State, pod *cluster.PodInfo, need cluster.Amount, open cluster.NodeSet) {
	all := ledgerOf(s, everyPriority)
	open.Keep(withFree(s, all, need))
	var promised map[int32]int64
	for rival, node := range s.rivals(pod) {
		visitNeeds(rival.Resources, func(taken cluster.Amount) {
			if taken.Name != need.Name || !open.Has(node) {
				return
			}
			if promised == nil {
				promised = map[int32]int64{}
			}
			if promised[node] = cluster.Sum(promised[node], taken.Value); all.free[need.Name][node]-need.Value < promised[node] {
				open.Remove(node)
			}
		})
	}
}

func explainCapacity(s *State, pod *cluster.PodInfo, closed cluster.NodeSet) (obstacles []Obstacle) {
	visitNeeds(pod.Resources, func(need cluster.Amount) {
		enough := closed.Clone()
		keepWithFree(s, pod, need, enough)
		obstacles = addObstacle(obstacles, closed.Clone().Exclude(enough), Lacks{need})
	})
	return obstacles
}

// PodsThatFit returns how many more such pods a node has room for.
func (s *State) PodsThatFit(node int32, requirements *cluster.ResourceRequirements) int {
	all, fit := ledgerOf(s, everyPriority), int64(math.MaxInt32)
	visitNeeds(requirements, func(need cluster.Amount) {
		if free := all.free[need.Name]; free == nil {
			fit = 0
		} else {
			fit = min(fit, free[node]/need.Value)
		}
	})
	return int(max(0, fit))
}

// MostFree returns the node among some that has the most of a resource free, and how much. The set must not be empty.
func (s *State) MostFree(resource string, among cluster.NodeSet) (node int32, amount int64) {
	node = among.First()
	free := ledgerOf(s, everyPriority).free[resource]
	if free == nil {
		return node, 0
	}
	for other := range among.All() {
		if free[other] > free[node] {
			node = other
		}
	}
	return node, max(0, free[node])
}

// FitsAnEmptyNode reports whether any eligible node has that much of a resource in all.
func (s *State) FitsAnEmptyNode(spec *cluster.PodSpec, amount cluster.Amount) bool {
	return s.Eligible(spec).Intersects(withFree(s, ledgerOf(s, noPriority), amount))
}

// Advertised reports whether any node offers a resource.
func (s *State) Advertised(resource string) bool {
	if s.capacity.advertised == nil {
		s.capacity.advertised = map[string]bool{}
		for _, node := range s.nodes.List {
			for _, amount := range node.Allocatable {
				s.capacity.advertised[amount.Name] = true
			}
		}
	}
	return s.capacity.advertised[resource]
}

// unadvertised reports whether a pod asks for an extended resource that no node offers. A device driver may still provide it.
func (s *State) unadvertised(usage cluster.Usage) bool {
	return usage.Requested > 0 && cluster.IsExtended(usage.Name) && s.snapshot.Known.Has(cluster.KindNode) && !s.Advertised(usage.Name)
}

// withoutUnadvertised returns the requirements itself if nodes offer all of it.
func withoutUnadvertised(s *State, requirements *cluster.ResourceRequirements) *cluster.ResourceRequirements {
	if !slices.ContainsFunc(requirements.Usage, s.unadvertised) {
		return requirements
	}
	known := *requirements
	known.Usage = slices.DeleteFunc(slices.Clone(requirements.Usage), s.unadvertised)
	return &known
}
