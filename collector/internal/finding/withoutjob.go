package finding

import (
	"fmt"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// failedWithoutJob tells of the pod that failed last. Only the Job could say whether it has retries left.
func failedWithoutJob(workload *cluster.Workload, failed []*cluster.Pod) Finding {
	pod := failed[0]
	found := Finding{Cause: "PodsFailed", Pod: pod.Name, Node: pod.NodeName, Evidence: "Pod " + pod.Name + " failed"}
	look := kubectl(pod.Namespace, "describe pod", pod.Name)
	container := firstContainer(pod, func(container *cluster.Container) bool { return container.LastRun != nil && container.LastRun.ExitCode != 0 })
	switch run := container.LastRun; {
	case pod.Reason != "":
		found.Evidence += " with the reason " + pod.Reason
	case run != nil:
		found.Container, look = container.Name, kubectl(pod.Namespace, "logs", pod.Name, "-c", container.Name)
		found.Evidence += ": container " + container.Name + choose(run.Reason == "OOMKilled", " was OOMKilled", fmt.Sprintf(" ended with exit code %d", run.ExitCode))
	}
	found.Evidence += fmt.Sprintf(". Job %s could not be read, and has %s.", workload.Name, count(len(failed), "failed pod"))
	found.Remedy = "Read why it failed: " + look
	return found
}
