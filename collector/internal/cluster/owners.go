package cluster

import (
	"cmp"
	"slices"
	"strings"
)

// Values of workload_type for pods with no controller.
const (
	TypeBarePod   = "barepod"
	TypeStaticPod = "staticpod"
)

// ID holds the labels that name a workload.
type ID struct{ Namespace, Type, Name string }

// Compare orders IDs by namespace, type and name.
func (id ID) Compare(other ID) int {
	if order := strings.Compare(id.Namespace, other.Namespace); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(id.Type, other.Type), strings.Compare(id.Name, other.Name))
}

// Group is a workload with everything that belongs to it.
type Group struct {
	ID
	// Object is nil for custom kinds, for pods with no controller, and where the object is gone or unknown.
	Object *Workload
	// Children are a Deployment's ReplicaSets or a CronJob's Jobs.
	Children []*Workload
	// Pods are its unfinished pods, in no order.
	Pods []*Member
	// Revision is a DaemonSet's newest ControllerRevision.
	Revision *Revision
	// History holds, for each of its controllers, what is known of the pods that it no longer has.
	History map[*Workload]History
	// Partial is set if pods may be missing because the kind that links them to it is unknown.
	Partial bool
}

// History is what is known of a controller's former pods.
type History struct {
	LastGone   Time // seen by a watching exporter
	LastFinish Time
	FirstStart Time
	Finished   int
}

// Member is a pod in a snapshot.
type Member struct {
	*Pod
	// Group is nil while the kind of the pod's controller is unknown.
	Group *Group
	// Parent is its direct controller. It is nil unless the pod descends from
	// Group.Object itself and not from an earlier object of that name.
	Parent *Workload
	Node   int32 // index into Snapshot.Nodes, or NoNode
}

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
	controllers map[ownerKey]*Workload
	resolved    map[*Owner]lineage
}

func joinOwners(records *contents, known KindSet, nodes *Nodes) ([]*Group, []Member) {
	join := joiner{
		known:       known,
		groups:      make(map[ID]*Group, len(records.workloads)/2),
		controllers: make(map[ownerKey]*Workload, len(records.workloads)),
		resolved:    make(map[*Owner]lineage, len(records.workloads)/2),
	}
	join.addWorkloads(records.workloads)
	for key, gone := range records.podGone {
		if controller := join.controllers[key]; controller != nil {
			join.lineageOf(controller).remember(func(history *History) { history.LastGone = gone })
		}
	}
	for _, revision := range records.revisions {
		join.addRevision(revision)
	}
	members := make([]Member, 0, len(records.pods))
	for _, pod := range records.pods {
		line := join.resolve(pod)
		if pod.Phase == PhaseFinished {
			line.remember(func(history *History) {
				history.Finished++
				history.LastFinish = max(history.LastFinish, pod.Finished)
				history.FirstStart = Earliest(history.FirstStart, pod.Started)
			})
			continue
		}
		members = append(members, Member{pod, line.group, line.parent, nodes.Index(pod.NodeName)})
		if line.group != nil {
			line.group.Pods = append(line.group.Pods, &members[len(members)-1])
		}
	}
	groups := make([]*Group, 0, len(join.groups))
	for _, group := range join.groups {
		if group.Object != nil || len(group.Pods) > 0 {
			groups = append(groups, group)
		}
	}
	slices.SortFunc(groups, func(a, b *Group) int { return a.Compare(b.ID) })
	return groups, members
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
		j.groups[id] = group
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
	line, found := j.resolved[owner]
	if !found {
		line = j.resolveOwner(owner)
		j.resolved[owner] = line
	}
	return line
}

func (j *joiner) resolveOwner(owner *Owner) lineage {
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
