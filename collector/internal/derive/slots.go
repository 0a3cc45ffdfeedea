package derive

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// exclusionDeadlocks returns a verdict for each way in which the workload's pods keep each other off nodes.
func exclusionDeadlocks(v *View, r *rollout) (verdicts []Deadlock) {
	if len(r.exclusions) == 0 {
		return nil
	}
	judge := func(x *exclusion) Deadlock { return daemonSetDeadlock(v, r, x) }
	if r.workload.Is(cluster.KindDeployment) {
		open := openNodes(v, r)
		judge = func(x *exclusion) Deadlock { return deploymentDeadlock(v, r, x, open) }
	}
	for i := range r.exclusions {
		verdict := judge(&r.exclusions[i])
		verdict.Key, verdict.Pod = r.exclusions[i].key, r.incoming
		if last := len(verdicts) - 1; last >= 0 && verdicts[last].Cause == verdict.Cause {
			verdicts[last].worsen(verdict)
		} else {
			verdicts = append(verdicts, verdict)
		}
	}
	return verdicts
}

// worsen merges the verdict on another anti-affinity key.
func (d *Deadlock) worsen(other Deadlock) {
	if other.Slots < d.Slots {
		d.Key = other.Key
	}
	d.Present, d.Predicted = d.Present || other.Present, d.Predicted || other.Predicted
	d.Slots = min(d.Slots, other.Slots)
	d.RequiredMaxUnavailable = max(d.RequiredMaxUnavailable, other.RequiredMaxUnavailable)
}

// daemonSetDeadlock needs no slots: a surge pod must run on the very node of the pod that it replaces.
func daemonSetDeadlock(v *View, r *rollout, x *exclusion) Deadlock {
	verdict := Deadlock{Cause: x.cause}
	set := r.workload.Controller
	if set.Strategy.Type != cluster.RollingUpdate || set.Strategy.MaxSurge.Value == 0 {
		return verdict
	}
	targets := daemonTargets(v, set)
	if x.domains != nil {
		targets.Keep(x.domains.Labelled)
	}
	verdict.Present = slices.ContainsFunc(x.blockers, targets.Has)
	verdict.Predicted = x.nextRevision && !targets.Empty()
	return verdict
}

// openNodes returns the eligible nodes that the Deployment holds, or that are free of other holders and have room.
func openNodes(v *View, r *rollout) cluster.NodeSet {
	open := v.Placement.WithRoomAfterPreemption(&r.incoming.PodSpec)
	for _, pod := range r.workload.Pods {
		open.Add(pod.Node)
	}
	open.Exclude(v.Placement.ClosedByOthers(r.incoming))
	for _, pod := range r.current {
		open.Add(pod.Node)
	}
	return v.Placement.KeepTied(r.incoming, open).Keep(v.Placement.Eligible(&r.incoming.PodSpec))
}

func deploymentDeadlock(v *View, r *rollout, x *exclusion, open cluster.NodeSet) Deadlock {
	deployment := r.workload.Controller
	verdict := Deadlock{Cause: x.cause, HasSlots: true, Slots: countSlots(v, r, x, open)}
	replicas := deployment.Desired()
	if replicas == 0 || deployment.Strategy.Type != cluster.RollingUpdate {
		return verdict
	}
	// The controller removes an old pod only while more than this many pods would be left.
	keep := replicas - maxUnavailable(deployment)
	stuck := func(oldPodsHoldSlots bool, standing []*cluster.PodInfo) bool {
		if !x.sameRevision {
			// New pods can share a slot, so one that no old pod holds is enough.
			return oldPodsHoldSlots && verdict.Slots <= keep && !x.hasVacancy(open, standing)
		}
		required := replicas - verdict.Slots
		if oldPodsHoldSlots { // the last old pod must go before its slot can be used
			required++
		}
		if required <= replicas-keep {
			return false
		}
		if verdict.Slots > 0 {
			// By another rule, such as a port, an old pod may yet stand on the only node of a slot.
			if !oldPodsHoldSlots && slices.ContainsFunc(r.exclusions, func(other exclusion) bool { return other.nextRevision }) && !x.nextRevision {
				required++
			}
			verdict.RequiredMaxUnavailable = max(verdict.RequiredMaxUnavailable, required)
		}
		return true
	}
	frees := func(node int32) bool { return x.frees(node, open) }
	if len(r.outdated) > 0 && !deployment.Deployment.Paused {
		verdict.Present = stuck(slices.ContainsFunc(x.blockers, frees), r.outdated)
	}
	// The next rollout starts from where this one ends: with its pods placed, as far as slots allow.
	placed := nodesOf(r.current, func(*cluster.PodInfo) bool { return true })
	willHoldSlots := slices.ContainsFunc(placed, frees) || len(placed) < replicas && verdict.Slots > 0
	verdict.Predicted = stuck(x.nextRevision && willHoldSlots, r.current)
	return verdict
}

// hasVacancy reports whether an open node is outside the domains of the pods.
func (x *exclusion) hasVacancy(open cluster.NodeSet, pods []*cluster.PodInfo) bool {
	held := make(cluster.NodeSet, len(open))
	for _, pod := range pods {
		x.domains.AddTo(held, x.domains.Of(pod.Node))
	}
	return !open.Within(held)
}

func countSlots(v *View, r *rollout, x *exclusion, open cluster.NodeSet) int {
	if x.domains == nil {
		return open.Count()
	}
	slots := x.domains.CountIn(open)
	if open.Within(x.domains.Labelled) {
		return slots
	}
	// The term does not apply on a node that lacks its key: a port, another term or room sets the limit there.
	unlabelled := open.Clone().Exclude(x.domains.Labelled)
	roomy := v.Nodes.None()
	for node := range unlabelled.All() {
		if r.allowsOnePodOn(node) {
			slots++
		} else {
			slots += v.Placement.PodsThatFit(node, r.incoming.Resources)
			roomy.Add(node)
		}
	}
	for _, pod := range r.workload.Pods {
		if roomy.Has(pod.Node) {
			slots++
		}
	}
	return slots
}
