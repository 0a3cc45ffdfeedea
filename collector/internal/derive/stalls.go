package derive

import (
	"cmp"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// otherDeadlock finds what counting slots does not: a rollout that room, a quota, spread, affinity or a disk stops.
func otherDeadlock(v *View, r *rollout, counted []Deadlock) *Deadlock {
	controller := r.workload.Controller
	switch underWay := len(r.outdated) > 0; {
	case controller.Strategy.Type != cluster.RollingUpdate || controller.Deleting,
		slices.ContainsFunc(counted, func(d Deadlock) bool { return d.Present || d.Predicted && !underWay }):
		return nil
	case controller.Kind == cluster.KindDaemonSet:
		return surgeDeadlock(v, r)
	case controller.Desired() == 0 || underWay && controller.Deployment.Paused:
		return nil
	case controller.Proposed:
		return proposedDeadlock(v, r)
	case underWay:
		return presentDeadlock(v, r)
	}
	return predictedDeadlock(v, r, r.current, quotaLimits(v, r.workload, &r.incoming.PodSpec))
}

// presentDeadlock finds a Deployment that can neither remove an old pod nor get a new one running, and would go on without the old ones.
func presentDeadlock(v *View, r *rollout) *Deadlock {
	controller := r.workload.Controller
	if slices.ContainsFunc(r.workload.Pods, func(pod *cluster.PodInfo) bool {
		return pod.Terminating() && v.Nodes.Ready.Has(pod.Node) && v.Now <= pod.Deleted
	}) {
		return nil // room is about to come free
	}
	sim := newSimulation(v, r, r.incoming, r.outdated, quotaLimits(v, r.workload, &r.incoming.PodSpec))
	var waiting *cluster.PodInfo
	available := 0
	for _, pod := range r.current {
		_, held := v.Placement.DiskHeld(pod)
		switch {
		case pod.Available(v.Now, cluster.Seconds(controller.MinReady)):
			available++
		case pod.Placed() && !held, !pod.Placed() && (pod.NominatedNode != "" || pod.Reported == cluster.CauseSchedulingGated):
			return nil // it may yet run, or has a fault of its own
		case waiting == nil || cluster.CompareAge(pod, waiting) < 0:
			waiting = pod
		}
		if pod.Node != cluster.NoNode {
			sim.fresh = append(sim.fresh, pod)
		}
		if pod.Placed() {
			sim.quota.charge(&pod.PodSpec, 1)
		}
	}
	if len(r.outdated)+available > sim.keep {
		return nil
	}
	var found *Deadlock
	if waiting != nil {
		sim.quota = nil // the pod exists, so no quota refuses it
		found = sim.stall()
	} else if refusal := createFailure(v, r.workload, r.workload.Children); quotaStillRefuses(v, r.workload.Namespace, refusal) {
		// The controller's word counts, since admission may add requests that the template does not show.
		found = &Deadlock{Cause: cluster.CauseQuota, Stall: Stall{Pod: r.incoming, Refusal: refusal, Quota: sim.quota.refusing(&r.incoming.PodSpec)}}
	}
	if found == nil || !sim.oldPodsAreInTheWay() {
		return nil
	}
	found.Pod = cmp.Or(waiting, found.Pod)
	// Predicted tells the alert that no autoscaler will come to the rescue.
	found.Present, found.Predicted = true, !found.Growable
	if found.RequiredMaxUnavailable = sim.requiredMaxUnavailable(); found.Cause == cluster.CauseQuota && found.Quota == nil {
		found.RequiredMaxUnavailable = sim.replicas - sim.keep + 1
	}
	return found
}

// predictedDeadlock plays the rollout that changes only the image of these pods. The quota must have nothing of the workload charged to it.
func predictedDeadlock(v *View, r *rollout, pods []*cluster.PodInfo, quota quotaLedger) *Deadlock {
	replicas := r.workload.Controller.Desired()
	keep := replicas - maxUnavailable(r.workload.Controller)
	if keep == 0 || len(pods) == 0 {
		return nil
	}
	placing := v.Placement.DoubtAbout(r.incoming) == placement.Certain && !countedExactly(r) &&
		(v.Options.NodesFixed || r.workload.Proposed() || v.Placement.Confined(r.workload.Namespace, &r.incoming.PodSpec) ||
			slices.ContainsFunc(v.Placement.ClaimsOf(r.incoming), placement.Claim.Exclusive))
	next := r.incoming
	if placing {
		next = v.Placement.NewPod(r.workload, "", revised(r.workload, r.incoming.PodSpec, "next"))
		placing = !v.Placement.AlwaysFindsRoom(next, pods, keep, replicas)
	}
	if !placing && quota.admits(&next.PodSpec) > keep {
		return nil
	}
	sim := newSimulation(v, r, next, pods, quota)
	sim.placing = placing
	found := sim.search()
	if found == nil || found.Growable && !r.workload.Proposed() {
		return nil
	}
	found.Predicted = true
	if !r.workload.Proposed() && quota.slots(&next.PodSpec, pods) >= replicas && (!placing || v.Placement.AlwaysFindsRoom(next, pods, replicas-1, replicas)) {
		found.RequiredMaxUnavailable = 1
	} else {
		found.RequiredMaxUnavailable = sim.requiredMaxUnavailable()
	}
	return found
}

// countedExactly reports whether the slots of an exclusion tell all that a simulation could.
func countedExactly(r *rollout) bool {
	rules := r.incoming.Placement
	return len(r.exclusions) == 1 && r.exclusions[0].sameRevision && r.exclusions[0].nextRevision && len(rules.Affinity) == 0 && r.incoming.Claims == nil &&
		!slices.ContainsFunc(rules.Spread, func(constraint cluster.Spread) bool { return placement.IsHard(&constraint) })
}

// proposedDeadlock plays the rollout that a manifest would start, and if that finishes, the one after it.
func proposedDeadlock(v *View, r *rollout) *Deadlock {
	defer v.Placement.Rollback(v.Placement.Mark())
	certain := v.Placement.DoubtAbout(r.incoming) == placement.Certain
	if len(r.outdated) > 0 {
		sim := newSimulation(v, r, r.incoming, slices.Concat(r.outdated, r.current), quotaLimits(v, r.workload, &r.incoming.PodSpec))
		sim.placing = certain
		if found := sim.search(); found != nil {
			// The gate reports a deadlock that more nodes could mend as a prediction, which is only for information.
			found.Present, found.Predicted, found.RequiredMaxUnavailable = !found.Growable, found.Growable, sim.requiredMaxUnavailable()
			return found
		}
	}
	for _, pod := range r.outdated {
		v.Placement.Evict(pod)
	}
	pods := slices.DeleteFunc(slices.Clone(r.current), func(pod *cluster.PodInfo) bool { return pod.Node == cluster.NoNode })
	quota := quotaLimits(v, r.workload, &r.incoming.PodSpec)
	if quota.admits(&r.incoming.PodSpec) < r.workload.Controller.Desired() {
		return nil // WorkloadWillNotFit tells this, as it does of the pods that find no node
	}
	for len(pods) < r.workload.Controller.Desired() {
		placed := placePod(v, r.incoming, nil)
		if placed == nil {
			return nil
		}
		pods = append(pods, placed)
	}
	return predictedDeadlock(v, r, pods, quota)
}

// surgeDeadlock judges a DaemonSet whose new pod must start beside the old one, so that no other node can help.
func surgeDeadlock(v *View, r *rollout) *Deadlock {
	if r.workload.Controller.Strategy.MaxSurge.Value == 0 || v.Placement.DoubtAbout(r.incoming) != placement.Certain {
		return nil
	}
	old, underWay := r.current, len(r.outdated) > 0
	if underWay {
		old = r.outdated
	}
	found := &Deadlock{Present: underWay, Predicted: true, Stall: Stall{Pod: r.incoming}}
	quota := quotaLimits(v, r.workload, &r.incoming.PodSpec)
	targets := daemonTargets(v, r.workload.Controller)
	if found.Quota = quota.limiting(&r.incoming.PodSpec); quota.admits(&r.incoming.PodSpec) == targets.Count() && len(old) == targets.Count() && len(old) > 0 {
		found.Cause = cluster.CauseQuota
		return found
	}
	found.Quota = nil
	full := targets.Keep(v.Nodes.Ready).Exclude(v.Placement.WithRoomAfterPreemption(&r.incoming.PodSpec))
	for _, pod := range r.current {
		if underWay {
			full.Remove(pod.Node)
		}
	}
	defer v.Placement.Rollback(v.Placement.Mark())
	for _, pod := range slices.SortedFunc(slices.Values(old), cluster.CompareAge) {
		if !full.Has(pod.Node) || !pod.Ready { // the controller removes an old pod that is not ready
			continue
		}
		spec := r.incoming.PodSpec
		spec.Pin = pod.NodeName
		surge := v.Placement.NewPod(r.workload, "", spec)
		cause, obstacles := LastObstacles(v, surge)
		if v.Placement.Evict(pod); cause == cluster.CauseInsufficientResources && v.Placement.PodsThatFit(v.Nodes.Index(spec.Pin), spec.Resources) > 0 {
			found.Cause, found.Pod, found.Obstacles = cause, surge, obstacles
			return found
		}
	}
	return nil
}

// placePod puts a pod on a node, by preemption if need be, and on one of the preferred nodes if it can. It returns nil if there is none.
func placePod(v *View, pod *cluster.PodInfo, preferred cluster.NodeSet) *cluster.PodInfo {
	open := v.Placement.Open(pod)
	if open.Empty() {
		if node, _ := v.Placement.Preempt(pod, placement.ByName); node != cluster.NoNode {
			return v.Placement.Place(pod, node)
		}
		return nil
	}
	if preferred != nil && open.Intersects(preferred) {
		open.Keep(preferred)
	}
	return v.Placement.Place(pod, v.Placement.Choose(pod, open, placement.Spreading))
}
