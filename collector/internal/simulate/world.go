// Package simulate plays changes out on a view of the cluster, and undoes them.
package simulate

import (
	"math"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// World is a view that can change: its nodes, pods, quotas and budgets share one journal. One goroutine uses it at a time.
//
// Work is counted in steps and never in time, so that every scrape and every replica gives the same answer.
type World struct {
	*derive.View
	// quotas holds what is left in each namespace, from its first use.
	quotas map[string][]derive.QuotaLimit
	// steps is what is left of the present share. The work is unfinished once it is below 0.
	steps int
	// measures is set while evidence is gathered that will be put into words after the world has moved on.
	measures bool
	// noShortcut makes every rollout be played, so that a test can hold the shortcut against that.
	noShortcut bool

	// addsAnyNode is set while a pod that no node takes gets one that is made for it.
	addsAnyNode bool
	// spares is set in a world that can add like nodes, and grown is the last such world that was made from this one.
	spares *spares
	grown  *World

	// released holds the workloads that manifests have changed, and outcomes what becomes of them.
	released []*cluster.Workload
	outcomes outcomes
	// addedByRelease counts the like nodes that the last play of the release took.
	addedByRelease int
}

// NewWorld starts from the cluster as it stands. No controller has acted yet on the workloads that a release has changed.
func NewWorld(view *derive.View, released ...*cluster.Workload) *World {
	return &World{View: view, quotas: map[string][]derive.QuotaLimit{}, released: released}
}

// Reset undoes every change, such as those of a simulation that panicked.
func (w *World) Reset() { w.Placement.Rollback(0) }

// fork returns the point to which rollback takes the world back.
func (w *World) fork() placement.Mark { return w.Placement.Mark() }

func (w *World) rollback(mark placement.Mark) { w.Placement.Rollback(mark) }

// set changes a variable through the journal.
func set[T any](w *World, variable *T, value T) {
	before := *variable
	*variable = value
	w.Placement.OnRollback(func() { *variable = before })
}

// spend reports whether the share had that many steps left.
func (w *World) spend(steps int) bool {
	w.steps -= steps
	return !w.exhausted()
}

func (w *World) exhausted() bool { return w.steps < 0 }

// QuotaRefusal is a limit that has no room for what one more pod needs.
type QuotaRefusal struct {
	derive.QuotaLimit
	Need int64
}

func (w *World) quotaOf(namespace string) []derive.QuotaLimit {
	if len(w.Quotas[namespace]) == 0 {
		return nil
	}
	limits, counted := w.quotas[namespace]
	if !counted {
		limits = derive.QuotaLimits(w.View, namespace)
		w.quotas[namespace] = limits
	}
	return limits
}

// quotaRoom returns how many more such pods the quotas admit, and the limit that admits the fewest.
func (w *World) quotaRoom(pod *cluster.PodInfo) (pods int, tightest QuotaRefusal) {
	room := int64(math.MaxInt32)
	for _, limit := range w.quotaOf(pod.Namespace) {
		if need := limit.Cost(&pod.PodSpec); need > 0 && limit.Left/need < room {
			room, tightest = limit.Left/need, QuotaRefusal{limit, need}
		}
	}
	return int(max(0, room)), tightest
}

// refusal returns nil if the quotas admit the pod.
func (w *World) refusal(pod *cluster.PodInfo) *QuotaRefusal {
	if room, tightest := w.quotaRoom(pod); room == 0 {
		return new(tightest)
	}
	return nil
}

// charge counts more pods like this one against the quotas, or fewer.
func (w *World) charge(pod *cluster.PodInfo, pods int) {
	limits := w.quotaOf(pod.Namespace)
	for i := range limits {
		if cost := limits[i].Cost(&pod.PodSpec); cost > 0 {
			set(w, &limits[i].Left, limits[i].Left-int64(pods)*cost)
		}
	}
}

// admit creates a pod, unless a quota refuses it.
func (w *World) admit(pod *cluster.PodInfo) *QuotaRefusal {
	refusal := w.refusal(pod)
	if refusal == nil {
		w.charge(pod, 1)
	}
	return refusal
}

// The cost in steps of asking the scheduler about a pod is 1, and more for these.
const (
	// podsPerStep is for the rules that count a workload's pods anew for each one.
	podsPerStep     = 64
	preemptionSteps = 20
)

// feasible returns the nodes that the scheduler may give a pod, which has so many siblings. If only preemption opens one, it also returns the victims.
func (w *World) feasible(pod *cluster.PodInfo, siblings int, ties placement.Ties) (open cluster.NodeSet, victims []*cluster.PodInfo) {
	w.spend(1 + siblings/podsPerStep)
	if open = w.Placement.Open(pod); open.Empty() {
		var node int32
		if node, victims = w.Placement.Preempt(pod, ties, w.NewGuard); node != cluster.NoNode {
			w.spend(preemptionSteps)
			open.Add(node)
		}
	}
	return open, victims
}

// bind puts a copy of an admitted pod on a node, and returns it. NoNode stands for a node that is yet to be added.
func (w *World) bind(pod *cluster.PodInfo, node int32) *cluster.PodInfo {
	placed := w.Placement.Place(pod, node)
	if w.cannotStart(placed) {
		placed.Phase, placed.Ready = cluster.PhasePending, false
	}
	w.countHealthy(placed, 1)
	return placed
}

// cannotStart reports whether a pod's node is dead, or its disk is on another node. A dead node keeps a disk for as long as the pod there exists.
func (w *World) cannotStart(pod *cluster.PodInfo) bool {
	_, held := w.Placement.DiskHeld(pod)
	return held || pod.Placed() && !w.Placement.Alive(pod.Node)
}

// displace takes a pod away, and leaves its share of the quotas to its successor.
func (w *World) displace(pod *cluster.PodInfo) {
	w.countHealthy(pod, -1)
	w.Placement.Evict(pod)
}

// delete takes a pod away for good.
func (w *World) delete(pod *cluster.PodInfo) {
	w.refund(pod, true)
	w.displace(pod)
}

// goDark leaves a pod whose kubelet is gone on its node.
func (w *World) goDark(pod *cluster.PodInfo) {
	w.countHealthy(pod, -1)
	w.Placement.Strand(pod, pod.Deleted)
}

// terminate deletes a pod whose kubelet is gone, so that it outlives its grace period on its node.
func (w *World) terminate(pod *cluster.PodInfo) {
	w.refund(pod, false)
	w.countHealthy(pod, -1)
	w.Placement.Strand(pod, w.Now-1)
}

// refund gives the quotas back what a pod takes, once its object is gone or only its grace period is over.
func (w *World) refund(pod *cluster.PodInfo, gone bool) {
	limits := w.quotaOf(pod.Namespace)
	for i := range limits {
		if cost := limits[i].Cost(&pod.PodSpec); cost > 0 && limits[i].Counts(w.View, pod) && (gone || !limits[i].CountsObjects()) {
			set(w, &limits[i].Left, limits[i].Left+cost)
		}
	}
}

// countHealthy looks for the budgets again when it is undone, since more may have been counted meanwhile.
func (w *World) countHealthy(pod *cluster.PodInfo, change int) {
	if len(w.Budgets[pod.Namespace]) > 0 && derive.IsHealthy(pod) {
		derive.VisitCountedBudgets(w.View, pod, func(budget *derive.Budget) { budget.Healthy += change })
		w.Placement.OnRollback(func() {
			derive.VisitCountedBudgets(w.View, pod, func(budget *derive.Budget) { budget.Healthy -= change })
		})
	}
}

// Stall is the evidence on a new pod that cannot run.
type Stall struct {
	Cause cluster.Cause
	// Pod is a real one only if its Name is set.
	Pod *cluster.PodInfo
	// Obstacles come from the last rule that rejects it.
	Obstacles []placement.Obstacle
	// Quota is the limit that refuses it, and Refusal the controller's word on that. Either may be missing.
	Quota   *QuotaRefusal
	Refusal *cluster.Message
	// Growable is set if more nodes could mend it.
	Growable bool
}

// unschedulable says why no node takes a pod, by the last rule that rejects one. The cause is CauseNone if a node takes it.
// Where nodes can be added, it says why a new one would not.
func (w *World) unschedulable(pod *cluster.PodInfo) Stall {
	if w.spares != nil && !w.Placement.Confined(pod) {
		if verdict := w.Placement.FilterOnArrival(pod, w.spares.next); verdict.Open.Empty() && len(verdict.Rejections) > 0 {
			return w.explain(pod, verdict)
		}
	}
	return w.explain(pod, w.Placement.Filter(pod))
}

func (w *World) explain(pod *cluster.PodInfo, verdict placement.Verdict) Stall {
	stall := Stall{Cause: verdict.Cause(), Pod: pod}
	if stall.Cause == cluster.CauseNone {
		return stall
	}
	stall.Growable = !w.Options.NodesFixed && !w.Placement.Confined(pod)
	if last := len(verdict.Rejections) - 1; last >= 0 {
		stall.Obstacles = w.Placement.Obstacles(pod, verdict.Rejections[last])
	}
	if len(stall.Obstacles) > 0 {
		stall.Cause = stall.Obstacles[0].Reason.Cause()
	}
	if w.measures {
		w.Placement.Measure(stall.Obstacles)
	}
	return stall
}

// waitingForDisk says that a placed pod cannot start, if its disk is attached to another node. One that runs shows that its driver does not mind.
func (w *World) waitingForDisk(pod *cluster.PodInfo) (Stall, bool) {
	disk, held := w.Placement.DiskHeld(pod)
	if !held || pod.Phase != cluster.PhasePending {
		return Stall{}, false
	}
	return Stall{Cause: cluster.CauseVolumeConflict, Pod: pod, Obstacles: []placement.Obstacle{{Reason: disk}}}, true
}
