package placement

import (
	"math"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

var capacityRule = rule{
	cause: cluster.CauseInsufficientResources, applies: always, filter: keepRoomy, explain: explainCapacity, preempt: keepRoomyAfterPreemption,
	outlook: capacityOutlook,
	unmodelled: func(s *State, pod *cluster.PodInfo) Unmodelled {
		if pod.Placement.ClaimsDevices || slices.ContainsFunc(pod.Resources.Usage, s.Unadvertised) {
			return DynamicResources
		}
		return AllModelled
	},
}

// Lacks closes the nodes that have less of a resource free than the pod asks for.
type Lacks struct {
	cluster.Amount
	// roomiest is set by Measure.
	roomiest *Room
}

// Room is how much of a resource a node has free.
type Room struct {
	Node int32
	Free int64
}

// Cause implements Reason.
func (Lacks) Cause() cluster.Cause { return cluster.CauseInsufficientResources }

type capacityIndex struct {
	ledgers    []*ledger
	advertised map[string]bool
	// resizing holds the pods that are being resized, by node.
	resizing map[int32][]*cluster.PodInfo
	holders  memo[priorityKey, largestHolders]
}

func (x *capacityIndex) count(s *State, pod *cluster.PodInfo, delta int32) {
	for _, l := range x.ledgers {
		charge(s, l, pod, int64(delta))
		// Beyond this many changes, a set is made anew faster than it catches up.
		if len(l.changed) > len(s.nodes.List) {
			l.forgotten, l.changed = l.forgotten+len(l.changed), l.changed[:0]
		}
		l.changed = append(l.changed, pod.Node)
	}
}

// ledger is what each node has free, counting only the pods of some priority or more.
type ledger struct {
	floor int32
	free  map[string][]int64
	// changed lists a node for each recent change, so that a set in atLeast can catch up with those that it has missed.
	changed   []int32
	forgotten int
	atLeast   memo[cluster.Amount, *roomySet]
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
	index := indexOf[capacityIndex](s)
	for _, existing := range index.ledgers {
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
	index.ledgers = append(index.ledgers, built)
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

// withFree returns the nodes that have at least the amount free.
func withFree(s *State, l *ledger, amount cluster.Amount) cluster.SharedNodeSet {
	set := l.atLeast.get(amount, func() *roomySet { return &roomySet{s.nodes.None(), -1} })
	free := l.free[amount.Name]
	switch {
	case free == nil:
	case set.seen < l.forgotten:
		clear(set.nodes)
		for node, left := range free {
			if left >= amount.Value {
				set.nodes.Add(int32(node))
			}
		}
	default:
		for _, node := range l.changed[set.seen-l.forgotten:] {
			if set.nodes.Remove(node); free[node] >= amount.Value {
				set.nodes.Add(node)
			}
		}
	}
	set.seen = l.forgotten + len(l.changed)
	return set.nodes.Share()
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

func keepRoomyAfterPreemption(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	floor := int32(everyPriority)
	if mayPreempt(s, pod) {
		floor = pod.Placement.Priority
	}
	l := ledgerOf(s, floor)
	visitNeeds(pod.Resources, func(need cluster.Amount) { open.Keep(withFree(s, l, need)) })
}

func capacityOutlook(s *State, o *Outlook) {
	o.roomy = s.nodes.Every()
	keepRoomyAfterPreemption(s, o.pod, o.roomy)
	// A pod's room is sure to do for its successor only if they ask the same, and the node is not overcommitted.
	o.reusable = make([]int32, 0, len(o.own))
	for _, own := range o.own {
		if own.Node != cluster.NoNode && own.Resources == o.pod.Resources && own.Resize == nil {
			o.reusable = append(o.reusable, own.Node)
		}
	}
	if slices.ContainsFunc(o.reusable, func(node int32) bool { return !o.roomy.Has(node) }) || mayPreempt(s, o.pod) {
		all := ledgerOf(s, everyPriority)
		visitNeeds(o.pod.Resources, func(need cluster.Amount) {
			free := all.free[need.Name]
			o.reusable = slices.DeleteFunc(o.reusable, func(node int32) bool { return free == nil || free[node] < 0 })
		})
	}
}

func keepRoomy(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	visitNeeds(pod.Resources, func(need cluster.Amount) { keepWithFree(s, pod, need, open) })
}

func keepWithFree(s *State, pod *cluster.PodInfo, need cluster.Amount, open cluster.NodeSet) {
	all := ledgerOf(s, everyPriority)
	open.Keep(withFree(s, all, need))
	var promised map[int32]int64
	for nominated, node := range s.nominatedPods(pod) {
		visitNeeds(nominated.Resources, func(taken cluster.Amount) {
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
		obstacles = addObstacle(obstacles, closed.Clone().Exclude(enough), Lacks{Amount: need})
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

// Roomiest returns the node that has the most of a resource free, among those that lack it. They must not be none.
func (s *State) Roomiest(lacks Lacks, among cluster.NodeSet) Room {
	if lacks.roomiest != nil {
		return *lacks.roomiest
	}
	node, free := among.First(), ledgerOf(s, everyPriority).free[lacks.Name]
	if free == nil {
		return Room{Node: node}
	}
	for other := range among.All() {
		if free[other] > free[node] {
			node = other
		}
	}
	return Room{node, max(0, free[node])}
}

// Measure fixes the answers of Roomiest for obstacles that are put into words after the state has changed.
func (s *State) Measure(obstacles []Obstacle) {
	for i, obstacle := range obstacles {
		if lacks, isRoom := obstacle.Reason.(Lacks); isRoom {
			lacks.roomiest = new(s.Roomiest(lacks, obstacle.Nodes))
			obstacles[i].Reason = lacks
		}
	}
}

// ResizeInTheWay returns a pod whose unfinished resize reserves the room that would let another pod have its node, or nil.
func (s *State) ResizeInTheWay(pod *cluster.PodInfo) (found *cluster.PodInfo) {
	index := indexOf[capacityIndex](s)
	if index.resizing == nil {
		index.resizing = map[int32][]*cluster.PodInfo{}
		for other := range s.bound() {
			if other.Resize != nil && other.Node != cluster.NoNode {
				index.resizing[other.Node] = append(index.resizing[other.Node], other)
			}
		}
	}
	if len(index.resizing) == 0 {
		return nil
	}
	otherwiseOpen := s.nodes.Every()
	for _, rule := range rules {
		if rule != &capacityRule {
			rule.narrow(s, pod, otherwiseOpen)
		}
	}
	for node := range otherwiseOpen.All() {
		if found = resizeThatCrowdsOut(s, pod, node, index.resizing[node]); found != nil {
			break
		}
	}
	return found
}

func resizeThatCrowdsOut(s *State, pod *cluster.PodInfo, node int32, resizing []*cluster.PodInfo) (oldest *cluster.PodInfo) {
	all, fits := ledgerOf(s, everyPriority), len(resizing) > 0
	visitNeeds(pod.Resources, func(need cluster.Amount) {
		if fits = fits && all.free[need.Name] != nil; !fits || all.free[need.Name][node] >= need.Value {
			return
		}
		free := all.free[need.Name][node]
		for _, other := range resizing {
			for i, usage := range other.Resources.Usage {
				if held := s.Reserved(&other.Resources.Usage[i]) - min(usage.Requested, usage.Allocated); usage.Name == need.Name && held > 0 {
					if free += held; oldest == nil || cluster.CompareAge(other, oldest) < 0 {
						oldest = other
					}
				}
			}
		}
		fits = free >= need.Value
	})
	if !fits {
		return nil
	}
	return oldest
}

// FitsAnEmptyNode reports whether any eligible node has that much of a resource in all.
func (s *State) FitsAnEmptyNode(spec *cluster.PodSpec, amount cluster.Amount) bool {
	return s.Eligible(spec).Intersects(withFree(s, ledgerOf(s, noPriority), amount))
}

// Advertised reports whether any node offers a resource.
func (s *State) Advertised(resource string) bool {
	index := indexOf[capacityIndex](s)
	if index.advertised == nil {
		index.advertised = map[string]bool{}
		for _, node := range s.nodes.List {
			for _, amount := range node.Allocatable {
				index.advertised[amount.Name] = true
			}
		}
	}
	return index.advertised[resource]
}

// Unadvertised reports whether a pod asks for an extended resource that no node offers. A device driver may still provide it.
func (s *State) Unadvertised(usage cluster.Usage) bool {
	return usage.Requested > 0 && cluster.IsExtended(usage.Name) && s.snapshot.Known.Has(cluster.KindNode) && !s.Advertised(usage.Name)
}

// withoutUnadvertised returns the requirements itself if nodes offer all of it.
func withoutUnadvertised(s *State, requirements *cluster.ResourceRequirements) *cluster.ResourceRequirements {
	if !slices.ContainsFunc(requirements.Usage, s.Unadvertised) {
		return requirements
	}
	known := *requirements
	known.Usage = slices.DeleteFunc(slices.Clone(requirements.Usage), s.Unadvertised)
	return &known
}
