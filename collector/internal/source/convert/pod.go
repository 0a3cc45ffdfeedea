package convert

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

func pod(object *corev1.Pod) cluster.Record {
	record := &cluster.Pod{
		Key:       Key(object),
		PodStatus: cluster.PlainStatus,
		Owner:     controllerOf(object),
		NodeName:  shared(object.Spec.NodeName),
		Created:   Time(&object.CreationTimestamp),
		Started:   Time(object.Status.StartTime),
		Deleted:   Time(object.DeletionTimestamp),
	}
	switch object.Status.Phase {
	case corev1.PodSucceeded, corev1.PodFailed:
		record.Phase, record.Finished, record.PodStatus = cluster.PhaseFinished, finishTime(object), failure(object, record.Owner)
		if record.Terminating() {
			record.PodStatus = new(*record.PodStatus)
			record.Finalizers = slices.Clone(object.Finalizers)
		} else if record.Owner == nil || !record.Failed && !record.Owner.Is(cluster.KindJob) {
			return nil
		}
		return record
	case corev1.PodRunning:
		record.Phase = cluster.PhaseRunning
	}
	record.Labels, record.Claims, record.Ports = sharedLabels(object.Labels), claimNames(&object.Spec), declaredPorts(&object.Spec)
	record.Placement, record.Pin = placement(&object.Spec)
	record.Resources, record.Resize = podRequirements(object)
	record.Static, record.KeptUntil = isStatic(object), keptUntil(object.Annotations[cluster.AnnotationDoNotDisrupt], record.Started)
	if ready := podCondition(object, corev1.PodReady); ready != nil {
		record.Ready, record.ReadyChanged = ready.Status == corev1.ConditionTrue, Time(&ready.LastTransitionTime)
	}
	record.PodStatus = podStatus(object, record)
	return record
}

// keptUntil reads the annotation as Karpenter does. A duration counts from the pod's start.
func keptUntil(value string, started cluster.Time) cluster.Time {
	if value == "" {
		return 0
	}
	switch duration, err := time.ParseDuration(value); {
	case value == "true", duration > 0 && started == 0:
		return math.MaxInt32
	case err != nil || duration <= 0:
		return 0
	default:
		return cluster.Time(min(int64(started)+int64(duration/time.Second), math.MaxInt32))
	}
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
	return max(finished, Time(&object.CreationTimestamp), Time(object.Status.StartTime))
}

var claimNameSets pool[cluster.ClaimNames]

func claimNames(spec *corev1.PodSpec) *cluster.ClaimNames {
	var names, ephemeral []string
	for i := range spec.Volumes {
		switch volume := &spec.Volumes[i]; {
		case volume.PersistentVolumeClaim != nil:
			names = append(names, volume.PersistentVolumeClaim.ClaimName)
		case volume.Ephemeral != nil:
			ephemeral = append(ephemeral, volume.Name)
		}
	}
	if len(names)+len(ephemeral) == 0 {
		return nil
	}
	return claimNameSets.get(newIdentity().numbers(int64(len(names))).text(names...).text(ephemeral...), func() *cluster.ClaimNames {
		return &cluster.ClaimNames{List: names, Ephemeral: ephemeral}
	})
}
