package cluster

import (
	"cmp"
	"slices"
	"strings"
)

// intermediates are the kinds that can stand between a pod and its workload.
var intermediates = Kinds(KindReplicaSet, KindReplicationController, KindJob)

// BelongsToOwner reports whether a controller of this kind is part of its owner and no workload itself.
func BelongsToOwner(kind Kind, owner *Owner) bool {
	if kind == KindJob {
		return owner.Is(KindCronJob)
	}
	return owner != nil && intermediates.Has(kind)
}

// PodsAreKnown reports whether the kinds suffice to find every pod of a workload.
func PodsAreKnown(workload Kind, known KindSet) bool {
	return known.Has(KindPod) && (workload != KindDeployment || known.Has(KindReplicaSet)) && (workload != KindCronJob || known.Has(KindJob))
}

type lineage struct {
	workload *Workload
	parent   *Controller
}

// joiner resolves owners at evaluation, since watches of different kinds are not ordered.
type joiner struct {
	known       KindSet
	watched     bool
	workloads   map[ID]*Workload
	inOrder     []*Workload // of arrival, which is nearly sorted
	controllers *controllerTables
	// ofController holds the lineage of each controller's pods, in the order of its table.
	ofController [KindCount][]lineage
	// delegating holds the custom kinds that own a Deployment, StatefulSet or DaemonSet, which is the workload in their place.
	delegating map[ID]bool

	groupKeys []string
	origins   map[ownerKey]originMemory
	pods      []PodInfo
	runsByKey map[Key]*PodInfo
}

// joinOwners fills in the snapshot's workloads and pods.
func joinOwners(snapshot *Snapshot, copied *contents, groupKeys []string) {
	deployments := len(copied.controllers[KindDeployment].list)
	join := joiner{
		known:       snapshot.Known,
		delegating:  map[ID]bool{},
		watched:     copied.watched,
		workloads:   make(map[ID]*Workload, deployments),
		controllers: &copied.controllers,
		groupKeys:   groupKeys,
		origins:     copied.origins,
	}
	for _, custom := range copied.customs {
		workload := join.workload(ID{custom.Namespace, custom.Type, custom.Name})
		workload.Controller, workload.CustomResource = new(*custom.Controller), custom.Resource
	}
	join.addControllers()
	for _, controller := range copied.stale {
		join.noteDelegation(controller)
	}
	for key, memory := range copied.memories {
		if history := join.lineageOfKey(key).history(); history != nil {
			history.Memory, history.Failed = memory, slices.Clip(memory.Failed)
		}
	}
	for _, revision := range copied.revisions {
		join.addRevision(revision)
	}
	join.pods = join.addPods(copied.pods, snapshot.Nodes)
	snapshot.Pods = join.pods
	snapshot.HasUnlistedNodes = slices.ContainsFunc(snapshot.Pods, func(pod PodInfo) bool { return pod.Node == NoNode && pod.Placed() })
	for _, workload := range join.inOrder {
		if workload.Is(KindCustom) {
			join.completeCustom(workload, snapshot.Nodes)
		}
	}
	join.addGroups(copied.stale)
	join.foldRuns()
	for _, workload := range join.inOrder {
		workload.Partial = workload.Partial || snapshot.Stale.Has(KindJob) && workload.mayFold()
		workload.Incomplete = !join.watched && !workload.Partial && lacksPods(workload)
	}
	// Most finished pods go in a moment, and must not make series meanwhile.
	stuck := func(pod *Pod) bool { return !copied.watched || pod.StuckTerminating(copied.now) }
	workloads := slices.DeleteFunc(join.inOrder, func(workload *Workload) bool {
		return workload.Controller == nil && len(workload.Pods)+len(workload.Members)+len(workload.FailedWithoutJob()) == 0 && !slices.ContainsFunc(workload.Lingering, stuck)
	})
	slices.SortFunc(workloads, func(a, b *Workload) int { return a.Compare(b.ID) })
	snapshot.Workloads = workloads
}

// addPods returns the unfinished pods, with each workload's side by side.
func (j *joiner) addPods(pods []*Pod, nodes *Nodes) []PodInfo {
	// Neighbours with one owner share a lineage.
	startsRun := func(i int) bool {
		return i == 0 || pods[i].Owner == nil || pods[i].Owner != pods[i-1].Owner || pods[i].Static != pods[i-1].Static
	}
	var line lineage
	var unowned Workload
	unfinished := 0
	for i, pod := range pods {
		if startsRun(i) {
			line = j.lineageOfPod(pod)
		}
		if pod.Phase == PhaseFinished && pod.Terminating() && line.workload != nil {
			line.workload.Lingering = append(line.workload.Lingering, pod)
		}
		if pod.Phase != PhaseFinished {
			cmp.Or(line.workload, &unowned).size++
			unfinished++
		} else if history := line.history(); history != nil {
			history.add(pod)
		} else if !j.watched && pod.Owner.Is(KindJob) && j.controllers[KindJob].get(pod.Owner.Key) == nil {
			line.workload.historyOf(nil).add(pod)
		}
	}
	infos, pointers, used := make([]PodInfo, unfinished), make([]*PodInfo, unfinished), 0
	for i := range infos {
		pointers[i] = &infos[i]
	}
	for i, pod := range pods {
		if startsRun(i) {
			line = j.lineageOfPod(pod)
		}
		if pod.Phase == PhaseFinished {
			continue
		}
		workload := cmp.Or(line.workload, &unowned)
		if workload.Pods == nil {
			workload.Pods, used = pointers[used:used:used+workload.size], used+workload.size
		}
		workload.Pods = workload.Pods[:len(workload.Pods)+1]
		*workload.Pods[len(workload.Pods)-1] = PodInfo{Pod: pod, Workload: line.workload, Parent: line.parent, Node: nodes.Index(pod.NodeName)}
	}
	return infos
}

func (h *History) add(finished *Pod) {
	h.Finished++
	h.LastFinish, h.FirstStart = max(h.LastFinish, finished.Finished), Earliest(h.FirstStart, finished.Started)
	if finished.Failed {
		h.Failed = append(h.Failed, finished)
	}
}

func (j *joiner) addControllers() {
	for kind := range j.controllers {
		j.ofController[kind] = make([]lineage, len(j.controllers[kind].list))
	}
	for index, controller := range j.controllers.all {
		if !BelongsToOwner(controller.Kind, controller.Owner) {
			workload := j.workload(ID{controller.Namespace, controller.Kind.Type(), controller.Name})
			j.ofController[controller.Kind][index] = lineage{workload, controller}
			workload.Controller = controller
			workload.Partial = !PodsAreKnown(controller.Kind, j.known)
			j.noteDelegation(controller)
		}
	}
	for index, controller := range j.controllers.all {
		if BelongsToOwner(controller.Kind, controller.Owner) {
			line := j.under(controller.Owner)
			if line.parent != nil {
				line.parent = controller
				line.workload.Children = append(line.workload.Children, controller)
			}
			j.ofController[controller.Kind][index] = line
		}
	}
}

func (j *joiner) noteDelegation(controller *Controller) {
	if owner := controller.Owner; owner != nil && controller.Job == nil && !owner.BuiltIn && !BelongsToOwner(controller.Kind, owner) {
		j.delegating[ID{owner.Namespace, owner.Type, owner.Name}] = true
	}
}

func (j *joiner) addRevision(revision *Revision) {
	line := j.lineageOf(KindDaemonSet, revision.Owner.Key)
	if !revision.Owner.Is(KindDaemonSet) || line.parent == nil || !line.parent.UID.Matches(revision.Owner.UID) {
		return
	}
	workload := line.workload
	if newest := workload.Revision; newest == nil || cmp.Or(cmp.Compare(revision.Number, newest.Number), strings.Compare(revision.Name, newest.Name)) > 0 {
		workload.Revision = revision
	}
}

func (j *joiner) workload(id ID) *Workload {
	workload := j.workloads[id]
	if workload == nil {
		workload = &Workload{ID: id}
		j.workloads[id], j.inOrder = workload, append(j.inOrder, workload)
	}
	return workload
}

// under returns the workload that an owner is, with its controller as the parent if that is the very object.
func (j *joiner) under(owner *Owner) lineage {
	workload := j.workload(ID{owner.Namespace, owner.Type, owner.Name})
	if workload.Controller == nil && !owner.BuiltIn {
		workload.Controller = &Controller{Key: owner.Key, Kind: KindCustom, Observed: true, Inferred: true}
	}
	if workload.Controller == nil || !workload.Controller.UID.Matches(owner.UID) {
		return lineage{workload: workload}
	}
	return lineage{workload, workload.Controller}
}

// lineageOf returns the lineage of the pods that a built-in controller makes. It is empty if there is no such controller.
func (j *joiner) lineageOf(kind Kind, key Key) lineage {
	if index := j.controllers[kind].index(key); index >= 0 {
		return j.ofController[kind][index]
	}
	return lineage{}
}

func (j *joiner) lineageOfKey(key ownerKey) lineage {
	if kind := slices.Index(kindTypes[:], key.workloadType); kind >= 0 {
		if line := j.lineageOf(Kind(kind), key.Key); line.workload != nil {
			return line
		}
	}
	if workload := j.workloads[ID{key.Namespace, key.workloadType, key.Name}]; workload.Is(KindCustom) {
		return lineage{workload, workload.Controller}
	}
	return lineage{}
}

func (j *joiner) lineageOfPod(pod *Pod) lineage {
	owner := pod.Owner
	switch {
	case pod.Static:
		return lineage{workload: j.workload(ID{Namespace: pod.Namespace, Type: TypeStaticPod})}
	case owner == nil:
		return lineage{workload: j.workload(ID{Namespace: pod.Namespace, Type: TypeBarePod})}
	case !owner.BuiltIn:
		return j.under(owner)
	case j.watched && intermediates.Has(owner.Kind) && !j.known.Has(owner.Kind):
		return lineage{}
	}
	line := j.lineageOf(owner.Kind, owner.Key)
	// A pod is seen a moment before its Job and stays a while after it, and would make series under that Job's name.
	if line.workload == nil && (!j.watched || !owner.Is(KindJob)) {
		return lineage{workload: j.workload(ID{owner.Namespace, owner.Type, owner.Name})}
	}
	if line.parent != nil && !line.parent.UID.Matches(owner.UID) {
		line.parent = nil
	}
	return line
}

// history returns the parent's history, or nil if it needs none, as a Job that has succeeded does not.
func (l lineage) history() *History {
	if l.parent == nil || l.parent.Kind == KindJob && l.parent.Job.Outcome == Succeeded {
		return nil
	}
	return l.workload.historyOf(l.parent)
}

// FailedWithoutJob returns the failed pods of a Job that a dump lacks, unless a pod of it has succeeded since.
func (w *Workload) FailedWithoutJob() []*Pod {
	history := w.History[nil]
	if history == nil || !slices.ContainsFunc(history.Failed, func(pod *Pod) bool { return pod.Finished == history.LastFinish }) {
		return nil
	}
	return history.Failed
}

// historyOf takes nil for a Job that a dump lacks.
func (w *Workload) historyOf(parent *Controller) *History {
	if w.History == nil {
		w.History = map[*Controller]*History{}
	}
	if w.History[parent] == nil {
		w.History[parent] = &History{}
	}
	return w.History[parent]
}

// lacksPods allows for a status that lags by a pod, or a dump that was taken in mid-rollout:
// it takes the absence of all pods, or of most of the ready ones.
func lacksPods(workload *Workload) bool {
	controller := workload.Controller
	if controller == nil {
		return false
	}
	seen := int32(len(workload.Pods))
	for _, history := range workload.History {
		seen += int32(history.Finished)
	}
	if seen >= controller.StatusPods {
		return false
	}
	ready := int32(0)
	for _, pod := range workload.Pods {
		if pod.Ready {
			ready++
		}
	}
	return seen == 0 || 2*ready < controller.StatusReady || controller.StatusPods-seen > 1 && ready < controller.StatusReady
}
