package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

func containerOf(pod *cluster.Pod, container *cluster.Container) string {
	return choose(container.Init, "Init container ", "Container ") + container.Name + " of pod " + pod.Name
}

// firstContainer returns an empty container if none is accepted.
func firstContainer(pod *cluster.Pod, accept func(*cluster.Container) bool) *cluster.Container {
	for i := range pod.Containers {
		if accept(&pod.Containers[i]) {
			return &pod.Containers[i]
		}
	}
	return &cluster.Container{}
}

func reporting(pod *cluster.Pod, cause cluster.Cause) *cluster.Container {
	return firstContainer(pod, func(container *cluster.Container) bool { return container.Reported == cause })
}

// eventOf passes over an Event about an earlier pod of the same name.
func eventOf(w Writer, pod *cluster.Pod, topics ...cluster.EventTopic) (*cluster.Event, cluster.EventTopic) {
	for _, topic := range topics {
		if event := w.view.Event(cluster.KindPod, pod.Key, topic); event != nil && event.Last >= pod.Created {
			return event, topic
		}
	}
	return nil, ""
}

// pullFailures turns a registry's answer into a phrase that stays the same from one try to the next.
var pullFailures = []struct {
	fragments      []string
	phrase, remedy string
}{
	{[]string{"invalidimagename"}, "the name is not valid", "Correct the image name, or roll back."},
	{[]string{"errimageneverpull"}, "it is not on the node, and imagePullPolicy is Never", "Load the image onto the node, or change imagePullPolicy."},
	{[]string{"toomanyrequests", "429 too many"}, "the registry limits the rate of pulls", "Give the pod an imagePullSecret for that registry, or use a mirror."},
	{[]string{"no match for platform"}, "it is not built for the node's platform", "Build it for that platform, or select nodes by kubernetes.io/arch."},
	{[]string{"unauthorized", "denied", "forbidden", "authorization failed"}, "the registry denies access", "Correct the image name or the pod's imagePullSecrets."},
	{[]string{"not found", "manifest unknown"}, "the registry does not have it", "Correct the image name or tag, push the image, or roll back."},
	{[]string{"dial tcp", "no such host", "timeout", "x509", "tls:"}, "the node cannot reach the registry", "Correct the image name, or repair the registry or the node's route to it."},
}

func imagePull(w Writer, pod *cluster.Pod) Finding {
	container := reporting(pod, cluster.CauseImagePull)
	found := Finding{Container: container.Name, Remedy: "Correct the image name, tag or pull secret, or roll back.", Detail: w.quoted("The kubelet", container.Message)}
	answer, phrase := strings.ToLower(container.Waiting+" "+container.Message), ""
	for _, failure := range pullFailures {
		if slices.ContainsFunc(failure.fragments, func(fragment string) bool { return strings.Contains(answer, fragment) }) {
			phrase, found.Remedy = ": "+failure.phrase, failure.remedy
			break
		}
	}
	found.Evidence = containerOf(pod, container) + " cannot pull image " + container.Image + phrase + "."
	return found
}

func configError(pod *cluster.Pod) Finding {
	container := reporting(pod, cluster.CauseConfigError)
	found := Finding{Container: container.Name, Evidence: because(containerOf(pod, container)+" cannot be created", container.Message)}
	switch {
	case strings.Contains(container.Message, "couldn't find key"):
		found.Remedy = "Add that key, or correct the reference to it. The kubelet then starts the container by itself."
	case strings.Contains(container.Message, "not found"):
		found.Remedy = "Create that Secret or ConfigMap in namespace " + pod.Namespace + ", or correct the reference to it. The kubelet then starts the container by itself."
	default:
		found.Remedy = "Correct that setting in the pod template, or roll back."
	}
	return found
}

// Exit codes of a process that SIGKILL or SIGTERM ended.
const (
	exitKilled     = 137
	exitTerminated = 143
)

func crashLoop(w Writer, pod *cluster.Pod, container *cluster.Container) Finding {
	found := endingOf(w, pod, container, "keeps restarting", "--previous")
	found.Detail = w.detail(func() string {
		history := "It has restarted " + count(int(container.Restarts), "time")
		if container.LastRun != nil {
			history += ", and its last run lasted " + duration(container.LastRun.Lasted)
		}
		return sentences(history+".", found.Detail)
	})
	return found
}

// endingOf says how a container's last run ended.
func endingOf(w Writer, pod *cluster.Pod, container *cluster.Container, what string, logFlags ...string) Finding {
	found, subject := Finding{Container: container.Name}, containerOf(pod, container)
	log := kubectl(pod.Namespace, append([]string{"logs", pod.Name, "-c", container.Name}, logFlags...)...)
	run := container.LastRun
	probe, probeTopic := eventOf(w, pod, cluster.EventLivenessProbe, cluster.EventStartupProbe)
	switch {
	case container.Reported == cluster.CauseCrashLoop:
		found.Evidence = because(subject+" cannot start", container.Message)
		found.Remedy = "Correct the container's command, arguments or mounts, or roll back. It never ran, so it has no log."
	case run != nil && run.Reason == "OOMKilled" && container.MemoryLimit > 0:
		found.Evidence = subject + " " + what + ": it was OOMKilled at its memory limit of " + Quantity("memory", container.MemoryLimit) + "."
		found.Remedy = "Raise the memory limit, or find what uses the memory: " + log
	case run != nil && run.Reason == "OOMKilled":
		found.Evidence = subject + " " + what + ": it was OOMKilled when node " + pod.NodeName + " ran out of memory. It has no memory limit."
		found.Remedy = "Raise its memory request to what it really uses, or find what uses the memory: " + log
	case probe != nil && (probe.Container == "" || probe.Container == container.Name):
		found.Evidence = subject + " " + what + ": it fails its " + string(probeTopic) + " probe."
		found.Remedy = "Correct the probe or give it more time, or find why the container does not answer: " + log
		found.Detail = w.quoted("The probe", probe.Message)
	case run == nil:
		found.Evidence, found.Remedy = subject+" "+what+".", "Read its log, then fix the fault or roll back: "+log
	case run.ExitCode == exitKilled || run.ExitCode == exitTerminated:
		found.Evidence = fmt.Sprintf("%s %s: it was killed, with exit code %d.", subject, what, run.ExitCode)
		found.Remedy = "Check its liveness probe, which is the usual cause, and read its log: " + log
	case run.ExitCode == 0:
		found.Evidence = subject + " " + what + ": it ends with exit code 0."
		found.Remedy = "Keep its process in the foreground, or run it as a Job if it is meant to end. Read its log: " + log
	default:
		found.Evidence = fmt.Sprintf("%s %s: it ends with exit code %d.", subject, what, run.ExitCode)
		found.Remedy = "Read its log, then fix the fault or roll back: " + log
	}
	return found
}

func notReady(w Writer, pod *cluster.Pod) Finding {
	container := firstContainer(pod, func(container *cluster.Container) bool { return !container.Ready })
	if container.Name == "" {
		return Finding{
			Evidence: "Pod " + pod.Name + " is not Ready, although none of its containers says why.",
			Remedy:   "Check its readiness gates, and the controller that should set them: " + kubectl(pod.Namespace, "describe pod", pod.Name),
		}
	}
	if container.RunningSince == 0 && container.LastRun != nil {
		return endingOf(w, pod, container, "has stopped")
	}
	found := Finding{
		Container: container.Name, Evidence: containerOf(pod, container) + " runs but is not ready.",
		Remedy: "Check its readiness probe and what that depends on, or roll back. Read its log: " + kubectl(pod.Namespace, "logs", pod.Name, "-c", container.Name),
	}
	if probe, topic := eventOf(w, pod, cluster.EventReadinessProbe, cluster.EventStartupProbe); probe != nil {
		found.Evidence, found.Detail = containerOf(pod, container)+" runs but fails its "+string(topic)+" probe.", w.quoted("The probe", probe.Message)
	}
	return found
}

func starting(w Writer, pod *cluster.PodInfo) Finding {
	describe := kubectl(pod.Namespace, "describe pod", pod.Name)
	switch {
	case !pod.Placed():
		return Finding{
			Evidence: "Pod " + pod.Name + " has not been looked at by " + cmp.Or(pod.Placement.Scheduler, "the scheduler") + ".",
			Remedy:   "Check that " + cmp.Or(pod.Placement.Scheduler, "kube-scheduler") + " is running, and that the pod's schedulerName is right.",
		}
	case pod.Ready:
		return Finding{Evidence: "Pod " + pod.Name + " is Ready, but not yet for minReadySeconds.", Remedy: "Wait, or lower minReadySeconds."}
	}
	if disk, held := w.view.Placement.DiskHeld(pod); held {
		return Finding{
			Evidence: "Pod " + pod.Name + " cannot start on node " + pod.NodeName + ": " + w.Clause(disk) + ".",
			Remedy:   "Stop the pod that has the disk, or run both on one node. Pods on several nodes need a ReadWriteMany volume.",
		}
	}
	container := firstContainer(pod.Pod, func(container *cluster.Container) bool { return !container.Ready })
	if container.Init && container.RunningSince != 0 {
		return Finding{
			Container: container.Name, Evidence: containerOf(pod.Pod, container) + " has not finished.",
			Remedy: "Read what it waits for: " + kubectl(pod.Namespace, "logs", pod.Name, "-c", container.Name),
		}
	}
	found := Finding{Container: container.Name, Evidence: "Pod " + pod.Name + " has not started on node " + pod.NodeName + "."}
	if container.Name != "" {
		found.Evidence = containerOf(pod.Pod, container) + " has not started on node " + pod.NodeName + "."
	}
	event, topic := eventOf(w, pod.Pod, cluster.EventAttach, cluster.EventMount, cluster.EventSandbox)
	switch {
	case event == nil:
		found.Remedy = "Look for a slow image pull, a volume or a network that hangs: " + describe
		return found
	case topic == cluster.EventSandbox:
		found.Remedy = "Check the network plugin and the container runtime on that node, or cordon it and delete the pod."
	case strings.Contains(event.Message, "not found") || strings.Contains(event.Message, "non-existent"):
		found.Remedy = "Create what is missing in namespace " + pod.Namespace + ", or correct the volume. The kubelet then mounts it by itself."
	default:
		found.Remedy = "Check the volume, and its storage driver on that node: " + describe
	}
	found.Evidence = because(strings.TrimSuffix(found.Evidence, "."), event.Message)
	return found
}
