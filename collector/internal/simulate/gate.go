package simulate

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Outcome is what becomes of one workload of a release.
type Outcome struct {
	Shortfall *Shortfall
	Deadlocks []Deadlock
	Ports     *derive.PortConflicts
	Drain     *derive.Drain
	// Displaced holds the pods that it preempts.
	Displaced []*cluster.PodInfo
	// Growth is nil unless it fails on today's nodes, and the cluster may be able to add some.
	Growth *Growth
	// Races is set if it fails only when the controllers act in a certain order.
	Races bool
	// Finished is false if the steps ran out, so that the lack of a verdict says nothing.
	Finished bool

	// stands is set if its rollout has come to a standstill.
	stands bool
}

// Shortfall says that not all of a workload's pods can be placed or created.
type Shortfall struct {
	Stall
	// Refused is set if the API server would not take it, and so nothing was played.
	Refused *cluster.Refusal
	// Desired is 0 for a DaemonSet that matches no node.
	Desired, Fitting int
	// Certain is false if the nodes that the cluster may add would mend it, or if a rule that is not modelled may.
	Certain    bool
	Unmodelled placement.Unmodelled
}

// Reason is the value of the cause label.
func (s *Shortfall) Reason() string {
	if s.Refused != nil {
		return s.Refused.Cause()
	}
	return s.Cause.String()
}

// Growth is what more nodes would do for a workload.
type Growth struct {
	// LikeNodes is how many the whole release takes, if such nodes mend this workload, and otherwise 0.
	LikeNodes int
	// AnyNodes is set if nodes of some kind would mend it.
	AnyNodes bool
	// Accepted is set if the options count on such nodes.
	Accepted bool
}

type outcomes map[*cluster.Workload]*Outcome

func (o *Outcome) fails() bool {
	return o.Shortfall != nil && o.Shortfall.Certain || slices.ContainsFunc(o.Deadlocks, func(d Deadlock) bool { return d.Present })
}

// runs is for a play that adds nodes, and so has made no search.
func (o *Outcome) runs() bool { return o.Finished && o.Shortfall == nil && !o.stands }

// OutcomeOf plays the whole release the first time that it is asked.
func (w *World) OutcomeOf(workload *cluster.Workload) Outcome {
	if w.outcomes == nil {
		w.outcomes = w.judgeRelease()
	}
	return *w.outcomes[workload]
}

func (w *World) judgeRelease() outcomes {
	played := w.released
	found := w.playRelease(played)
	anyFails := func(all outcomes) bool {
		return slices.ContainsFunc(played, func(workload *cluster.Workload) bool { return all[workload].fails() })
	}
	for _, other := range otherTurns(w.released) {
		if anyFails(found) {
			break
		}
		if raced := w.playRelease(other); anyFails(raced) {
			for _, outcome := range raced {
				outcome.Races = outcome.fails()
			}
			played, found = other, raced
		}
	}
	if !w.Options.NodesFixed && slices.ContainsFunc(played, func(workload *cluster.Workload) bool { return w.wantsNodes(workload, found[workload]) }) {
		w.weighGrowth(played, found)
	}
	return found
}

// otherTurns returns other orders in which the controllers may act: the reverse, and for a small release each workload first.
func otherTurns(released []*cluster.Workload) (orders [][]*cluster.Workload) {
	const small = 4
	if len(released) < 2 {
		return nil
	}
	for first := 0; first < len(released) && (first == 0 || len(released) > 2 && len(released) <= small); first++ {
		rotated := slices.Concat(released[first:], released[:first])
		reversed := slices.Clone(rotated)
		slices.Reverse(reversed)
		orders = append(orders, rotated, reversed)
	}
	return orders[1:]
}

// wantsNodes reports whether all that a workload fails by is a want of nodes. No other node can take a DaemonSet's pod.
func (w *World) wantsNodes(workload *cluster.Workload, outcome *Outcome) bool {
	lasts := func(d Deadlock) bool {
		return d.Present && !d.Growable && (!d.Excludes() || w.Placement.Confined(d.Pod))
	}
	return outcome.fails() && (outcome.Shortfall == nil || outcome.Shortfall.Growable) && !slices.ContainsFunc(outcome.Deadlocks, lasts) &&
		!workload.Is(cluster.KindDaemonSet) && workload.Controller.Desired() <= cluster.MaxPods
}

// weighGrowth plays the release again with nodes of any kind and with like nodes, and lets pass what the options count on.
func (w *World) weighGrowth(played []*cluster.Workload, found outcomes) {
	mark := w.fork()
	set(w, &w.addsAnyNode, true)
	withAny, withLike, added := w.playRelease(played), outcomes{}, 0
	w.rollback(mark)
	if !w.Options.NodesAny {
		w.withLikeNodes(w.Nodes.None(), w.Nodes.None(), len(played), func(grown *World) {
			withLike, added = grown.playRelease(played), grown.addedByRelease
		})
	}
	for _, workload := range played {
		outcome := found[workload]
		if !w.wantsNodes(workload, outcome) {
			continue
		}
		growth := &Growth{AnyNodes: withAny[workload].runs()}
		if like := withLike[workload]; like != nil && like.runs() {
			growth.LikeNodes, growth.AnyNodes = max(added, 1), true
		}
		if outcome.Growth, growth.Accepted = growth, w.Options.NodesAny && growth.AnyNodes || w.Options.NodesAdd && growth.LikeNodes > 0; growth.Accepted {
			outcome.accept()
		}
	}
}

// accept turns what fails into information.
func (o *Outcome) accept() {
	if o.Ports = nil; o.Shortfall != nil {
		o.Shortfall.Certain = false
	}
	for i := range o.Deadlocks {
		deadlock := &o.Deadlocks[i]
		deadlock.Present, deadlock.Predicted = false, deadlock.Present || deadlock.Predicted
	}
}
