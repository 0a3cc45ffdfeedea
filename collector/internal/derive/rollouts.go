package derive

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Deadlock is the verdict on a workload's rollouts, for one cause.
type Deadlock struct {
	Cause              cluster.Cause
	Present, Predicted bool
	// HasSlots is set for Deployments, to which the numbers below apply.
	HasSlots bool
	Slots    int
	// RequiredMaxUnavailable is the smallest maxUnavailable that avoids the
	// deadlock. It is 0 if there is no deadlock, or no slot to roll into.
	RequiredMaxUnavailable int
}

// Deadlocks returns a verdict for each way in which a Deployment's or DaemonSet's pods exclude each other.
func (e *Evaluation) Deadlocks(group *cluster.Group) []Deadlock {
	workload := group.Object
	if workload == nil || workload.Kind != cluster.KindDeployment && workload.Kind != cluster.KindDaemonSet ||
		group.Partial || !e.knows(cluster.KindNode) || !mayExclude(group) {
		return nil
	}
	latest, known := e.latestTemplate(group)
	if !known {
		return nil
	}
	described := e.describeRollout(group, &latest)
	described.exclusions = e.exclusions(&described)
	if len(described.exclusions) == 0 {
		return nil
	}
	judge := func(x *exclusion) Deadlock { return e.daemonSetDeadlock(&described, x) }
	if workload.Kind == cluster.KindDeployment {
		open, known := e.openNodes(&described)
		if !known {
			return nil
		}
		judge = func(x *exclusion) Deadlock { return e.deploymentDeadlock(&described, x, open) }
	}
	var verdicts []Deadlock
	for i := range described.exclusions {
		verdict := judge(&described.exclusions[i])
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
	d.Present, d.Predicted = d.Present || other.Present, d.Predicted || other.Predicted
	d.Slots = min(d.Slots, other.Slots)
	d.RequiredMaxUnavailable = max(d.RequiredMaxUnavailable, other.RequiredMaxUnavailable)
}

func mayExclude(group *cluster.Group) bool {
	excludes := func(placement *cluster.Placement) bool { return len(placement.Ports)+len(placement.AntiAffinity) > 0 }
	return excludes(group.Object.Template.Placement) ||
		slices.ContainsFunc(group.Pods, func(pod *cluster.Member) bool { return excludes(pod.Placement) })
}

// daemonSetDeadlock needs no slots: a surge pod must run on the very node of the pod that it replaces.
func (e *Evaluation) daemonSetDeadlock(r *rollout, x *exclusion) Deadlock {
	verdict := Deadlock{Cause: x.cause}
	set := r.group.Object
	if set.Strategy.Type != cluster.RollingUpdate || set.Strategy.MaxSurge.Value == 0 {
		return verdict
	}
	targets := e.daemonTargets(set)
	if x.domains != nil {
		targets.Keep(x.domains.Labelled)
	}
	verdict.Present = slices.ContainsFunc(x.blockers, targets.Has)
	verdict.Predicted = x.nextRevision && !targets.Empty()
	return verdict
}

// openNodes returns the eligible nodes that the Deployment holds, or that are free of other holders and have room.
func (e *Evaluation) openNodes(r *rollout) (cluster.NodeSet, bool) {
	closed := e.closedByOthers(r.group, e.hostPorts(r.incoming.Placement))
	if !e.repelledByOthers(r.group, &r.incoming, closed) {
		return nil, false
	}
	open := e.withRoomFor(r.incoming.Demand).Clone()
	for _, pod := range r.group.Pods {
		open.Add(pod.Node)
	}
	open.Exclude(closed)
	for _, pod := range r.current {
		open.Add(pod.Node)
	}
	return open.Keep(e.eligible(&r.incoming).clone()), true
}

func (e *Evaluation) deploymentDeadlock(r *rollout, x *exclusion, open cluster.NodeSet) Deadlock {
	deployment := r.group.Object
	verdict := Deadlock{Cause: x.cause, HasSlots: true, Slots: e.slots(r, x, open)}
	replicas := deployment.Desired()
	if replicas == 0 || deployment.Strategy.Type != cluster.RollingUpdate {
		return verdict
	}
	// The controller removes an old pod only while more than this many pods would be left.
	keep := replicas - maxUnavailable(deployment)
	stuck := func(oldPodsHoldSlots bool, standing []*cluster.Member) bool {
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
			verdict.RequiredMaxUnavailable = max(verdict.RequiredMaxUnavailable, required)
		}
		return true
	}
	frees := func(node int32) bool { return x.frees(node, open) }
	if len(r.outdated) > 0 && !deployment.Deployment.Paused {
		verdict.Present = stuck(slices.ContainsFunc(x.blockers, frees), r.outdated)
	}
	// The next rollout starts from where this one ends: with its pods placed, as far as slots allow.
	placed := nodesOf(r.current, func(*cluster.Member) bool { return true })
	willHoldSlots := slices.ContainsFunc(placed, frees) || len(placed) < replicas && verdict.Slots > 0
	verdict.Predicted = stuck(x.nextRevision && willHoldSlots, r.current)
	return verdict
}

// hasVacancy reports whether an open node is outside the domains of the pods.
func (x *exclusion) hasVacancy(open cluster.NodeSet, pods []*cluster.Member) bool {
	held := make(cluster.NodeSet, len(open))
	for _, pod := range pods {
		x.domains.AddTo(held, x.domains.Of(pod.Node))
	}
	return !open.Within(held)
}

func (e *Evaluation) slots(r *rollout, x *exclusion, open cluster.NodeSet) int {
	if x.domains == nil {
		return open.Count()
	}
	slots := x.domains.CountIn(open)
	if open.Within(x.domains.Labelled) {
		return slots
	}
	// The term does not apply on a node that lacks its key: a port, another term or room sets the limit there.
	unlabelled := open.Clone().Exclude(x.domains.Labelled)
	roomy := e.nodes.None()
	for node := range unlabelled.All() {
		if r.allowsOnePodOn(node) {
			slots++
		} else {
			slots += e.podsThatFit(node, r.incoming.Demand)
			roomy.Add(node)
		}
	}
	for _, pod := range r.group.Pods {
		if roomy.Has(pod.Node) {
			slots++
		}
	}
	return slots
}
