package simulate

import (
	"cmp"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// releaseShare is the steps that each workload of a release gets. That is played once, and not at every scrape.
const releaseShare = 2_000_000

// change is one workload's part in a release.
type change struct {
	*rollout
	*Outcome
	// steps is what is left of its share.
	steps int
	// found is how its rolling update can get stuck, and stuck what has stopped it in the end.
	found, stuck *Deadlock
}

// turn lets one workload act, out of its own share.
func (c *change) turn(act func() bool) bool {
	c.w.steps = c.steps
	c.missPreempted()
	progress := act()
	c.steps = c.w.steps
	return progress
}

// missPreempted notices the pods that another workload of the release has preempted, so that they are made again.
func (c *change) missPreempted() {
	missed := func(fresh bool) func(*cluster.PodInfo) bool {
		return func(pod *cluster.PodInfo) bool {
			if pod.Gone {
				if c.w.refund(pod, true); fresh && c.podsDiffer() {
					c.distinct = append(c.distinct, c.w.podOf(c.workload, pod.PodSpec))
				}
			}
			return pod.Gone
		}
	}
	c.old, c.fresh = slices.DeleteFunc(c.old, missed(false)), slices.DeleteFunc(c.fresh, missed(true))
}

// untilRest gives the workloads turns until none moves.
func untilRest(changes []*change, act func(*change) bool) {
	for progress := true; progress; {
		progress = false
		for _, c := range changes {
			progress = c.turn(func() bool { return act(c) }) || progress
		}
	}
}

// playRelease lets the controllers act side by side, in this order. What scales goes first, since it may take what a rolling update needs.
func (w *World) playRelease(order []*cluster.Workload) outcomes {
	defer w.rollback(w.fork())
	set(w, &w.measures, true)
	w.addedByRelease = 0
	found := outcomes{}
	var daemons, others, jobs []*cluster.Workload
	for _, workload := range order {
		applied := cmp.Or(workload.Manifest, &cluster.Manifest{})
		switch found[workload] = (&Outcome{Finished: true}); {
		case applied.Refusal != nil:
			found[workload].Shortfall = &Shortfall{Refused: applied.Refusal, Certain: true}
		case workload.Partial || !w.Known.Has(cluster.KindNode) || workload.Controller.Job != nil && !applied.CreatesPods:
		case workload.Controller.Job != nil && applied.RunsFirst:
			w.playJob(workload, found[workload])
		case workload.Controller.Job != nil:
			jobs = append(jobs, workload)
		case workload.Is(cluster.KindDaemonSet): // its pods have no choice of node
			daemons = append(daemons, workload)
		default:
			others = append(others, workload)
		}
	}
	var serving []*change
	for _, workload := range slices.Concat(daemons, others) {
		serving = append(serving, w.begin(workload, found[workload]))
	}
	// A Job that finds no room in the end may slip in before the others have taken it.
	early := outcomes{}
	for _, workload := range jobs {
		early[workload] = &Outcome{}
		w.playJob(workload, early[workload])
	}
	untilRest(serving, func(c *change) bool { return len(c.old) == 0 && c.fill() })
	untilRest(serving, (*change).roll)
	for _, c := range serving {
		c.turn(c.noteStandstill)
	}
	// What is left to learn is whether the new pods would fit once the old ones were out of the way.
	for _, c := range serving {
		c.removeAll()
	}
	untilRest(serving, (*change).fill)
	for _, c := range serving {
		c.turn(c.countPods)
	}
	for _, c := range serving {
		c.turn(c.conclude)
	}
	w.noteAdded()
	for _, workload := range jobs {
		w.playJob(workload, found[workload])
		found[workload].Races = found[workload].fails() && !early[workload].fails()
	}
	return found
}

// playJob gives the room back, since Jobs need not run at the same time.
func (w *World) playJob(workload *cluster.Workload, outcome *Outcome) {
	defer w.rollback(w.fork())
	c := w.begin(workload, outcome)
	c.turn(c.fill)
	c.turn(c.countPods)
	c.turn(c.conclude)
	w.noteAdded()
}

func (w *World) noteAdded() {
	total := 0
	for _, addition := range w.added() {
		total += addition.Count
	}
	w.addedByRelease = max(w.addedByRelease, total)
}

// begin deletes the pods that need not wait for any other.
func (w *World) begin(workload *cluster.Workload, outcome *Outcome) *change {
	current, outdated, leaving, _ := derive.PodsByRevision(w.View, workload)
	c := &change{rollout: newRollout(newController(w, workload, current, outdated, leaving)), Outcome: outcome, steps: releaseShare}
	c.vacated = w.Nodes.None()
	slices.SortFunc(c.fresh, cluster.CompareAge)
	surplus := c.pending
	switch {
	case workload.Controller.Job != nil: // its pods can take turns
		c.replicas = min(c.replicas, 1)
	case !workload.Is(cluster.KindDaemonSet) && len(c.fresh) > c.replicas:
		c.fresh, surplus = slices.Clip(c.fresh[:c.replicas]), slices.Concat(surplus, c.fresh[c.replicas:])
	}
	for _, pod := range surplus {
		w.delete(pod)
	}
	c.pending = nil
	if replacesByTemplate(workload) && len(c.old) > 0 {
		c.look(c.incoming)
	}
	if !c.underWay() || c.unmodelled == placement.UnknownNamespaces {
		c.removeAll()
	}
	if workload.Is(cluster.KindDaemonSet) {
		c.listDaemons()
	} else if workload.Is(cluster.KindStatefulSet) {
		c.listOrdinals()
	}
	return c
}

// roll takes a rolling update as far as it goes. The verdict is taken anew whenever another workload has opened a way for it.
func (c *change) roll() (progress bool) {
	if len(c.old) == 0 {
		return c.fill()
	}
	if c.w.grows() && !c.workload.Is(cluster.KindDaemonSet) { // whatever the choices, a node comes
		return c.advance()
	}
	c.look(c.incoming)
	found := c.deadlock(everyStall)
	if !c.workload.Is(cluster.KindDaemonSet) {
		progress = c.advance()
	} else if progress = found == nil; progress {
		c.removeAll()
		c.fill()
	}
	if progress || c.found == nil {
		c.found = found
	}
	return progress
}

func (c *change) noteStandstill() bool {
	if c.stands = len(c.old) > 0; c.stands && c.found == nil && c.unmodelled == placement.AllModelled && !c.w.exhausted() && !c.w.grows() {
		c.stuck = &Deadlock{Stall: c.stall()}
	}
	return false
}

// countPods finds the shortfall, and gives the workload the pods that it ends with.
func (c *change) countPods() bool {
	w := c.w
	c.Displaced = slices.DeleteFunc(slices.Clone(c.displaced), func(pod *cluster.PodInfo) bool { return pod.Workload == c.workload })
	if c.Shortfall = c.shortfall(); len(c.fresh)+len(c.pending) == 0 && c.replicas > 0 {
		c.pending = []*cluster.PodInfo{new(*c.incoming)} // a budget is judged even for pods that cannot be created
	}
	pods := slices.Clone(c.fresh)
	for _, pod := range c.pending {
		waiting := w.Placement.Place(pod, cluster.NoNode)
		waiting.Ready = false
		pods = append(pods, waiting)
	}
	set(w, &c.workload.Pods, pods)
	return false
}

func (c *change) shortfall() *Shortfall {
	w, fitting := c.w, min(len(c.fresh), c.replicas)
	found := &Shortfall{Desired: c.replicas, Fitting: fitting, Certain: true}
	room, limit := w.quotaRoom(c.incoming)
	uncreated := c.replicas - fitting - len(c.pending)
	switch claim, missing := c.missingClaim(); {
	case missing:
		found.Fitting = 0
		found.Stall = Stall{Cause: cluster.CauseVolumeUnbound, Pod: c.incoming, Obstacles: []placement.Obstacle{{Reason: placement.ClaimUnusable{Claim: claim}}}}
	case c.replicas == 0 && c.workload.Is(cluster.KindDaemonSet):
		found.Stall, found.Certain = w.unschedulable(c.incoming), false
	case room < uncreated:
		found.Stall, found.Fitting = Stall{Cause: cluster.CauseQuota, Pod: c.incoming, Quota: &limit}, fitting+len(c.pending)+room
	case len(c.pending) > 0:
		found.Stall, found.Unmodelled = w.unschedulable(c.pending[0]), w.Placement.UnmodelledIn(c.incoming)
		found.Certain = found.Unmodelled == placement.AllModelled
	case c.lacksDevices():
		found.Stall, found.Fitting = w.unschedulable(c.withDevices()), 0
	case c.available() < len(c.fresh):
		found.Stall, found.Fitting = c.stall(), c.available()
	}
	// The pods that find no node would exist all the same.
	w.charge(c.incoming, max(0, min(room, uncreated)))
	if found.Cause == cluster.CauseNone {
		return nil
	}
	return found
}

// lacksDevices reports whether its pods ask for something that no node advertises. One that has a node shows that a driver provides it.
func (c *change) lacksDevices() bool {
	w, needs := c.w, c.workload.Controller.Template.Resources
	return !w.addsAnyNode && c.replicas > 0 && slices.ContainsFunc(needs.Usage, func(usage cluster.Usage) bool {
		return w.Placement.Unadvertised(usage) && !slices.ContainsFunc(c.workload.Pods, func(pod *cluster.PodInfo) bool {
			return pod.Placed() && slices.ContainsFunc(pod.Resources.Usage, func(held cluster.Usage) bool { return held.Name == usage.Name })
		})
	})
}

// withDevices returns the new pod with the requests that no node advertises, which a simulation leaves out.
func (c *change) withDevices() *cluster.PodInfo {
	record := *c.incoming.Pod
	record.Resources = c.workload.Controller.Template.Resources
	return &cluster.PodInfo{Pod: &record, Workload: c.workload, Node: cluster.NoNode}
}

// missingClaim trusts a dump to hold every claim, unless a running pod of the workload shows that one exists.
func (c *change) missingClaim() (placement.Claim, bool) {
	for _, claim := range c.w.Placement.ClaimsOf(c.incoming) {
		inUse := slices.ContainsFunc(c.workload.Pods, func(pod *cluster.PodInfo) bool {
			return pod.Placed() && pod.Claims != nil && slices.Contains(pod.Claims.List, claim.Name)
		})
		if claim.Record == nil && !inUse && c.replicas > 0 && (c.w.Known.Has(cluster.KindClaim) || c.w.Options.FromDump) {
			claim.State = placement.ClaimMissing
			return claim, true
		}
	}
	return placement.Claim{}, false
}

// conclude judges the state in which the release ends, and the rollout after it.
func (c *change) conclude() bool {
	w := c.w
	if c.Finished = !w.exhausted(); w.grows() { // only whether it runs is wanted
		return false
	}
	if c.Ports = derive.PortConflictsOf(w.View, c.workload); c.Ports != nil {
		if c.Ports.Oldest = nil; c.Ports.Pending > 0 && !c.podsDiffer() {
			c.Ports.Pending = c.replicas - len(c.fresh)
		}
	}
	if drain := derive.DrainOf(w.View, c.workload); drain != nil && len(drain.Strict) > 0 {
		c.Drain = &derive.Drain{Strict: copies(drain.Strict)}
	}
	// Its own old pods are not all that is in its way, but it would run if every rollout of the release had finished.
	if c.stuck != nil && c.Shortfall == nil && !c.stuck.Excludes() {
		c.found = c.stuck
	}
	if c.found != nil {
		c.found.Present = true
		c.record(c.found)
	}
	if c.Finished && replacesByTemplate(c.workload) && c.unmodelled != placement.UnknownNamespaces {
		defer w.rollback(w.fork())
		c.Finished = c.predict(c.found != nil || c.Shortfall != nil, everyStall)
	}
	c.Deadlocks = c.verdicts
	return false
}

// copies keeps the counts of budgets as they are now.
func copies(budgets []*derive.Budget) (kept []*derive.Budget) {
	for _, budget := range budgets {
		kept = append(kept, new(*budget))
	}
	return kept
}
