package simulate

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Deadlock is the verdict on a workload's rollouts, for one cause.
type Deadlock struct {
	Stall
	Present, Predicted bool
	// HasSlots is set for a Deployment whose pods exclude each other by a port or by anti-affinity.
	HasSlots bool
	Slots    int
	// Key is the topology key of the anti-affinity.
	Key string
	// RequiredMaxUnavailable is the smallest maxUnavailable that avoids the deadlock. It is 0 if there
	// is no deadlock, if finding it takes too many steps, or if NoSettingHelps.
	RequiredMaxUnavailable int
	NoSettingHelps         bool

	// exclusions holds the causes of the exclusions that are to blame, if any is.
	exclusions []cluster.Cause
}

// exclusionCauses are those whose gauges are published even at 0.
var exclusionCauses = []cluster.Cause{cluster.CausePortConflict, cluster.CauseAntiAffinity}

// Excludes reports whether the verdict is about pods that keep each other off nodes.
func (d *Deadlock) Excludes() bool { return slices.Contains(exclusionCauses, d.Cause) }

// shareOf returns the steps that one workload gets in a scrape. Only pods that exist buy more, since any number can be declared.
func shareOf(workload *cluster.Workload) int { return 3000 + len(workload.Pods) }

// Deadlocks judges the rollout of a Deployment or a DaemonSet that is under way, and then the next one.
// If that does not fit the workload's share of steps, finished is false and only what was found is returned.
func (w *World) Deadlocks(workload *cluster.Workload) (verdicts []Deadlock, finished bool) {
	if !replacesByTemplate(workload) || workload.Partial || workload.Incomplete || !w.Known.Has(cluster.KindNode) {
		return nil, true
	}
	current, outdated, leaving, sure := derive.PodsByRevision(w.View, workload)
	if !sure || len(current) == len(workload.Pods) && len(current) > 0 && w.plainlySafe(workload) {
		return nil, true
	}
	defer w.rollback(w.fork())
	w.steps = shareOf(workload)
	r := newRollout(newController(w, workload, current, outdated, leaving))
	if r.unmodelled == placement.UnknownNamespaces {
		return nil, true
	}
	var present *Deadlock
	if len(outdated) > 0 {
		present = r.present(slices.ContainsFunc(leaving, func(pod *cluster.PodInfo) bool { return derive.Leaving(w.View, pod) }))
	}
	finished = present != nil || !w.exhausted()
	if r.record(present); len(w.Quotas[workload.Namespace]) > 0 || w.nodesMatter(r.incoming) {
		finished = r.predict(present != nil, lasting) && finished
	}
	return r.verdicts, finished
}

// plainlySafe tries the shortcut on a workload at rest before anything is set up for a play, since that settles nearly all of them.
func (w *World) plainlySafe(workload *cluster.Workload) bool {
	pod := slices.MaxFunc(workload.Pods, cluster.CompareAge)
	nodesMatter := w.nodesMatter(pod)
	if !nodesMatter && len(w.Quotas[pod.Namespace]) == 0 {
		return true
	}
	if !workload.Is(cluster.KindDeployment) || placement.MayExclude(pod) {
		return false
	}
	var outlook *placement.Outlook
	if nodesMatter {
		outlook = w.Placement.OutlookOf(pod, workload.Pods)
	}
	keep := workload.Controller.Desired() - derive.MaxUnavailable(workload.Controller)
	return w.provenSafe(pod, keep, outlook, workload.Pods) > keep
}

// nodesMatter is false for the many pods that no node could stop, but by a shortage that a new node would mend.
func (w *World) nodesMatter(pod *cluster.PodInfo) bool {
	surgesOnItsNode := pod.Workload.Is(cluster.KindDaemonSet) && pod.Workload.Controller.Strategy.MaxSurge.Value > 0
	return w.Options.NodesFixed || surgesOnItsNode ||
		placement.MayExclude(pod) || w.Placement.Confined(pod) || slices.ContainsFunc(w.Placement.ClaimsOf(pod), placement.Claim.Exclusive)
}

// rollout is a controller, and what has been found about its rolling updates.
type rollout struct {
	*controller
	unmodelled placement.Unmodelled
	// outlook is what the scheduler's rules leave to it. It is nil until it is needed.
	outlook  *placement.Outlook
	verdicts []Deadlock
}

func newRollout(c *controller) *rollout {
	return &rollout{controller: c, unmodelled: c.w.Placement.UnmodelledIn(c.incoming)}
}

// rolls reports whether old pods must wait for new ones.
func (r *rollout) rolls() bool {
	record := r.workload.Controller
	if record.Strategy.Type != cluster.RollingUpdate || record.Deleting {
		return false
	}
	return record.Kind == cluster.KindDeployment && r.keep > 0 || record.Kind == cluster.KindDaemonSet && record.Strategy.MaxSurge.Value > 0
}

func (r *rollout) underWay() bool {
	deployment := r.workload.Controller.Deployment
	return len(r.old) > 0 && r.rolls() && (deployment == nil || !deployment.Paused)
}

// look takes the outlook for a new pod as the world now stands, and starts a verdict for each cause of exclusion that has none yet.
func (r *rollout) look(pod *cluster.PodInfo) {
	r.outlook = r.w.Placement.OutlookOf(pod, slices.Concat(r.old, r.fresh))
	earlier := len(r.verdicts)
	for _, exclusion := range r.outlook.Exclusions {
		verdict := Deadlock{Stall: Stall{Cause: exclusion.Cause, Pod: pod}, Key: exclusion.Key, HasSlots: r.workload.Is(cluster.KindDeployment)}
		if verdict.HasSlots {
			verdict.Slots = exclusion.Slots
		}
		if at := r.verdictOn(exclusion.Cause); at < 0 {
			r.verdicts = append(r.verdicts, verdict)
		} else if at >= earlier && verdict.Slots < r.verdicts[at].Slots {
			r.verdicts[at] = verdict
		}
	}
}

// verdictOn returns the place of a cause's verdict, or -1.
func (r *rollout) verdictOn(cause cluster.Cause) int {
	return slices.IndexFunc(r.verdicts, func(d Deadlock) bool { return d.Cause == cause })
}

// record adds a deadlock to the verdicts. It may be nil.
func (r *rollout) record(found *Deadlock) {
	if found == nil {
		return
	}
	if len(found.exclusions) == 0 {
		r.verdicts = append(r.verdicts, *found)
	}
	for _, cause := range found.exclusions {
		known := &r.verdicts[r.verdictOn(cause)]
		known.Present, known.Predicted = known.Present || found.Present, known.Predicted || found.Predicted
		known.RequiredMaxUnavailable = max(known.RequiredMaxUnavailable, found.RequiredMaxUnavailable)
	}
}

// present judges the rollout under way. An exclusion counts as soon as the rollout is bound to run into it.
// A shortage may be over by then, so it counts only once the rollout stands still for it, and not while room is about to come free.
func (r *rollout) present(makingWay bool) *Deadlock {
	if placement.MayExclude(r.incoming) || slices.ContainsFunc(r.old, placement.MayExclude) || r.workload.Is(cluster.KindDaemonSet) {
		r.look(r.incoming)
	}
	if !r.underWay() {
		return nil
	}
	var found *Deadlock
	switch {
	case r.workload.Is(cluster.KindDaemonSet):
		found = r.deadlock(everyStall)
	case len(r.verdicts) > 0:
		found = r.deadlock(onlyExclusions)
	}
	if found == nil && !makingWay && r.workload.Is(cluster.KindDeployment) {
		found = r.standstill()
	}
	if found != nil {
		// Predicted tells the alert that no autoscaler will come to the rescue.
		found.Present, found.Predicted = true, len(found.exclusions) == 0 && !found.Growable
	}
	return found
}

// standstill finds a Deployment that can neither remove an old pod nor get a new one running, and would go on without the old ones.
func (r *rollout) standstill() *Deadlock {
	w, waiting := r.w, slices.Clone(r.pending)
	for _, pod := range r.fresh {
		if _, held := w.waitingForDisk(pod); held {
			waiting = append(waiting, pod)
		} else if !pod.Available(w.Now, cluster.Seconds(r.workload.Controller.MinReady)) {
			return nil // it may yet run, or has a fault of its own
		}
	}
	if r.mayRemove() || slices.ContainsFunc(r.pending, func(pod *cluster.PodInfo) bool {
		return pod.NominatedNode != "" || pod.Reported == cluster.CauseSchedulingGated
	}) {
		return nil
	}
	refusal := derive.QuotaRefusal(w.View, r.workload)
	if len(waiting) == 0 && refusal == nil {
		return nil
	}
	if r.outlook == nil {
		r.look(r.incoming)
	}
	stall := r.stall()
	if len(waiting) > 0 {
		stall.Pod = slices.MinFunc(waiting, cluster.CompareAge)
	} else {
		stall.Refusal = refusal
	}
	r.sortOld()
	found := r.blame(stall)
	if found != nil {
		// The controller's word counts even if the template fits, since admission may add requests. One pod less then makes room.
		if r.findRemedy(found, everyStall); stall.Refusal != nil && stall.Quota == nil {
			found.RequiredMaxUnavailable, found.NoSettingHelps = r.replicas-r.keep+1, false
		}
	}
	return found
}

// predict plays the next rollout, which changes only the image, from where this one ends.
// Where a deadlock or a shortage is reported already, only exclusions are added to it.
func (r *rollout) predict(troubled bool, counted stalls) (finished bool) {
	w, next := r.w, r.w.podOf(r.workload, revised(r.workload, r.incoming.PodSpec, "(next)"))
	if troubled {
		counted = onlyExclusions
	}
	if r.anyNode, r.outlook = counted == lasting && !w.nodesMatter(next), nil; !r.anyNode {
		r.look(next)
	}
	if !r.rolls() || troubled && !placement.MayExclude(next) || r.workload.Is(cluster.KindDeployment) && r.provenSafe(next, r.keep) > r.keep {
		return true
	}
	moved := len(r.old) > 0
	r.removeAll()
	if r.workload.Is(cluster.KindDaemonSet) {
		moved = r.sampleDaemon() || moved
	} else {
		moved = r.fill() || moved
	}
	r.incoming, r.old, r.fresh, r.pending = next, slices.Concat(r.fresh, r.pending), nil, nil
	if moved && !r.anyNode {
		r.look(next)
	}
	found := r.deadlock(counted)
	if found != nil {
		found.Predicted = true
		r.record(found)
	}
	return found != nil || !w.exhausted()
}

// sampleDaemon makes sure that a DaemonSet has a pod to be replaced, if it can have one. Its other nodes would tell no more.
func (r *rollout) sampleDaemon() (started bool) {
	r.pending = nil
	if slices.ContainsFunc(r.fresh, derive.IsHealthy) {
		return false
	}
	r.old, r.fresh = r.fresh, nil
	r.removeAll()
	r.pending = []*cluster.PodInfo{r.incoming}
	r.w.charge(r.incoming, 1)
	r.schedule(0)
	r.pending = nil
	return true
}

// deadlock returns a way in which the old pods can fail to be replaced, with its remedy, or nil. It leaves the world as it was.
func (r *rollout) deadlock(counted stalls) *Deadlock {
	if r.workload.Is(cluster.KindDaemonSet) {
		return r.surgeDeadlock(counted)
	}
	r.sortOld()
	found := r.search(counted)
	if found != nil {
		r.findRemedy(found, counted)
	}
	return found
}

// surgeDeadlock judges a DaemonSet, whose new pod must start beside the old one, so that no other node can help.
func (r *rollout) surgeDeadlock(counted stalls) *Deadlock {
	w := r.w
	defer w.rollback(w.fork())
	believed, targets := counted != onlyExclusions && r.unmodelled == placement.AllModelled, derive.DaemonTargets(w.View, r.workload.Controller)
	if refusal := w.refusal(r.incoming); believed && refusal != nil && len(r.old) > 0 && len(r.pending) == 0 && len(r.old)+len(r.fresh) == targets.Count() {
		mark := w.fork()
		if w.delete(r.old[0]); w.refusal(r.incoming) == nil {
			return &Deadlock{Stall: Stall{Cause: cluster.CauseQuota, Pod: r.incoming, Quota: refusal}}
		}
		w.rollback(mark)
	}
	closed := targets.Keep(w.Nodes.Ready).Exclude(w.Placement.Open(r.incoming))
	for _, pod := range r.fresh {
		closed.Remove(pod.Node)
	}
	// The controller removes an old pod that is not ready.
	blocked := slices.DeleteFunc(slices.Clone(r.old), func(pod *cluster.PodInfo) bool { return !closed.Has(pod.Node) || !pod.Ready })
	slices.SortFunc(blocked, cluster.CompareAge)
	for _, pod := range blocked {
		surge := r.on(pod.Node)
		if open, _ := w.feasible(surge, 0, placement.ByName); w.exhausted() {
			return nil
		} else if !open.Empty() {
			continue
		}
		found := &Deadlock{Stall: w.unschedulable(surge)}
		for _, exclusion := range r.outlook.Exclusions {
			if exclusion.AcrossRevisions {
				found.exclusions = append(found.exclusions, exclusion.Cause)
			}
		}
		if len(found.exclusions) > 0 {
			return found
		}
		if w.delete(pod); believed && !found.Excludes() && !w.Placement.Open(surge).Empty() {
			return found
		}
	}
	return nil
}
