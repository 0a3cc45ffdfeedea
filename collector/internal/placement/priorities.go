package placement

import (
	"cmp"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// systemPriority is where the classes of Kubernetes' own pods begin. Every cluster has those, so they explain nothing.
const systemPriority = 2_000_000_000

type priorityKey struct {
	resource string
	above    int32
}

// largestHolders has, for each node, the workload that reserves the most of a resource with pods above some priority.
type largestHolders struct {
	nodes  cluster.NodeSet
	ofNode map[int32]holding
}

type holding struct {
	workload *cluster.Workload
	amount   int64
}

func compareHoldings(a, b holding) int {
	return cmp.Or(cmp.Compare(a.amount, b.amount), b.workload.Compare(a.workload.ID))
}

// OutrankedBy returns the workload whose pods of higher priority hold the room that a pod lacks on some nodes, or nil.
// It is for the cluster as it stands, not for a simulation.
func (s *State) OutrankedBy(pod *cluster.PodInfo, lacks Lacks, among cluster.NodeSet) *cluster.Workload {
	const sample = 64
	key := priorityKey{lacks.Name, pod.Placement.Priority}
	holders := indexOf[capacityIndex](s).holders.get(key, func() largestHolders { return findLargestHolders(s, key) })
	free, totals, seen := ledgerOf(s, everyPriority).free[lacks.Name], map[*cluster.Workload]int64{}, 0
	var largest holding
	for node := range among.Clone().Keep(holders.nodes).All() {
		held := holders.ofNode[node]
		if free != nil && held.workload != pod.Workload && cluster.Sum(free[node], held.amount) >= lacks.Value {
			totals[held.workload] = cluster.Sum(totals[held.workload], held.amount)
			if total := (holding{held.workload, totals[held.workload]}); largest.workload == nil || compareHoldings(total, largest) > 0 {
				largest = total
			}
		}
		if seen++; seen == sample {
			break
		}
	}
	return largest.workload
}

func findLargestHolders(s *State, key priorityKey) largestHolders {
	type place struct {
		workload *cluster.Workload
		node     int32
	}
	holders, sums := largestHolders{s.nodes.None(), map[int32]holding{}}, map[place]int64{}
	for pod := range s.bound() {
		if priority := pod.Placement.Priority; priority <= key.above || priority >= systemPriority || pod.Workload == nil || pod.Workload.Name == "" || pod.Terminating() {
			continue
		}
		at := place{pod.Workload, pod.Node}
		if key.resource == cluster.ResourcePods {
			sums[at]++
		}
		for i := range pod.Resources.Usage {
			if usage := &pod.Resources.Usage[i]; usage.Name == key.resource {
				sums[at] = cluster.Sum(sums[at], s.Reserved(usage))
			}
		}
	}
	for at, amount := range sums {
		if held := (holding{at.workload, amount}); amount > 0 && (!holders.nodes.Has(at.node) || compareHoldings(held, holders.ofNode[at.node]) > 0) {
			holders.nodes.Add(at.node)
			holders.ofNode[at.node] = held
		}
	}
	return holders
}
