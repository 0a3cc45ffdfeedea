package derive

import (
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Total is one resource, summed over pods.
type Total struct {
	Name                           string
	Requested, Allocated, Reserved int64
	Allocatable                    int64 // for nodes only
}

// Totals is a list of totals, sorted by name.
type Totals []Total

func (t *Totals) of(name string) *Total {
	for i := range *t {
		if (*t)[i].Name == name {
			return &(*t)[i]
		}
	}
	at, _ := slices.BinarySearchFunc(*t, name, func(total Total, name string) int { return strings.Compare(total.Name, name) })
	*t = slices.Insert(*t, at, Total{Name: name})
	return &(*t)[at]
}

func (e *Evaluation) addPod(totals *Totals, pod *cluster.Pod) {
	const chargesPodTotals = 37
	byContainer := e.schedulerBefore(chargesPodTotals)
	for _, usage := range pod.Demand.Usage {
		total := totals.of(usage.Name)
		total.Requested = cluster.Sum(total.Requested, usage.Requested)
		if !pod.Placed() {
			continue
		}
		if byContainer {
			usage.Reserved = usage.ReservedByContainer
		}
		total.Allocated = cluster.Sum(total.Allocated, usage.Allocated)
		total.Reserved = cluster.Sum(total.Reserved, usage.Reserved)
	}
}

// Resources is a workload's totals and the pods that are being resized.
type Resources struct {
	Totals   Totals
	Resizing []*cluster.Pod
}

// Resources sums a workload's pods.
func (e *Evaluation) Resources(group *cluster.Group) Resources {
	var resources Resources
	if group.Partial {
		return resources
	}
	for _, pod := range group.Pods {
		e.addPod(&resources.Totals, pod.Pod)
		if pod.Resize != nil {
			resources.Resizing = append(resources.Resizing, pod.Pod)
		}
	}
	slices.SortFunc(resources.Resizing, func(a, b *cluster.Pod) int { return strings.Compare(a.Name, b.Name) })
	return resources
}

type capacityMemo struct {
	totals   []Totals
	free     memo[string, []int64]
	withRoom memo[*cluster.Demand, cluster.NodeSet]
	atLeast  memo[cluster.Amount, cluster.NodeSet]
}

// NodeTotals returns each node's totals, in the order of the snapshot's nodes. A pod counts as one of the resource "pods".
func (e *Evaluation) NodeTotals() []Totals {
	if e.capacity.totals != nil {
		return e.capacity.totals
	}
	totals := make([]Totals, len(e.nodes.List))
	for i, node := range e.nodes.List {
		totals[i] = make(Totals, len(node.Allocatable))
		for j, amount := range node.Allocatable {
			totals[i][j] = Total{Name: amount.Name, Allocatable: amount.Value}
		}
	}
	for i := range e.snapshot.Pods {
		if pod := &e.snapshot.Pods[i]; pod.Node != cluster.NoNode {
			e.addPod(&totals[pod.Node], pod.Pod)
			pods := totals[pod.Node].of(cluster.ResourcePods)
			pods.Requested, pods.Allocated, pods.Reserved = pods.Requested+1, pods.Allocated+1, pods.Reserved+1
		}
	}
	e.capacity.totals = totals
	return totals
}

// free returns how much of a resource each node has not reserved.
func (e *Evaluation) free(resource string) []int64 {
	return e.capacity.free.get(resource, func() []int64 {
		free := make([]int64, len(e.nodes.List))
		for node, totals := range e.NodeTotals() {
			if at := slices.IndexFunc(totals, func(total Total) bool { return total.Name == resource }); at >= 0 {
				free[node] = totals[at].Allocatable - totals[at].Reserved
			}
		}
		return free
	})
}

// withRoomFor returns the shared set of nodes that have room for one more such pod.
func (e *Evaluation) withRoomFor(demand *cluster.Demand) cluster.NodeSet {
	return e.capacity.withRoom.get(demand, func() cluster.NodeSet {
		set := e.withFree(cluster.Amount{Name: cluster.ResourcePods, Value: 1}).Clone()
		for _, usage := range demand.Usage {
			if usage.Requested > 0 {
				set.Keep(e.withFree(cluster.Amount{Name: usage.Name, Value: usage.Requested}))
			}
		}
		return set
	})
}

func (e *Evaluation) withFree(amount cluster.Amount) cluster.NodeSet {
	return e.capacity.atLeast.get(amount, func() cluster.NodeSet {
		set := e.nodes.None()
		for node, free := range e.free(amount.Name) {
			if free >= amount.Value {
				set.Add(int32(node))
			}
		}
		return set
	})
}

func (e *Evaluation) podsThatFit(node int32, demand *cluster.Demand) int {
	fit := e.free(cluster.ResourcePods)[node]
	for _, usage := range demand.Usage {
		if usage.Requested > 0 {
			fit = min(fit, e.free(usage.Name)[node]/usage.Requested)
		}
	}
	return int(max(0, fit))
}
