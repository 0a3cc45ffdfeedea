package simulate

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Addition is some like nodes that copy one of the cluster's.
type Addition struct {
	Like  int32
	Count int
}

// spares is the like nodes that a world may add. They are in its snapshot from the start, since a set of nodes cannot grow.
type spares struct {
	pools []*pool
	// next holds the first unused copy of each pool, which has its daemons already.
	next cluster.NodeSet
}

// pool is the copies of one node, which lie in a row.
type pool struct {
	placement.Model
	first, size, used int32
	// ranOut is set once its last copy has been added, whatever was undone since.
	ranOut bool
}

// withLikeNodes calls play with a world that can grow, and again with a roomier one for as long as a pool runs out.
// No lost node is copied. Among equals it copies a preferred one, and it expects to need about so many.
func (w *World) withLikeNodes(lost, preferred cluster.NodeSet, expected int, play func(grown *World)) {
	// A review of every node seldom changes what can be copied, and so seldom needs a new world.
	if models := w.Placement.Models(lost, preferred); w.grown == nil || !slices.EqualFunc(w.grown.spares.pools, models, (*pool).copies) {
		var pools []*pool
		for _, model := range models {
			pools = append(pools, &pool{Model: model, size: int32(2 + 2*expected/len(models))})
		}
		w.grown = w.withSpares(pools)
	}
	for play(w.grown); ; play(w.grown) {
		pools := w.grown.spares.pools
		if !slices.ContainsFunc(pools, func(p *pool) bool { return p.ranOut }) {
			return
		}
		for _, p := range pools {
			if p.ranOut {
				p.size, p.ranOut = min(4*p.size, cluster.MaxNodes), false
			}
		}
		w.grown = w.withSpares(pools)
	}
}

func (p *pool) copies(model placement.Model) bool {
	return p.Node == model.Node && p.Preferred == model.Preferred
}

func (w *World) withSpares(pools []*pool) *World {
	var nodes []*cluster.Node
	var csiNodes []*cluster.CSINode
	for _, p := range pools {
		p.first = int32(len(w.Nodes.List) + len(nodes))
		for number := range int(p.size) {
			node, csiNode := p.Copy(number + 1)
			if nodes = append(nodes, node); csiNode != nil {
				csiNodes = append(csiNodes, csiNode)
			}
		}
	}
	grown := NewWorld(derive.NewView(w.WithNodes(nodes, csiNodes), w.Now, w.Options), w.released...)
	grown.spares = &spares{pools, grown.Nodes.None()}
	grown.Placement.SetAside(int32(len(w.Nodes.List)))
	for _, p := range pools {
		grown.prepare(p)
	}
	return grown
}

// prepare gives a pool's next copy its daemons, so that the scheduler can be asked about it.
func (w *World) prepare(p *pool) {
	node := p.first + p.used
	w.spares.next.Add(node)
	w.Placement.OnRollback(func() { w.spares.next.Remove(node) })
	for _, daemon := range p.Daemons {
		w.Placement.Place(daemon, node).Ready = false // no budget counts on it
	}
}

// grows reports whether a pod that no node takes may get a new one.
func (w *World) grows() bool { return w.spares != nil || w.addsAnyNode }

// newNodeFor returns NoNode for a node of any kind, which no rule sees.
func (w *World) newNodeFor(pod *cluster.PodInfo) (node int32, added bool) {
	if w.addsAnyNode {
		return cluster.NoNode, !w.Placement.Confined(pod)
	}
	node = w.addNodeFor(pod)
	return node, node != cluster.NoNode
}

// addNodeFor adds the like node that takes the most of such pods, and returns it. It returns NoNode if none takes this one.
func (w *World) addNodeFor(pod *cluster.PodInfo) int32 {
	if w.spares == nil || !w.spend(1) {
		return cluster.NoNode
	}
	var best *pool
	most, open := 0, w.Placement.FilterOnArrival(pod, w.spares.next).Open
	for _, p := range w.spares.pools {
		if node := p.first + p.used; p.used < p.size && open.Has(node) {
			fit := w.Placement.PodsThatFit(node, pod.Resources)
			if best == nil || fit > most || fit == most && p.before(best) {
				best, most = p, fit
			}
		}
	}
	if best == nil {
		return cluster.NoNode
	}
	node := best.first + best.used
	w.Placement.Arrive(node)
	w.spares.next.Remove(node)
	w.Placement.OnRollback(func() { w.spares.next.Add(node) })
	if set(w, &best.used, best.used+1); best.used < best.size {
		w.prepare(best)
	} else {
		best.ranOut = best.size < cluster.MaxNodes
	}
	return node
}

// before decides between pools that are as good: a preferred one, and otherwise each in turn.
func (p *pool) before(other *pool) bool {
	if p.Preferred != other.Preferred {
		return p.Preferred
	}
	return p.used < other.used
}

// ranOutOfSpares reports whether a pool has run out since it was last asked.
func (w *World) ranOutOfSpares() (ranOut bool) {
	if w.spares != nil {
		for _, p := range w.spares.pools {
			ranOut, p.ranOut = ranOut || p.ranOut, false
		}
	}
	return ranOut
}

func (w *World) added() (additions []Addition) {
	if w.spares != nil {
		for _, p := range w.spares.pools {
			if p.used > 0 {
				additions = append(additions, Addition{p.Node, int(p.used)})
			}
		}
	}
	return additions
}
