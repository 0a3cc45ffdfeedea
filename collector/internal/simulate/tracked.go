package simulate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// tracked is a workload that the scenario has touched. Effect.After is its present count.
type tracked struct {
	Effect
	// pending holds its pods that have no node, in the order of their creation.
	pending []*cluster.PodInfo
	// refused holds the pods that a quota has not admitted, which the controller tries again.
	refused []*cluster.PodInfo
	refusal *QuotaRefusal
	queued  bool
	// failsEverywhere is set if its pods run on live nodes but none is Ready, so that a pending one would fare no better.
	failsEverywhere bool
	// bystander is set while it is followed only for its pending pods, and none of them has found a node.
	bystander bool
	// unready holds the ordinals of an ordered StatefulSet that are not Ready, and so hold back the later ones.
	unready map[int]bool
	// gone is about the first pod that nothing replaces.
	gone *Shortage
	// jobs holds what each of its Jobs has lost, and the pods that go if it fails.
	jobs map[*cluster.Controller]*jobRun
	// stranded is a pod that has a node but cannot start there.
	stranded    *cluster.PodInfo
	preemptedBy *cluster.Workload
	// group is shared by the members of one.
	group *Effect
}

func (r *run) track(workload *cluster.Workload) {
	if known := r.workloads[workload]; known != nil {
		known.bystander = false
		return
	}
	t := &tracked{Effect: Effect{Workload: workload, Desired: len(workload.Pods)}}
	r.workloads[workload], t.group = t, r.trackGroup(workload.Group)
	if controller := workload.Controller; controller != nil && controller.Job == nil && controller.Kind != cluster.KindDaemonSet {
		t.Desired = controller.Desired()
	}
	if workload.Is(cluster.KindStatefulSet) && workload.Controller.StatefulSet.Ordered {
		t.unready = map[int]bool{}
	}
	t.failsEverywhere = !slices.ContainsFunc(workload.Pods, derive.IsHealthy) && slices.ContainsFunc(workload.Pods, func(pod *cluster.PodInfo) bool {
		return pod.Phase == cluster.PhaseRunning && !pod.Terminating() && r.w.Nodes.Ready.Has(pod.Node)
	})
	for _, pod := range workload.Pods {
		// The budgets are counted on first use, which must be before any of their pods has gone.
		derive.BudgetsOf(r.w.View, pod)
		switch {
		case t.available(r, pod):
			t.Before++
		case awaitsNode(pod):
			waiting := t.successor(r, pod)
			t.pending, r.waitedBefore[waiting] = append(t.pending, waiting), true
		}
		t.joinJob(pod)
		t.noteReady(pod, derive.IsHealthy(pod))
	}
	slices.SortFunc(t.pending, cluster.CompareAge)
	t.After, t.Least = t.Before, t.Before
	t.enqueue(r)
}

// trackGroup returns nil for nil, and for a group that cannot be counted.
func (r *run) trackGroup(group *cluster.Workload) *Effect {
	sums := derive.GroupOf(r.w.View, group)
	if sums != nil && r.groups[group] == nil {
		r.groups[group] = &Effect{Workload: group, Desired: sums.Desired, Before: sums.Available, After: sums.Available, Least: sums.Available}
	}
	return r.groups[group]
}

func (t *tracked) available(r *run, pod *cluster.PodInfo) bool { return derive.AtWork(r.w.View, pod) }

func (t *tracked) noteReady(pod *cluster.PodInfo, ready bool) {
	if number, numbered := derive.OrdinalOf(pod.Name); t.unready != nil && numbered {
		if t.unready[number] = true; ready {
			delete(t.unready, number)
		}
	}
}

func (t *tracked) enqueue(r *run) {
	if len(t.pending)+len(t.refused) > 0 && !t.queued {
		t.queued, r.waiting = true, append(r.waiting, t)
	}
}

// next returns the first of the pods that wait. There is one while the workload is queued.
func (t *tracked) next() *cluster.PodInfo {
	if len(t.pending) == 0 {
		return t.refused[0]
	}
	return t.pending[0]
}

// count notes that a pod has come (1) or gone (-1).
func (t *tracked) count(r *run, pod *cluster.PodInfo, change int) {
	t.noteReady(pod, change > 0 && derive.IsHealthy(pod))
	if t.available(r, pod) {
		t.After += change
		if group := t.group; group != nil {
			group.After = max(0, group.After+change)
			group.Least = min(group.Least, group.After)
		}
		if t.Least = min(t.Least, t.After); t.After == 0 && t.LastAvailable == nil {
			t.LastAvailable = pod
		}
	}
}

// successor returns the pod that would take another's place. It shares a fault that is the pod's own, but not one that is its node's.
func (t *tracked) successor(r *run, pod *cluster.PodInfo) *cluster.PodInfo {
	spec := pod.PodSpec
	if controller := t.Workload.Controller; pod.Resize != nil && controller != nil && controller.Template != nil {
		spec.Resources = controller.Template.Resources // a resize in place goes with the pod
	}
	next := r.w.Placement.NewPod(t.Workload, pod.Name, spec)
	next.Owner, next.Parent, next.Phase, next.Ready = pod.Owner, pod.Parent, cluster.PhaseRunning, true
	if pod.Placed() && r.w.Nodes.Ready.Has(r.w.Nodes.Index(pod.NodeName)) && !t.available(r, pod) {
		next.Phase, next.Ready = pod.Phase, false
	}
	if !pod.Placed() && t.failsEverywhere {
		next.Ready = false
	}
	return next
}

// replace deletes a pod that is evicted or preempted.
func (t *tracked) replace(r *run, pod *cluster.PodInfo) {
	t.count(r, pod, -1)
	r.w.delete(pod)
	switch {
	case pod.Terminating():
	case t.Workload.Name == "", pod.IsLoneRun():
		t.giveUp(NotReplaced, pod)
	case !t.failsJob(r, pod):
		t.create(r, t.successor(r, pod))
	}
}

func (t *tracked) giveUp(kind ShortageKind, pod *cluster.PodInfo) {
	if t.gone == nil {
		t.gone = &Shortage{Kind: kind, Stall: Stall{Pod: pod}}
	}
}

func (t *tracked) create(r *run, pod *cluster.PodInfo) {
	t.Unmodelled = cmp.Or(t.Unmodelled, r.w.Placement.UnmodelledIn(pod))
	t.admit(r, pod)
	t.enqueue(r)
}

func (t *tracked) admit(r *run, pod *cluster.PodInfo) {
	if refusal := r.w.admit(pod); refusal != nil {
		t.refused, t.refusal = append(t.refused, pod), refusal
	} else {
		t.pending = append(t.pending, pod)
	}
}

// lose follows a pod whose node has gone dark.
func (t *tracked) lose(r *run, pod *cluster.PodInfo, evicts bool) {
	if evicts && !placement.StaysOnLostNode(pod) {
		t.terminate(r, pod)
		return
	}
	t.count(r, pod, -1)
	if r.w.goDark(pod); evicts {
		t.giveUp(NotReplaced, pod)
	} else {
		t.giveUp(EvictionsHalted, pod)
	}
}

// terminate follows a pod that is deleted but never ends. Only a controller whose pods are interchangeable replaces it.
func (t *tracked) terminate(r *run, pod *cluster.PodInfo) {
	t.count(r, pod, -1)
	next := t.successor(r, pod)
	r.w.terminate(pod)
	workload := t.Workload
	keepsIdentity := workload.Type == cluster.KindStatefulSet.Type() || !cluster.IsBuiltInType(workload.Type) && len(workload.Children) == 0
	if job := pod.Job(); keepsIdentity || pod.IsLoneRun() || job != nil && job.AwaitsTermination {
		t.giveUp(NotReplaced, pod)
	} else if !t.failsJob(r, pod) {
		t.create(r, next)
	}
}

// heldBack reports whether an ordered StatefulSet would not yet create the pod.
func (t *tracked) heldBack(pod *cluster.PodInfo) bool {
	number, _ := derive.OrdinalOf(pod.Name)
	for other := range t.unready {
		if other < number {
			return true
		}
	}
	return false
}

// placePending reports whether it placed any pod.
func (t *tracked) placePending(r *run, grow bool) (progress bool) {
	if refused := t.refused; len(refused) > 0 && r.w.spend(1) && r.w.refusal(refused[0]) == nil {
		t.refused = nil
		for _, pod := range refused {
			t.admit(r, pod)
		}
	}
	if t.unready != nil {
		slices.SortFunc(t.pending, func(a, b *cluster.PodInfo) int {
			return cmp.Or(len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name))
		})
	}
	pending := t.pending
	t.pending = nil
	var failed *cluster.PodInfo
	var left []*cluster.PodInfo
	for _, pod := range pending {
		node := int32(cluster.NoNode)
		// The scenario does not call for the node that a pod lacked before.
		needsNode := grow && !r.waitedBefore[pod]
		if (failed == nil || failed.PodSpec != pod.PodSpec || needsNode && r.waitedBefore[failed]) && !t.heldBack(pod) && !t.jobFailed(pod) {
			if node = r.findNode(pod); node == cluster.NoNode && needsNode {
				node, r.lackedNode = r.w.addNodeFor(pod), true
			}
		}
		if node == cluster.NoNode {
			failed, left = pod, append(left, pod)
			continue
		}
		placed := r.w.bind(pod, node)
		if r.w.cannotStart(placed) {
			t.stranded = cmp.Or(t.stranded, placed)
		}
		t.joinJob(placed)
		t.count(r, placed, 1)
		progress, t.bystander = true, false
	}
	t.pending = append(left, t.pending...)
	return progress
}

// refuse notes a pod that its budgets keep on a node.
func (t *tracked) refuse(r *run, pod *cluster.PodInfo) {
	if t.NotEvicted++; t.Blocked != nil {
		return
	}
	// Under --each the node is given back, so the reason has to be taken now.
	t.Blocked = &Blocked{new(*pod), copies(derive.BudgetsOf(r.w.View, pod))}
	if budgets := t.Blocked.Budgets; len(budgets) == 1 && !budgets[0].Strict() {
		t.Shortage = t.shortage(r)
	}
}

// shortage says why the workload has fewer pods than it had. It returns nil if the scenario is not the reason.
func (t *tracked) shortage(r *run) *Shortage {
	switch {
	case t.gone != nil:
		return t.gone
	case len(t.refused) > 0:
		return &Shortage{Kind: RefusedByQuota, Stall: Stall{Pod: t.refused[0], Quota: t.refusal}}
	case len(t.pending) > 0 && t.heldBack(t.pending[0]):
		return &Shortage{Kind: HeldBack, Stall: Stall{Pod: t.pending[0]}}
	case len(t.pending) > 0:
		pod := t.pending[len(t.pending)-1] // the first ones may have been pending before
		if t.unready != nil {
			pod = t.pending[0]
		}
		return &Shortage{Kind: Unschedulable, Stall: r.w.unschedulable(pod), Preemptor: t.preemptedBy}
	case t.stranded != nil:
		stall, _ := r.w.waitingForDisk(t.stranded)
		stall.Pod = t.stranded
		disk, held := r.w.Placement.DiskHeld(t.stranded)
		return &Shortage{Kind: CannotStart, Stall: stall, HolderLost: held && !r.w.Placement.Alive(disk.Holder.Node)}
	}
	return nil
}

func (t *tracked) conclude(r *run) *Effect {
	if t.NotEvicted == 0 && t.After < t.Before {
		t.Shortage = t.shortage(r)
	}
	t.GroupServes = t.group != nil && t.group.Least > 0
	return &t.Effect
}
