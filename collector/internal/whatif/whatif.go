// Package whatif plays out drains and lost nodes: evictions, budgets, replacements and preemption.
package whatif

import (
	"math/rand/v2"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Scenario is the nodes to take away. The two sets do not overlap.
type Scenario struct {
	Drain, Lose cluster.NodeSet
	// Each takes the nodes to drain one at a time, and gives each back.
	Each     bool
	Progress func(done, total int)
}

// Result is how a scenario ends.
type Result struct {
	// Stuck holds the nodes whose drain does not finish.
	Stuck cluster.NodeSet
	// Effects is sorted by workload.
	Effects []*Effect
}

// Effect is what a scenario does to one workload.
type Effect struct {
	Workload *cluster.Workload
	// Before, After and Least count available pods.
	Desired, Before, After, Least int
	NotEvicted                    int
	// Finding is empty unless the workload falls short, or loses every pod for a while.
	Finding finding.Finding
	// Growable is set if more nodes could mend the shortfall.
	Growable       bool
	DependsOnOrder bool
	Doubt          placement.Doubt
}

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
		if at < 0 || !derive.Drained(workload) || view.Placement.DoubtAbout(workload.Pods[at]) != placement.Certain || !view.Placement.Open(workload.Pods[at]).Empty() {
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

// Play leaves the view as it found it.
func Play(view *derive.View, scenario Scenario) Result {
	waiting := bystanders(view)
	first := play(view, scenario, waiting, order{})
	result := first.result
	if !first.tight {
		return result
	}
	scenario.Progress = nil
	for _, other := range otherOrders(first) {
		others := map[*cluster.Workload]*Effect{}
		for _, effect := range play(view, scenario, waiting, other).result.Effects {
			others[effect.Workload] = effect
		}
		for _, effect := range result.Effects {
			if rival := others[effect.Workload]; rival == nil {
				effect.DependsOnOrder = effect.DependsOnOrder || effect.After != effect.Before
			} else if rival.After != effect.After || rival.NotEvicted != effect.NotEvicted {
				effect.DependsOnOrder = true
			}
			delete(others, effect.Workload)
		}
		for _, rival := range others {
			if rival.After != rival.Before { // it is preempted, or finds a node, in that order only
				result.Effects = append(result.Effects, &Effect{
					Workload: rival.Workload, Desired: rival.Desired, Before: rival.Before, After: rival.Before, Least: rival.Before, DependsOnOrder: true,
				})
			}
		}
	}
	slices.SortFunc(result.Effects, func(a, b *Effect) int { return a.Workload.Compare(b.Workload.ID) })
	return result
}
