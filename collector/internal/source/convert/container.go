package convert

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/message"
)

// troubledContainers returns those that have restarted often or after a short run, or that keep a pod from being Ready.
func troubledContainers(object *corev1.Pod, podReady bool) (troubled []cluster.Container) {
	read := func(specs []corev1.Container, statuses []corev1.ContainerStatus, init bool) {
		for i := range statuses {
			status, spec := &statuses[i], &corev1.Container{}
			if status.State.Running != nil && status.RestartCount < cluster.LoopRestarts && !endedSoon(status.LastTerminationState.Terminated) && (podReady || status.Ready) {
				continue
			}
			if at := slices.IndexFunc(specs, func(spec corev1.Container) bool { return spec.Name == status.Name }); at >= 0 {
				spec = &specs[at]
			}
			mayEnd := init && !isSidecar(spec) || !init && runsToCompletion(&object.Spec)
			if ended := status.State.Terminated; ended == nil || ended.ExitCode != 0 || !mayEnd {
				troubled = append(troubled, container(object, spec, status, init))
			}
		}
	}
	read(object.Spec.InitContainers, object.Status.InitContainerStatuses, true)
	read(object.Spec.Containers, object.Status.ContainerStatuses, false)
	return troubled
}

func endedSoon(run *corev1.ContainerStateTerminated) bool {
	return run != nil && Time(&run.FinishedAt) < Time(&run.StartedAt).Add(cluster.ShortRun)
}

func container(pod *corev1.Pod, spec *corev1.Container, status *corev1.ContainerStatus, init bool) cluster.Container {
	record := cluster.Container{
		Name: clusterText(status.Name), Image: clusterText(message.Image(cmp.Or(spec.Image, status.Image))), Init: init, Ready: status.Ready,
		Restarts: status.RestartCount, MemoryLimit: amountIn(spec.Resources.Limits, corev1.ResourceMemory),
	}
	if status.Resources != nil { // a resize may not have reached it
		record.MemoryLimit = cmp.Or(amountIn(status.Resources.Limits, corev1.ResourceMemory), record.MemoryLimit)
	}
	// Each resize raises the pod's generation, which starts at 1.
	if slices.ContainsFunc(spec.ResizePolicy, func(policy corev1.ContainerResizePolicy) bool { return policy.RestartPolicy == corev1.RestartContainer }) {
		record.Restarts -= int32(min(int64(record.Restarts), max(0, pod.Generation-1)))
	}
	if running := status.State.Running; running != nil {
		record.RunningSince = Time(&running.StartedAt)
	}
	// The kubelet makes up a run with that reason when it has lost track of a container.
	if ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); ended != nil && ended.Reason != "ContainerStatusUnknown" {
		record.LastRun = &cluster.Run{Ended: Time(&ended.FinishedAt), Reason: reason(ended.Reason), ExitCode: ended.ExitCode}
		if started := Time(&ended.StartedAt); started != 0 {
			record.LastRun.Lasted = cluster.Seconds(Time(&ended.FinishedAt) - started)
		}
		// The container never ran, so the message is the runtime's and not its own.
		if (ended.Reason == "StartError" || ended.Reason == "ContainerCannotRun") && status.State.Running == nil {
			record.Reported, record.Message = cluster.CauseCrashLoop, readMessage(message.Start, pod.Namespace, ended.Message)
		}
		record.LastRun.Lasted = max(0, record.LastRun.Lasted)
	}
	if waiting := status.State.Waiting; waiting != nil {
		if readWaiting(pod.Namespace, waiting, &record); record.Reported == cluster.CauseImagePull {
			record.Image = clusterText(message.Image(imageNamedIn(waiting.Message, &pod.Spec, cmp.Or(spec.Image, status.Image))))
		}
	}
	return record
}

// imageNamedIn tells the failed pull of a volume's image from that of the container's own. One name may be part of another.
func imageNamedIn(text string, spec *corev1.PodSpec, own string) string {
	named := own
	for _, volume := range spec.Volumes {
		if image := volume.Image; image != nil && image.Reference != "" && strings.Contains(text, image.Reference) && (!strings.Contains(text, named) || len(image.Reference) > len(named)) {
			named = image.Reference
		}
	}
	return named
}

func readWaiting(namespace string, waiting *corev1.ContainerStateWaiting, record *cluster.Container) {
	record.Waiting = reason(waiting.Reason)
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
		record.Reported, record.Message = cluster.CauseImagePull, readMessage(message.Pull, namespace, waiting.Reason+": "+waiting.Message)
	case "CreateContainerConfigError":
		record.Reported, record.Message = cluster.CauseConfigError, readMessage(message.Config, namespace, waiting.Message)
	case "CreateContainerError":
		record.Reported, record.Message = cluster.CauseConfigError, readMessage(message.Start, namespace, waiting.Message)
	case "RunContainerError":
		record.Reported, record.Message = cluster.CauseCrashLoop, cmp.Or(record.Message, readMessage(message.Start, namespace, waiting.Message))
	}
}
