package placement

import (
	"iter"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// group is the pods that have something in common, such as a port or a selector that matches them.
type group struct {
	// pods includes those that have been evicted, so that an eviction need not search for them.
	pods []*cluster.PodInfo
	// dense is set once a large group is asked about a second time.
	dense *occupancy
	asked bool
}

// largeGroup is the size from which counting by node beats walking the pods.
const largeGroup = 128

// occupancy is a group's pods, counted by node.
type occupancy struct {
	nodes        cluster.NodeSet
	all, lasting []int32
	spreads      memo[spreadKey, *spreadCounts]
}

func (o *occupancy) count(pod *cluster.PodInfo, delta int32) {
	if o == nil {
		return
	}
	o.spreads = nil
	if !pod.Terminating() {
		o.lasting[pod.Node] += delta
	}
	if o.all[pod.Node] += delta; o.all[pod.Node] > 0 {
		o.nodes.Add(pod.Node)
	} else {
		o.nodes.Remove(pod.Node)
	}
}

func (g *group) present() iter.Seq[*cluster.PodInfo] {
	return func(yield func(*cluster.PodInfo) bool) {
		for _, pod := range g.pods {
			if pod.Node != cluster.NoNode && !yield(pod) {
				return
			}
		}
	}
}

// drop searches from the end, where the pod that was placed last nearly always is.
func (g *group) drop(pod *cluster.PodInfo) {
	for i, other := range slices.Backward(g.pods) {
		if other == pod {
			g.pods = slices.Delete(g.pods, i, i+1)
			return
		}
	}
}

// occupancyOf returns nil for a group that is better walked.
func occupancyOf(s *State, g *group) *occupancy {
	if g.dense == nil && g.asked && len(g.pods) > largeGroup {
		g.dense = &occupancy{nodes: s.nodes.None(), all: make([]int32, len(s.nodes.List)), lasting: make([]int32, len(s.nodes.List))}
		for pod := range g.present() {
			g.dense.count(pod, 1)
		}
	}
	g.asked = true
	return g.dense
}

// ignoring names a workload whose pods are to be left out of a group. The zero value leaves out none.
type ignoring struct {
	workload *cluster.Workload
	pods     []*cluster.PodInfo
	// belongs tells which of its pods are in the group.
	belongs func(*cluster.PodInfo) bool
}

// addAround adds to a set the domains that hold a pod of the group, or only their nodes if domains is nil.
func addAround(s *State, set cluster.NodeSet, g *group, domains *cluster.Domains, except ignoring) {
	dense := occupancyOf(s, g)
	if dense == nil {
		for pod := range g.present() {
			switch {
			case except.workload != nil && pod.Workload == except.workload:
			case domains == nil:
				set.Add(pod.Node)
			default:
				domains.AddTo(set, domains.Of(pod.Node))
			}
		}
		return
	}
	held := dense.nodes
	if except.workload != nil {
		held = held.Clone()
		own := map[int32]int32{}
		for _, pod := range except.pods {
			if pod.Node != cluster.NoNode && except.belongs(pod) {
				if own[pod.Node]++; own[pod.Node] == dense.all[pod.Node] {
					held.Remove(pod.Node)
				}
			}
		}
	}
	if domains == nil {
		set.Include(held)
	} else {
		domains.Around(set, held)
	}
}

// keepOrPreemptible keeps the nodes that pass a filter, or that hold a pod of lower priority from one of the groups that it looks at.
func keepOrPreemptible(passing filter, visitBlockers func(*State, *cluster.PodInfo, func(*group))) filter {
	return func(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
		kept := open.Clone()
		passing(s, pod, kept)
		visitBlockers(s, pod, func(blockers *group) {
			for blocker := range blockers.present() {
				if blocker.Placement.Priority < pod.Placement.Priority {
					kept.Add(blocker.Node)
				}
			}
		})
		open.Keep(kept)
	}
}
