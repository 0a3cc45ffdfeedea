package simulate

import (
	"math/rand/v2"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Scenario is the nodes to take away. The two sets do not overlap.
type Scenario struct {
	Drain, Lose cluster.NodeSet
	// Each takes the nodes to drain one at a time, and gives each back.
	Each bool
	// AddNodes lets the cluster grow by like nodes.
	AddNodes bool
	Progress func(done, total int)
}

// Result is how a scenario ends.
type Result struct {
	// View has the nodes that the evidence refers to, which may be more than the cluster's.
	View *derive.View
	// Added is in the order of the nodes that are copied.
	Added []Addition
	// IfGrown is how it would end with like nodes. It is nil if they are allowed already or ruled out, or if no pod lacked a node.
	IfGrown *Result
	// Stuck holds the nodes whose drain does not finish.
	Stuck cluster.NodeSet
	// Effects is sorted by workload.
	Effects []*Effect
	// Groups has the sums of each group that has a member among them, in order.
	Groups []*Effect
	// Finished is false if the steps ran out, so that the rest says nothing.
	Finished bool
}

// EffectLike returns what this result has for the workload of another's effect. It returns nil if the result is.
func (r *Result) EffectLike(other *Effect) *Effect {
	if r == nil {
		return nil
	}
	for _, effects := range [...][]*Effect{r.Effects, r.Groups} {
		if at, found := slices.BinarySearchFunc(effects, other, compareEffects); found {
			return effects[at]
		}
	}
	return &Effect{Workload: other.Workload, Desired: other.Desired, Before: other.Before, After: other.Before, Least: other.Before}
}

// Effect is what a scenario does to one workload.
type Effect struct {
	Workload *cluster.Workload
	// Before, After and Least count available pods.
	Desired, Before, After, Least int
	NotEvicted                    int
	// Blocked is the first of the pods that are not evicted.
	Blocked *Blocked
	// Shortage says why it ends with fewer pods, or why the budget that blocks it does not recover.
	Shortage *Shortage
	// LastAvailable is set if it has no available pod at some moment, and is the one that went last.
	LastAvailable *cluster.PodInfo
	// GroupServes is set for a member of a group that has an available pod throughout.
	GroupServes    bool
	DependsOnOrder bool
	// LosesEmptyDir is set if a pod that is drained has such a volume.
	LosesEmptyDir bool
	Unmodelled    placement.Unmodelled
}

// Blocked is a pod that a drain leaves behind. It has no budgets if its node is dead, so that it never ends.
type Blocked struct {
	Pod     *cluster.PodInfo
	Budgets []*derive.Budget
}

// Shortage is a pod that has no successor running.
type Shortage struct {
	Kind ShortageKind
	Stall
	// Preemptor is the workload that took the room of one of its pods, if any did.
	Preemptor *cluster.Workload
	// HolderLost is set if the disk that it waits for is on a dead node.
	HolderLost bool
}

// ShortageKind says how far the successor gets.
type ShortageKind uint8

// The kinds.
const (
	// NotReplaced is for a pod that no controller makes again.
	NotReplaced ShortageKind = iota
	// EvictionsHalted is for a pod on a lost node, while so many are down that the node controller evicts none.
	EvictionsHalted
	// JobFails is for the pod with which a Job runs out of retries.
	JobFails
	RefusedByQuota
	// HeldBack is for a pod that an ordered StatefulSet does not create yet.
	HeldBack
	Unschedulable
	// CannotStart is for a pod on a dead node, or whose disk is held. Only the second has an obstacle.
	CannotStart
)

// order is one way in which the scheduler may take the pods and choose their nodes.
type order struct {
	reversed   bool
	preference placement.Preference
	// chance, if set, decides all of that, and also which pod a drain evicts first.
	chance *rand.Rand
}

// otherOrders returns the two extremes, and for a scenario that is cheap to play some random ones too. Their seeds are fixed, so the answer is.
func otherOrders(first *run) []order {
	const cheap, draws = 200, 24
	orders := []order{{reversed: true}, {preference: placement.Packing}}
	for seed := uint64(0); seed < draws && first.searches <= cheap; seed++ {
		orders = append(orders, order{chance: rand.New(rand.NewPCG(seed, 0))})
	}
	return orders
}

func shuffle[T any](chosen order, items []T) {
	if chosen.chance != nil {
		chosen.chance.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	}
}

// bystanders returns workloads that have a pod which no node takes today. A scenario may open one to it, such as a node that is given back drained.
func bystanders(view *derive.View) (waiting []*cluster.Workload) {
	// Each is tried again after every step.
	const most = 50
	for _, workload := range view.Workloads {
		at := slices.IndexFunc(workload.Pods, awaitsNode)
		if at < 0 || workload.StaysOnItsNodes() || view.Placement.UnmodelledIn(workload.Pods[at]) != placement.AllModelled || !view.Placement.Open(workload.Pods[at]).Empty() {
			continue
		}
		if waiting = append(waiting, workload); len(waiting) == most {
			break
		}
	}
	return waiting
}

func awaitsNode(pod *cluster.PodInfo) bool {
	return !pod.Placed() && !pod.Terminating() && pod.Reported != cluster.CauseSchedulingGated
}

// WhatIf plays out drains and lost nodes, and leaves the world as it found it.
func (w *World) WhatIf(scenario Scenario) Result {
	waiting := bystanders(w.View)
	if scenario.AddNodes {
		first, widened := w.playGrown(scenario, waiting)
		return first.w.compareOrders(first, widened, waiting)
	}
	first := play(w, scenario, waiting, order{})
	result := w.compareOrders(first, scenario, waiting)
	if first.lackedNode && result.Finished {
		scenario.Progress = nil
		grown, _ := w.playGrown(scenario, waiting)
		result.IfGrown, result.Finished = &grown.result, grown.result.Finished
	}
	return result
}

// playGrown also returns the scenario with the sets of the world in which it was played.
func (w *World) playGrown(scenario Scenario, waiting []*cluster.Workload) (first *run, widened Scenario) {
	atOnce := scenario.Lose.Count() + scenario.Drain.Count()
	if scenario.Each {
		atOnce = scenario.Lose.Count() + 1
	}
	w.withLikeNodes(scenario.Lose, scenario.Drain, atOnce, func(grown *World) {
		widened = scenario
		widened.Drain, widened.Lose = grown.Nodes.Widened(scenario.Drain), grown.Nodes.Widened(scenario.Lose)
		first = play(grown, widened, waiting, order{})
	})
	return first, widened
}

// compareOrders returns the first result, and marks what would end otherwise if the scheduler chose otherwise.
func (w *World) compareOrders(first *run, scenario Scenario, waiting []*cluster.Workload) Result {
	result := first.result
	if !first.tight || !result.Finished {
		return result
	}
	scenario.Progress = nil
	for _, other := range otherOrders(first) {
		others := map[*cluster.Workload]*Effect{}
		replay := play(w, scenario, waiting, other).result
		if w.ranOutOfSpares() { // it would differ for that alone
			continue
		}
		result.Finished = result.Finished && replay.Finished
		for _, effect := range replay.Effects {
			others[effect.Workload] = effect
		}
		for _, effect := range result.Effects {
			if replayed := others[effect.Workload]; replayed == nil {
				effect.DependsOnOrder = effect.DependsOnOrder || effect.After != effect.Before
			} else if replayed.After != effect.After || replayed.NotEvicted != effect.NotEvicted {
				effect.DependsOnOrder = true
			}
			delete(others, effect.Workload)
		}
		for _, replayed := range others {
			if replayed.After != replayed.Before { // it is preempted, or finds a node, in that order only
				result.Effects = append(result.Effects, &Effect{
					Workload: replayed.Workload, Desired: replayed.Desired, Before: replayed.Before, After: replayed.Before, Least: replayed.Before, DependsOnOrder: true,
				})
			}
		}
	}
	slices.SortFunc(result.Effects, compareEffects)
	return result
}
