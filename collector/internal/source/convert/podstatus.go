package convert

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/message"
)

// podStatus reads what the scheduler or the kubelet reports of an unfinished pod.
func podStatus(object *corev1.Pod, record *cluster.Pod) *cluster.PodStatus {
	var found cluster.PodStatus
	if record.Placed() {
		found.Containers = troubledContainers(object, record.Ready)
		found.HasSandbox = record.Phase == cluster.PhasePending && hasSandbox(object)
		found.PartlyDone = !record.Ready && record.IsRun() && partlyDone(object)
		if !record.Ready && record.Phase == cluster.PhaseRunning && !slices.ContainsFunc(found.Containers, func(container cluster.Container) bool { return !container.Ready }) {
			found.Gate, found.Reason = shutGate(object)
		}
		for _, container := range found.Containers {
			if container.Reported != cluster.CauseNone && (found.Reported == cluster.CauseNone || container.Reported < found.Reported) {
				found.Reported = container.Reported
			}
		}
	} else {
		found.NominatedNode, found.Gang = object.Status.NominatedNodeName, clusterText(gangOf(object))
		readScheduling(object, &found)
	}
	if record.Terminating() {
		found.Finalizers = slices.Clone(object.Finalizers)
	}
	if found.Reported == cluster.CauseNone && cmp.Or(found.NominatedNode, found.Gate, found.Gang) == "" && !found.PartlyDone && !found.HasSandbox && len(found.Containers)+len(found.Finalizers) == 0 {
		return cluster.PlainStatus
	}
	return new(found)
}

// shutGate returns the first readiness gate whose condition is not True, and the reason that this gives.
func shutGate(object *corev1.Pod) (gate, why string) {
	for _, gate := range object.Spec.ReadinessGates {
		if condition := cmp.Or(podCondition(object, gate.ConditionType), &corev1.PodCondition{}); condition.Status != corev1.ConditionTrue {
			return clusterText(string(gate.ConditionType)), reason(condition.Reason)
		}
	}
	return "", ""
}

// gangOf knows the pod groups of Kubernetes itself, of the coscheduling plugin and of Volcano.
func gangOf(object *corev1.Pod) string {
	if group := object.Spec.SchedulingGroup; group != nil && group.PodGroupName != nil {
		return *group.PodGroupName
	}
	return cmp.Or(object.Labels["scheduling.x-k8s.io/pod-group"], object.Annotations["scheduling.k8s.io/group-name"])
}

// hasSandbox also looks at the containers, since kubelets before 1.29 do not set the condition.
func hasSandbox(object *corev1.Pod) bool {
	if condition := podCondition(object, corev1.PodReadyToStartContainers); condition != nil && condition.Status == corev1.ConditionTrue {
		return true
	}
	return slices.ContainsFunc(slices.Concat(object.Status.InitContainerStatuses, object.Status.ContainerStatuses), func(status corev1.ContainerStatus) bool {
		return status.State.Running != nil || status.State.Terminated != nil
	})
}

func partlyDone(object *corev1.Pod) bool {
	statuses := object.Status.ContainerStatuses
	done := func(status corev1.ContainerStatus) bool {
		return status.State.Terminated != nil && status.State.Terminated.ExitCode == 0
	}
	return slices.ContainsFunc(statuses, done) && !slices.ContainsFunc(statuses, func(status corev1.ContainerStatus) bool { return !status.Ready && !done(status) })
}

// failure reads why a finished pod failed, if the kubelet refused or evicted it, or if it is a Job's.
func failure(object *corev1.Pod, owner *cluster.Owner) *cluster.PodStatus {
	status := &object.Status
	if status.Phase != corev1.PodFailed {
		return cluster.PlainStatus
	}
	found := &cluster.PodStatus{Failed: true, Reason: reason(status.Reason), Message: readMessage(message.Failure, object.Namespace, status.Message)}
	neverRan := status.Reason != "" && len(status.Conditions)+len(status.ContainerStatuses) == 0
	switch {
	case message.IsRefusal(status.Message), neverRan && status.Reason != "Evicted" && status.Reason != "DeadlineExceeded":
		found.Reported = cluster.CauseRejected
	case status.Reason == "Evicted":
		found.Evicted = true
	case owner.Is(cluster.KindJob):
		found.Containers = troubledContainers(object, false)
	default:
		return cluster.PlainStatus
	}
	return found
}

func readScheduling(object *corev1.Pod, found *cluster.PodStatus) {
	if len(object.Spec.SchedulingGates) > 0 {
		found.Reported, found.Gate = cluster.CauseSchedulingGated, clusterText(object.Spec.SchedulingGates[0].Name)
		return
	}
	scheduled := podCondition(object, corev1.PodScheduled)
	// The condition keeps the reason SchedulingGated until the scheduler's first try.
	if scheduled == nil || scheduled.Status != corev1.ConditionFalse || scheduled.Reason == corev1.PodReasonSchedulingGated {
		return
	}
	found.Reported, found.Message = cluster.CauseUnschedulable, readMessage(message.Scheduling, object.Namespace, scheduled.Message)
	// The earlier causes are worked out from nodes and claims, where those are known.
	if found.Message != nil && found.Message.Cause >= cluster.CauseAntiAffinity {
		found.Reported = found.Message.Cause
	}
}
