package cluster

import "slices"

// completeCustom fills in a custom kind's controller, which is the snapshot's
// own copy. It takes the controller away from one that is no service.
func (j *joiner) completeCustom(workload *Workload, nodes *Nodes) {
	controller := workload.Controller
	serves := len(workload.Children) > 0 || slices.ContainsFunc(workload.Pods, func(pod *PodInfo) bool { return !pod.IsRun() })
	if !serves && (len(workload.Pods) > 0 || controller.Inferred || j.delegating[workload.ID]) {
		workload.Controller, workload.Children, workload.History = nil, nil, nil
		for _, pod := range workload.Pods {
			pod.Parent = nil
		}
		return
	}
	workload.movePods(func(pod *PodInfo) *Workload {
		if pod.IsRun() { // it has no other owner to stop at
			return j.workload(ID{Namespace: pod.Namespace, Type: TypeBarePod})
		}
		return nil
	})
	workload.Partial = !j.known.Has(KindPod) || len(workload.Pods) == 0 && !j.known.Has(KindReplicaSet)
	var newest *Controller
	for _, child := range workload.Children {
		if child.Template != nil && (newest == nil || child.Created > newest.Created || child.Created == newest.Created && child.Name > newest.Name) {
			newest = child
		}
		controller.StatusPods, controller.StatusReady = controller.StatusPods+child.StatusPods, controller.StatusReady+child.StatusReady
		controller.SpecChanged, controller.UnseenUntil = max(controller.SpecChanged, child.SpecChanged), max(controller.UnseenUntil, child.UnseenUntil)
		if child.Desired() > 0 {
			controller.LastCondition = max(controller.LastCondition, child.LastCondition, child.Created)
		}
	}
	if newest != nil {
		controller.Template, controller.MinReady = newest.Template, newest.MinReady
	}
	if controller.Inferred {
		inferCustom(workload, newest, nodes)
		// Only its node says whether a pod that leaves is missed.
		workload.Partial = workload.Partial || j.watched && !j.known.Has(KindNode) && workload.CountsItsPods() && slices.ContainsFunc(workload.Pods, (*PodInfo).Terminating)
	}
}

// CountsItsPods reports whether the workload's desired count is merely the number of its pods, which cannot show one that is missing.
func (w *Workload) CountsItsPods() bool {
	return w.Is(KindCustom) && w.Controller.Inferred && len(w.Children) == 0
}

func inferCustom(workload *Workload, newest *Controller, nodes *Nodes) {
	controller := workload.Controller
	if newest != nil { // Argo Rollouts, for one, copies its annotations to them
		controller.Labels, controller.Settings = newest.Labels, newest.Settings
	}
	for _, child := range workload.Children {
		controller.Replicas += int32(child.Desired())
	}
	for _, pod := range workload.Pods {
		// A pod that leaves a Ready node is meant to go. One on a dead node is missed.
		leaving := pod.Terminating() && (pod.Node == NoNode || nodes.Ready.Has(pod.Node))
		if len(workload.Children) == 0 && !leaving {
			controller.Replicas++
		}
	}
}
