package convert

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

func pod(object *corev1.Pod) cluster.Record {
	record := &cluster.Pod{
		Key:     Key(object),
		Owner:   controllerOf(object),
		Created: Time(&object.CreationTimestamp),
		Started: Time(object.Status.StartTime),
	}
	switch object.Status.Phase {
	case corev1.PodSucceeded, corev1.PodFailed:
		if !record.Owner.Is(cluster.KindJob) {
			return nil
		}
		record.Phase, record.Finished = cluster.PhaseFinished, finishTime(object)
		return record
	case corev1.PodRunning:
		record.Phase = cluster.PhaseRunning
	}
	record.Labels = sharedLabels(object.Labels)
	record.Placement, record.Pin = placement(&object.Spec)
	record.Demand, record.Resize = podDemand(object)
	record.NodeName = shared(object.Spec.NodeName)
	record.Deleted = Time(object.DeletionTimestamp)
	record.Priority = ptr.Deref(object.Spec.Priority, 0)
	record.Static = isStatic(object)
	if ready := podCondition(object, corev1.PodReady); ready != nil {
		record.Ready, record.ReadyChanged = ready.Status == corev1.ConditionTrue, Time(&ready.LastTransitionTime)
	}
	if record.Placed() {
		readContainers(object, record)
	} else {
		record.NominatedNode = object.Status.NominatedNodeName
		record.Claims = claimNames(object)
		record.Complaint = schedulerComplaint(object)
	}
	return record
}

func isStatic(object *corev1.Pod) bool {
	if _, mirror := object.Annotations[corev1.MirrorPodAnnotationKey]; mirror {
		return true
	}
	owner := metav1.GetControllerOfNoCopy(object)
	return owner != nil && owner.Kind == "Node" && cluster.APIGroup(owner.APIVersion) == ""
}

func podCondition(object *corev1.Pod, name corev1.PodConditionType) *corev1.PodCondition {
	for i := range object.Status.Conditions {
		if object.Status.Conditions[i].Type == name {
			return &object.Status.Conditions[i]
		}
	}
	return nil
}

// finishTime falls back on conditions for a pod that was evicted or rejected.
func finishTime(object *corev1.Pod) cluster.Time {
	var finished cluster.Time
	for _, status := range slices.Concat(object.Status.InitContainerStatuses, object.Status.ContainerStatuses) {
		if ended := status.State.Terminated; ended != nil {
			finished = max(finished, Time(&ended.FinishedAt))
		}
	}
	if finished == 0 {
		for _, condition := range object.Status.Conditions {
			finished = max(finished, Time(&condition.LastTransitionTime))
		}
	}
	return max(finished, Time(&object.CreationTimestamp))
}

func claimNames(object *corev1.Pod) *cluster.ClaimNames {
	var names []string
	for i := range object.Spec.Volumes {
		switch volume := &object.Spec.Volumes[i]; {
		case volume.PersistentVolumeClaim != nil:
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		case volume.Ephemeral != nil:
			names = append(names, object.Name+"-"+volume.Name)
		}
	}
	if names == nil {
		return nil
	}
	return &cluster.ClaimNames{List: names}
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

func schedulerComplaint(object *corev1.Pod) cluster.Cause {
	if len(object.Spec.SchedulingGates) > 0 {
		return cluster.CauseSchedulingGated
	}
	scheduled := podCondition(object, corev1.PodScheduled)
	// The condition keeps the reason SchedulingGated until the scheduler's first try.
	if scheduled == nil || scheduled.Status != corev1.ConditionFalse || scheduled.Reason == corev1.PodReasonSchedulingGated {
		return cluster.CauseNone
	}
	message, _, _ := strings.Cut(scheduled.Message, "preemption:")
	for _, filter := range schedulerFilters {
		if slices.ContainsFunc(filter.fragments, func(fragment string) bool { return strings.Contains(message, fragment) }) {
			return filter.cause
		}
	}
	return cluster.CauseUnschedulable
}

const (
	crashLoopRestarts                 = 3
	shortRun          cluster.Seconds = 10 * 60 // after a longer one the kubelet resets its back-off
)

func readContainers(object *corev1.Pod, record *cluster.Pod) {
	for i := range object.Status.InitContainerStatuses {
		status := &object.Status.InitContainerStatuses[i]
		sidecar := slices.ContainsFunc(object.Spec.InitContainers, func(container corev1.Container) bool {
			return container.Name == status.Name && isSidecar(&container)
		})
		readContainer(status, !sidecar, record)
	}
	runsToCompletion := object.Spec.RestartPolicy == corev1.RestartPolicyOnFailure || object.Spec.RestartPolicy == corev1.RestartPolicyNever
	for i := range object.Status.ContainerStatuses {
		readContainer(&object.Status.ContainerStatuses[i], runsToCompletion, record)
	}
}

func readContainer(status *corev1.ContainerStatus, runsToCompletion bool, record *cluster.Pod) {
	lastRun := status.State.Terminated
	if lastRun != nil && lastRun.ExitCode == 0 && runsToCompletion {
		return
	}
	if waiting := status.State.Waiting; waiting != nil {
		switch waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
			record.Complaint = cluster.CauseImagePull
		case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
			if record.Complaint == cluster.CauseNone {
				record.Complaint = cluster.CauseConfigError
			}
		case "CrashLoopBackOff":
			record.BackingOff = true
		}
	}
	if lastRun == nil {
		lastRun = status.LastTerminationState.Terminated
	}
	if lastRun != nil && status.RestartCount >= crashLoopRestarts {
		// A container that failed to start has no start time.
		if started, ended := Time(&lastRun.StartedAt), Time(&lastRun.FinishedAt); started == 0 || ended < started.Add(shortRun) {
			record.LastCrash = max(record.LastCrash, ended)
		}
	}
}
