package cluster

import (
	"cmp"
	"slices"
)

// groupIn returns the value of the first key of --group.key that the labels have.
func (j *joiner) groupIn(labels *Labels) string {
	for _, key := range j.groupKeys {
		if name := labels.Get(key); name != "" {
			return name
		}
	}
	return ""
}

// groupNameOf asks the template first, so that a workload stays in its group while it has no pod.
func (j *joiner) groupNameOf(workload *Workload) (name string) {
	if controller := workload.Controller; controller != nil && controller.Template != nil {
		if name = j.groupIn(controller.Template.Labels); name != "" {
			return name
		}
	}
	for i, pod := range workload.Pods {
		if i > 0 && pod.Labels == workload.Pods[i-1].Labels {
			continue
		}
		if found := j.groupIn(pod.Labels); found != "" && (name == "" || found < name) {
			name = found
		}
	}
	return name
}

// addGroups makes a workload of each group that has two or more members that serve. One whose controller is unseen is a member all the same.
func (j *joiner) addGroups(stale []*Controller) {
	lastNames := map[*Workload]string{}
	for _, controller := range stale {
		id := ID{controller.Namespace, controller.Kind.Type(), controller.Name}
		if owner := controller.Owner; BelongsToOwner(controller.Kind, owner) {
			id = ID{owner.Namespace, owner.Type, owner.Name}
		}
		if name := j.groupIn(controller.Template.Labels); name != "" {
			lastNames[j.workload(id)] = name
		}
	}
	members := map[ID][]*Workload{}
	for _, workload := range j.inOrder {
		if name := lastNames[workload]; name != "" || workload.serves(!j.watched || len(stale) > 0) {
			if id := (ID{workload.Namespace, TypeGroup, cmp.Or(name, j.groupNameOf(workload))}); id.Name != "" {
				members[id] = append(members[id], workload)
			}
		}
	}
	for id, found := range members {
		if len(found) > 1 {
			group := j.workload(id)
			group.Members = slices.SortedFunc(slices.Values(found), func(a, b *Workload) int { return a.Compare(b.ID) })
			for _, member := range found {
				member.Group = group
			}
		}
	}
}

// serves counts pods without their controller only if that may be unseen. Otherwise it is gone, and they are on their way out.
func (w *Workload) serves(mayBeUnseen bool) bool {
	if w.Controller != nil {
		return !w.HasJobs()
	}
	return mayBeUnseen && w.Name != "" && slices.ContainsFunc(w.Pods, func(pod *PodInfo) bool { return !pod.IsRun() })
}

// groupOfRuns returns nil if there is no name, or if a group that serves has it.
func (j *joiner) groupOfRuns(namespace, name string) *Workload {
	if name == "" {
		return nil
	}
	if group := j.workload(ID{namespace, TypeGroup, name}); group.Members == nil {
		return group
	}
	return nil
}
