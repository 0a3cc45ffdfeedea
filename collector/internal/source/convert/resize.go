package convert

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/message"
)

// reportedStages reads the conditions (1.33 on) or, failing those, status.resize.
func reportedStages(object *corev1.Pod) []cluster.ResizeStage {
	var stages []cluster.ResizeStage
	add := func(name corev1.PodConditionType, reason string, withReason, otherwise cluster.ResizeState) {
		if condition := podCondition(object, name); condition != nil && condition.Status != corev1.ConditionFalse {
			if condition.Reason != reason {
				withReason = otherwise
			}
			stages = append(stages, cluster.ResizeStage{State: withReason, Since: Time(&condition.LastTransitionTime), Message: readMessage(message.Resize, object.Namespace, condition.Message)})
		}
	}
	add(corev1.PodResizePending, corev1.PodReasonInfeasible, cluster.ResizeInfeasible, cluster.ResizeDeferred)
	add(corev1.PodResizeInProgress, corev1.PodReasonError, cluster.ResizeError, cluster.ResizeInProgress)
	if stages != nil {
		return stages
	}
	switch state := cluster.ResizeState(object.Status.Resize); state {
	case cluster.ResizeProposed, cluster.ResizeInProgress, cluster.ResizeDeferred, cluster.ResizeInfeasible:
		return []cluster.ResizeStage{{State: state}}
	}
	return nil
}

func containerStatus(object *corev1.Pod, name string) *corev1.ContainerStatus {
	for _, statuses := range [...][]corev1.ContainerStatus{object.Status.ContainerStatuses, object.Status.InitContainerStatuses} {
		for i := range statuses {
			if statuses[i].Name == name {
				return &statuses[i]
			}
		}
	}
	return nil
}

// statusAgreesWithSpec is the quick test that nearly every pod passes.
func statusAgreesWithSpec(object *corev1.Pod) bool {
	agrees := func(spec, reported corev1.ResourceList) bool {
		return len(reported) == 0 || sameAmounts(spec, reported)
	}
	for _, containers := range [...][]corev1.Container{object.Spec.Containers, object.Spec.InitContainers} {
		for i := range containers {
			requests, status := containers[i].Resources.Requests, containerStatus(object, containers[i].Name)
			if status != nil && (!agrees(requests, status.AllocatedResources) || status.Resources != nil && !agrees(requests, status.Resources.Requests)) {
				return false
			}
		}
	}
	return object.Spec.Resources == nil || len(object.Status.AllocatedResources) == 0
}

func sameAmounts(a, b corev1.ResourceList) bool {
	if len(a) != len(b) {
		return false
	}
	for name, quantity := range a {
		if other, found := b[name]; !found || quantity.Cmp(other) != 0 {
			return false
		}
	}
	return true
}

// resizeReading reads a pod whose spec and status may differ.
type resizeReading struct {
	pod    *corev1.Pod
	stages []cluster.ResizeStage
}

func (r resizeReading) has(states ...cluster.ResizeState) bool {
	return slices.ContainsFunc(r.stages, func(stage cluster.ResizeStage) bool { return slices.Contains(states, stage.State) })
}

func (r resizeReading) container(container *corev1.Container) quantities {
	requested := container.Resources.Requests
	status := containerStatus(r.pod, container.Name)
	if status == nil {
		return quantities{requested, requested, requested}
	}
	var reportedActual corev1.ResourceList
	if status.Resources != nil {
		reportedActual = status.Resources.Requests
	}
	granted := status.AllocatedResources
	// 1.32 has no allocatedResources. A request that the node has not accepted is not granted.
	if len(granted) == 0 && r.has(cluster.ResizeProposed, cluster.ResizeDeferred, cluster.ResizeInfeasible) {
		granted = reportedActual
	}
	allocated := corev1.ResourceList{}
	maps.Copy(allocated, requested)
	if len(granted) > 0 { // only these two can be resized, so only their absence means none
		delete(allocated, corev1.ResourceCPU)
		delete(allocated, corev1.ResourceMemory)
		maps.Copy(allocated, granted)
	}
	actual := maps.Clone(allocated)
	for name, quantity := range reportedActual {
		// Under pod-level resources the runtime reports a share for a container that asked for none.
		if _, own := allocated[name]; own || r.pod.Spec.Resources == nil {
			actual[name] = quantity
		}
	}
	return quantities{requested, allocated, actual}
}

// total adds up one of each container's quantities by Kubernetes' rules for a pod's requests.
func (r resizeReading) total(pick func(quantities) corev1.ResourceList) corev1.ResourceList {
	requests := func(container *corev1.Container) corev1.ResourceList { return pick(r.container(container)) }
	spec := &r.pod.Spec
	return specTotal(&corev1.Pod{Spec: corev1.PodSpec{
		Containers:     withRequests(spec.Containers, requests),
		InitContainers: withRequests(spec.InitContainers, requests),
		Overhead:       spec.Overhead,
		Resources:      spec.Resources,
	}})
}

func (r resizeReading) drift() []cluster.ContainerDrift {
	var drifts []cluster.ContainerDrift
	for _, container := range slices.Concat(r.pod.Spec.Containers, r.pod.Spec.InitContainers) {
		amounts := r.container(&container)
		for _, name := range amounts.names() {
			drift := cluster.ContainerDrift{
				Container: container.Name,
				Resource:  string(name),
				Requested: amountIn(amounts.requested, name),
				Allocated: amountIn(amounts.allocated, name),
				Actual:    amountIn(amounts.actual, name),
			}
			if drift.Requested != drift.Allocated || drift.Allocated != drift.Actual {
				drifts = append(drifts, drift)
			}
		}
	}
	return drifts[:min(len(drifts), mostDrifts)]
}

// mostDrifts allows for CPU and memory in more containers than any pod has.
const mostDrifts = 256

// limitDrift is for a pod that reports a resize, whose evidence may lie in its limits alone.
func (r resizeReading) limitDrift() []cluster.ContainerDrift {
	var drifts []cluster.ContainerDrift
	for _, container := range slices.Concat(r.pod.Spec.Containers, r.pod.Spec.InitContainers) {
		status := containerStatus(r.pod, container.Name)
		if len(r.stages) == 0 || status == nil || status.Resources == nil {
			continue
		}
		for _, name := range [...]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			if wanted, actual := amountIn(container.Resources.Limits, name), amountIn(status.Resources.Limits, name); wanted != actual && wanted > 0 {
				drifts = append(drifts, cluster.ContainerDrift{Container: container.Name, Resource: string(name), Requested: wanted, Actual: actual})
			}
		}
	}
	return drifts
}

func (r resizeReading) reportsAllocation() bool {
	status := &r.pod.Status
	return len(status.AllocatedResources) > 0 || slices.ContainsFunc(slices.Concat(status.ContainerStatuses, status.InitContainerStatuses),
		func(status corev1.ContainerStatus) bool {
			return len(status.AllocatedResources) > 0 || status.Resources != nil
		})
}
