package simulate

import (
	"cmp"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// run is one playing of a scenario.
type run struct {
	w     *World
	order order

	workloads map[*cluster.Workload]*tracked
	groups    map[*cluster.Workload]*Effect
	// waiting holds the workloads that have a pod without a node.
	waiting []*tracked
	// tight is set once the scheduler has had so little choice that its order may matter.
	tight bool
	// searches counts the times that a node was sought for a pod which the scenario moved.
	searches int
	// waitedBefore holds the pods that had no node before the scenario. lackedNode is set once any other has had to wait for one.
	waitedBefore map[*cluster.PodInfo]bool
	lackedNode   bool
	// swept holds the live nodes that have been drained, and so have no finished pod left.
	swept  cluster.NodeSet
	result Result
}

// stepsPerPod bounds one playing by the size of the cluster. An upgrade of a packed one takes about a tenth of it.
const stepsPerPod = 1000

func play(w *World, scenario Scenario, bystanders []*cluster.Workload, chosen order) *run {
	defer w.rollback(w.fork())
	set(w, &w.measures, true)
	w.steps = stepsPerPod * (len(w.Pods) + len(w.Nodes.List))
	r := &run{
		w: w, order: chosen, workloads: map[*cluster.Workload]*tracked{}, groups: map[*cluster.Workload]*Effect{},
		waitedBefore: map[*cluster.PodInfo]bool{}, swept: w.Nodes.None(), result: Result{View: w.View, Stuck: w.Nodes.None()},
	}
	for _, workload := range bystanders {
		r.track(workload)
		r.workloads[workload].bystander = true
	}
	r.lose(scenario.Lose)
	if !scenario.Each {
		r.drain(slices.Collect(scenario.Drain.All()))
	} else {
		done, total := 0, scenario.Drain.Count()
		for node := range scenario.Drain.All() {
			r.drain([]int32{node})
			r.w.Placement.Uncordon(node)
			r.schedule()
			if done++; scenario.Progress != nil {
				scenario.Progress(done, total)
			}
		}
	}
	for _, workload := range r.workloads {
		if !workload.bystander {
			r.result.Effects = append(r.result.Effects, workload.conclude(r))
			if workload.group != nil {
				r.result.Groups = append(r.result.Groups, workload.group)
			}
		}
	}
	slices.SortFunc(r.result.Effects, compareEffects)
	slices.SortFunc(r.result.Groups, compareEffects)
	r.result.Groups = slices.Compact(r.result.Groups)
	r.result.Finished, r.result.Added = !w.exhausted(), w.added()
	return r
}

func compareEffects(a, b *Effect) int { return a.Workload.Compare(b.Workload.ID) }

// podsOn returns the pods that a drain would evict from the nodes, and starts to follow their workloads.
func (r *run) podsOn(nodes []int32) (pods []*cluster.PodInfo) {
	for _, node := range nodes {
		for _, pod := range r.w.Placement.PodsOn(node) {
			if pod.Workload != nil && !pod.Workload.StaysOnItsNodes() {
				r.track(pod.Workload)
				pods = append(pods, pod)
			}
		}
	}
	slices.SortFunc(pods, cluster.CompareAge)
	return pods
}

func (r *run) lose(nodes cluster.NodeSet) {
	list := slices.Collect(nodes.All())
	pods, unevicted := r.podsOn(list), derive.Unevicted(r.w.View, nodes)
	for _, node := range list {
		r.w.Placement.Lose(node)
	}
	for _, pod := range pods {
		if !pod.Terminating() && !pod.Gone {
			r.workloads[pod.Workload].lose(r, pod, !unevicted.Has(pod.Node))
		}
	}
	if len(list) > 0 {
		r.schedule()
	}
}

// drain goes as kubectl does: it evicts all that it may at once, and tries the rest again as replacements become ready.
func (r *run) drain(nodes []int32) {
	for _, node := range nodes {
		if r.w.Placement.Cordon(node); r.w.Placement.Alive(node) {
			r.swept.Add(node)
		}
	}
	left := r.podsOn(nodes)
	shuffle(r.order, left)
	for progress := true; progress; {
		before := len(left)
		left = slices.DeleteFunc(left, func(pod *cluster.PodInfo) bool {
			// One that has no node any more has been preempted, or has gone with its Job.
			return pod.Node == cluster.NoNode || r.evict(pod)
		})
		r.schedule()
		progress = len(left) < before && len(left) > 0
	}
	for _, pod := range left {
		if pod.Node != cluster.NoNode {
			r.result.Stuck.Add(pod.Node)
			r.workloads[pod.Workload].refuse(r, pod)
		}
	}
}

func (r *run) evict(pod *cluster.PodInfo) bool {
	budgets := derive.BudgetsOf(r.w.View, pod)
	for _, budget := range budgets {
		if budget.Unscalable && len(budget.FinishedOn) > 0 && !slices.ContainsFunc(budget.FinishedOn, func(node int32) bool { return !r.swept.Has(node) }) {
			set(r.w, &budget.Unscalable, false)
		}
	}
	if !derive.MayEvict(pod, budgets) {
		return false
	}
	workload := r.workloads[pod.Workload]
	if r.w.Placement.Alive(pod.Node) {
		workload.LosesEmptyDir = workload.LosesEmptyDir || pod.Placement.EmptyDir
		workload.replace(r, pod)
		return true
	}
	// No kubelet confirms the pod's end, so kubectl waits for ever.
	r.result.Stuck.Add(pod.Node)
	if workload.NotEvicted++; workload.Blocked == nil {
		workload.Blocked = &Blocked{Pod: new(*pod)}
	}
	if !pod.Terminating() {
		workload.terminate(r, pod)
	}
	return true
}

// schedule places waiting pods until none moves. A node is added only once those that the cluster has take no more.
func (r *run) schedule() {
	for len(r.waiting) > 0 && !r.w.exhausted() && (r.pass(false) || r.mayGrow() && r.pass(true)) {
	}
}

// mayGrow reports whether a pass that adds nodes could do anything. In a world without spares, it serves to learn that one is lacking.
func (r *run) mayGrow() bool { return r.w.spares != nil || !r.lackedNode && !r.w.Options.NodesFixed }

// pass tries each waiting workload once, those of higher priority first, and reports whether any pod found a node.
func (r *run) pass(grow bool) (progress bool) {
	queue := r.waiting
	if r.waiting = nil; r.order.reversed {
		slices.Reverse(queue)
	}
	shuffle(r.order, queue)
	if grow && r.w.spares != nil { // the small pods fill the gaps
		slices.SortStableFunc(queue, func(a, b *tracked) int { return placement.CompareSize(b.next(), a.next()) })
	}
	slices.SortStableFunc(queue, func(a, b *tracked) int { return cmp.Compare(b.next().Placement.Priority, a.next().Placement.Priority) })
	for _, workload := range queue {
		workload.queued = false
		progress = workload.placePending(r, grow) || progress
		workload.enqueue(r)
	}
	return progress
}

// fewNodes is the number of open nodes at or below which another order could have left none.
const fewNodes = 8

// findNode returns NoNode if no node takes the pod. It evicts the pods that it preempts.
func (r *run) findNode(pod *cluster.PodInfo) int32 {
	w, ties := r.w, placement.ByName
	if r.order.reversed || r.order.chance != nil && r.order.chance.IntN(2) == 0 {
		ties = placement.ByNameReversed
	}
	open, victims := w.feasible(pod, 0, ties)
	if !r.workloads[pod.Workload].bystander || !open.Empty() {
		r.tight, r.searches = r.tight || open.Count() <= fewNodes, r.searches+1
	}
	// A workload is counted as it stands before it loses anything.
	for _, victim := range victims {
		if victim.Workload != nil {
			r.track(victim.Workload)
		}
	}
	for _, victim := range victims {
		if victim.Workload == nil {
			w.delete(victim)
		} else if !victim.Gone {
			r.workloads[victim.Workload].preemptedBy = pod.Workload
			r.workloads[victim.Workload].replace(r, victim)
		}
	}
	if r.order.chance != nil {
		if nodes := slices.DeleteFunc(slices.Collect(open.All()), func(node int32) bool { return !w.Placement.Alive(node) }); len(nodes) > 0 {
			return nodes[r.order.chance.IntN(len(nodes))]
		}
	}
	return w.Placement.Choose(open, r.order.preference)
}
