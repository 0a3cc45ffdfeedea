package convert

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// trouble reads what the scheduler or the kubelet reports of an unfinished pod.
func podStatus(object *corev1.Pod, record *cluster.Pod) *cluster.PodStatus {
	var found cluster.PodStatus
	if record.Placed() {
		found.Containers = troubledContainers(object, record.Ready)
		for _, container := range found.Containers {
			if container.Reported != cluster.CauseNone && (found.Reported == cluster.CauseNone || container.Reported < found.Reported) {
				found.Reported = container.Reported
			}
		}
	} else {
		found.NominatedNode = object.Status.NominatedNodeName
		found.Reported, found.Message = schedulerReport(object)
	}
	if record.Terminating() {
		found.Finalizers = slices.Clone(object.Finalizers)
	}
	if found.Reported == cluster.CauseNone && found.NominatedNode == "" && len(found.Containers)+len(found.Finalizers) == 0 {
		return cluster.PlainStatus
	}
	return new(found)
}

// failure reads why a finished pod failed, if the kubelet refused or evicted it, or if it is a Job's.
func failure(object *corev1.Pod, owner *cluster.Owner) *cluster.PodStatus {
	status := &object.Status
	if status.Phase != corev1.PodFailed {
		return cluster.PlainStatus
	}
	found := &cluster.PodStatus{Reason: clusterText(status.Reason), Message: clusterText(strings.TrimPrefix(status.Message, "Pod was rejected: "))}
	neverRan := status.Reason != "" && len(status.Conditions)+len(status.ContainerStatuses) == 0
	switch {
	case strings.HasPrefix(status.Message, "Pod was rejected"), neverRan && status.Reason != "Evicted" && status.Reason != "DeadlineExceeded":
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

// schedulerFilters lists the scheduler's filters from the last to the first, with their words.
var schedulerFilters = []struct {
	cause     cluster.Cause
	fragments []string
}{
	{cluster.CauseAntiAffinity, []string{"anti-affinity rules"}},
	{cluster.CauseAffinity, []string{"pod affinity rules"}},
	{cluster.CauseTopologySpread, []string{"topology spread constraints"}},
	{cluster.CauseVolumeConflict, []string{
		"volume node affinity conflict", "PersistentVolume's node affinity", "no available volume zone",
		"persistent volumes to bind", "max volume count", "no available disk", "ReadWriteOncePod",
		"enough free storage", "non-existent pv",
	}},
	{cluster.CauseInsufficientResources, []string{"Insufficient ", "Too many pods"}},
}

func schedulerReport(object *corev1.Pod) (cluster.Cause, string) {
	if len(object.Spec.SchedulingGates) > 0 {
		return cluster.CauseSchedulingGated, clusterText(object.Spec.SchedulingGates[0].Name)
	}
	scheduled := podCondition(object, corev1.PodScheduled)
	// The condition keeps the reason SchedulingGated until the scheduler's first try.
	if scheduled == nil || scheduled.Status != corev1.ConditionFalse || scheduled.Reason == corev1.PodReasonSchedulingGated {
		return cluster.CauseNone, ""
	}
	message, _, _ := strings.Cut(scheduled.Message, "preemption:")
	message = strings.TrimSuffix(message, "no new claims to deallocate, ")
	for _, filter := range schedulerFilters {
		if slices.ContainsFunc(filter.fragments, func(fragment string) bool { return strings.Contains(message, fragment) }) {
			return filter.cause, clusterText(message)
		}
	}
	return cluster.CauseUnschedulable, clusterText(message)
}
