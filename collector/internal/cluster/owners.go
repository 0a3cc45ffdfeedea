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

type lineage struct {
	group  *Group
	parent *Workload
}

// joiner resolves owners at evaluation, since watches of different kinds are not ordered.
type joiner struct {
	known       KindSet
	groups      map[ID]*Group
	inOrder     []*Group // of arrival, which is nearly sorted
	controllers map[ownerKey]*Workload
}

func joinOwners(copied *contents, known KindSet, nodes *Nodes) ([]*Group, []Member) {
	join := joiner{
		known:       known,
		groups:      make(map[ID]*Group, len(copied.workloads)/2),
		controllers: make(map[ownerKey]*Workload, len(copied.workloads)),
	}
	join.addWorkloads(copied.workloads)
	for key, gone := range copied.podGone {
		if controller := join.controllers[key]; controller != nil {
			join.lineageOf(controller).remember(func(history *History) { history.LastGone = gone })
		}
	}
	for _, revision := range copied.revisions {
		join.addRevision(revision)
	}
	members := join.addPods(copied.pods, nodes)
	groups := slices.DeleteFunc(join.inOrder, func(group *Group) bool { return group.Object == nil && len(group.Pods) == 0 })
	slices.SortFunc(groups, func(a, b *Group) int { return a.Compare(b.ID) })
	return groups, members
}

// addPods returns the unfinished pods, with each group's side by side.
func (j *joiner) addPods(pods []*Pod, nodes *Nodes) []Member {
	lineages := make([]lineage, len(pods))
	var unowned Group
	unfinished := 0
	for i, pod := range pods {
		if i > 0 && pod.Owner != nil && pod.Owner == pods[i-1].Owner && pod.Static == pods[i-1].Static {
			lineages[i] = lineages[i-1]
		} else {
			lineages[i] = j.resolve(pod)
		}
		if pod.Phase != PhaseFinished {
			cmp.Or(lineages[i].group, &unowned).size++
			unfinished++
			continue
		}
		lineages[i].remember(func(history *History) {
			history.Finished++
			history.LastFinish = max(history.LastFinish, pod.Finished)
			history.FirstStart = Earliest(history.FirstStart, pod.Started)
		})
	}
	members, pointers, used := make([]Member, unfinished), make([]*Member, unfinished), 0
	for i := range members {
		pointers[i] = &members[i]
	}
	for i, pod := range pods {
		if pod.Phase == PhaseFinished {
			continue
		}
		group := cmp.Or(lineages[i].group, &unowned)
		if group.Pods == nil {
			group.Pods, used = pointers[used:used:used+group.size], used+group.size
		}
		group.Pods = group.Pods[:len(group.Pods)+1]
		*group.Pods[len(group.Pods)-1] = Member{pod, lineages[i].group, lineages[i].parent, nodes.Index(pod.NodeName)}
	}
	return members
}

func (j *joiner) addWorkloads(workloads []*Workload) {
	for _, workload := range workloads {
		j.controllers[ownerKey{workload.Key, workload.Kind}] = workload
		if !BelongsToOwner(workload.Kind, workload.Owner) {
			group := j.group(ID{workload.Namespace, workload.Kind.Type(), workload.Name})
			group.Object = workload
			group.Partial = !j.known.Has(KindPod) ||
				workload.Kind == KindDeployment && !j.known.Has(KindReplicaSet) ||
				workload.Kind == KindCronJob && !j.known.Has(KindJob)
		}
	}
	for _, workload := range workloads {
		if BelongsToOwner(workload.Kind, workload.Owner) {
			if line := j.lineageOf(workload); line.parent != nil {
				line.group.Children = append(line.group.Children, workload)
			}
		}
	}
}

func (j *joiner) addRevision(revision *Revision) {
	owner := j.controllers[ownerKey{revision.Owner.Key, KindDaemonSet}]
	if owner == nil || !owner.UID.Matches(revision.Owner.UID) {
		return
	}
	group := j.lineageOf(owner).group
	if newest := group.Revision; newest == nil || cmp.Or(cmp.Compare(revision.Number, newest.Number), strings.Compare(revision.Name, newest.Name)) > 0 {
		group.Revision = revision
	}
}

func (j *joiner) group(id ID) *Group {
	group := j.groups[id]
	if group == nil {
		group = &Group{ID: id}
		j.groups[id], j.inOrder = group, append(j.inOrder, group)
	}
	return group
}

// lineageOf returns the lineage of the pods that a controller makes.
func (j *joiner) lineageOf(controller *Workload) lineage {
	owner := controller.Owner
	if !BelongsToOwner(controller.Kind, owner) {
		return lineage{j.group(ID{controller.Namespace, controller.Kind.Type(), controller.Name}), controller}
	}
	group := j.group(ID{controller.Namespace, owner.Type, owner.Name})
	if group.Object == nil || !group.Object.UID.Matches(owner.UID) {
		return lineage{group: group}
	}
	return lineage{group, controller}
}

func (j *joiner) resolve(pod *Pod) lineage {
	owner := pod.Owner
	switch {
	case pod.Static:
		return lineage{group: j.group(ID{Namespace: pod.Namespace, Type: TypeStaticPod})}
	case owner == nil:
		return lineage{group: j.group(ID{Namespace: pod.Namespace, Type: TypeBarePod})}
	}
	if owner.BuiltIn {
		if intermediates.Has(owner.Kind) && !j.known.Has(owner.Kind) {
			return lineage{}
		}
		if controller := j.controllers[ownerKey{owner.Key, owner.Kind}]; controller != nil {
			line := j.lineageOf(controller)
			if !controller.UID.Matches(owner.UID) {
				line.parent = nil
			}
			return line
		}
	}
	return lineage{group: j.group(ID{owner.Namespace, owner.Type, owner.Name})}
}

// remember updates the parent's history. A finished Job needs none.
func (l lineage) remember(update func(*History)) {
	if l.parent == nil || l.parent.Kind == KindJob && l.parent.Job.Outcome != Unfinished {
		return
	}
	if l.group.History == nil {
		l.group.History = map[*Workload]History{}
	}
	history := l.group.History[l.parent]
	update(&history)
	l.group.History[l.parent] = history
}
