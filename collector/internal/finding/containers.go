package finding

import (
	"cmp"
	"fmt"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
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

func eventOf(v *derive.View, pod *cluster.Pod, topics ...cluster.EventTopic) (*cluster.Event, cluster.EventTopic) {
	for _, topic := range topics {
		if event := v.PodEvent(pod, topic); event != nil {
			return event, topic
		}
	}
	return nil, ""
}

// startEvent returns the Event that explains why a pod has not started. The kubelet makes the sandbox only once the volumes are mounted.
func startEvent(v *derive.View, pod *cluster.Pod) (*cluster.Event, cluster.EventTopic) {
	if pod.HasSandbox {
		return nil, ""
	}
	event, topic := eventOf(v, pod, cluster.EventAttach, cluster.EventMount)
	if sandbox := v.PodEvent(pod, cluster.EventSandbox); sandbox != nil && (event == nil || sandbox.Last > event.Last) {
		return sandbox, cluster.EventSandbox
	}
	return event, topic
}

const sandboxRemedy = "Check the network plugin and the container runtime on that node, or cordon it and delete the pod."

// cannot explains a container that has never run, by the message on it.
func cannot(w Writer, pod *cluster.Pod, container *cluster.Container, what, generalRemedy string) Finding {
	return Finding{
		Container: container.Name, Evidence: because(containerOf(pod, container)+" cannot "+what, container.Message),
		Remedy: advice(container.Message, generalRemedy, describePod(pod)), Detail: w.quoted(container.Message),
	}
}

func imagePull(w Writer, pod *cluster.Pod) Finding {
	container := reporting(pod, cluster.CauseImagePull)
	return cannot(w, pod, container, "pull image "+container.Image, "Check the image name, tag and pull secret, or roll back.")
}

func configError(w Writer, pod *cluster.Pod) Finding {
	return cannot(w, pod, reporting(pod, cluster.CauseConfigError), "be created", "Correct the pod template, or roll back.")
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

// withPortGuess is for a hostNetwork pod, whose ports the scheduler sees only if they are declared.
func withPortGuess(w Writer, pod *cluster.PodInfo, found Finding) Finding {
	container := pod.CrashLooping(w.view.Now)
	endedByItself := container != nil && container.Reported == cluster.CauseNone && (container.LastRun == nil || container.LastRun.Reason != "OOMKilled")
	if !pod.Placement.HostNetwork || !endedByItself || pod.Node == cluster.NoNode || pod.Workload.Name == "" {
		return found
	}
	var elder *cluster.PodInfo
	for _, other := range w.view.Placement.PodsOn(pod.Node) {
		runs := other.Phase == cluster.PhaseRunning && other.Placement.HostNetwork && other.CrashLooping(w.view.Now) == nil
		if other.Workload == pod.Workload && runs && (elder == nil || cluster.CompareAge(other, elder) < 0) {
			elder = other
		}
	}
	if elder == nil {
		return found
	}
	remedy := "declare the port as a containerPort, so that the scheduler keeps the pods apart"
	switch {
	case pod.Workload.Is(cluster.KindDaemonSet):
		remedy = "set maxSurge to 0 and maxUnavailable to 1"
	case pod.Workload.Is(cluster.KindDeployment) && elder.Parent != pod.Parent:
		remedy = "set the strategy to Recreate, or " + remedy
	}
	found.Evidence = endingIn(found.Evidence, "It shares hostNetwork on node "+pod.NodeName+" with pod "+elder.Name+", so it may want a port that this pod has.")
	found.Remedy = sentences("If its log says that a port is in use, "+remedy+".", found.Remedy)
	return found
}

// endingOf says how a container's last run ended, or only what became of it if that is not on record.
func endingOf(w Writer, pod *cluster.Pod, container *cluster.Container, unrecorded string, logFlags ...string) Finding {
	if container.Reported == cluster.CauseCrashLoop {
		return cannot(w, pod, container, "start", "Check the container's command, arguments and mounts. It never ran, so it has no log.")
	}
	found, run := Finding{Container: container.Name}, container.LastRun
	ending, remedy := unrecorded, choose(pod.Owner.Is(cluster.KindJob), "Read its log", "Read its log, then fix the fault or roll back")
	probe, probeTopic := eventOf(w.view, pod, cluster.EventLivenessProbe, cluster.EventStartupProbe)
	switch {
	case run != nil && run.Reason == "OOMKilled" && container.MemoryLimit > 0:
		ending, remedy = "was OOMKilled at its memory limit of "+Quantity("memory", container.MemoryLimit), "Raise the memory limit, or find what uses the memory"
	case run != nil && run.Reason == "OOMKilled":
		ending = "was OOMKilled when node " + pod.NodeName + " ran out of memory. It has no memory limit"
		remedy = "Raise its memory request to what it really uses, or find what uses the memory"
	case probe != nil && (probe.Container == "" || probe.Container == container.Name):
		ending, remedy = "fails its "+string(probeTopic)+" probe", "Correct the probe or give it more time, or find why the container does not answer"
		found.Detail = w.probeResult(probe)
	case run == nil:
	case run.ExitCode == exitKilled || run.ExitCode == exitTerminated:
		ending, remedy = fmt.Sprint("was killed, with exit code ", run.ExitCode), "Check its liveness probe, which is the usual cause, and read its log"
	case run.ExitCode == 0:
		ending, remedy = "ended with exit code 0", "Keep its process in the foreground, or run it as a Job if it is meant to end. Read its log"
	default:
		ending = fmt.Sprint("ended with exit code ", run.ExitCode)
	}
	found.Evidence = containerOf(pod, container) + " " + ending + "."
	found.Remedy = remedy + ": " + kubectl(pod.Namespace, append([]string{"logs", pod.Name, "-c", container.Name}, logFlags...)...)
	return found
}

// probeResult is a detail, since a probe can fail in another way at each try.
func (w Writer) probeResult(probe *cluster.Event) string {
	if !w.detailed || probe.Message == nil || probe.Message.Phrase == "" {
		return ""
	}
	return "The probe says: " + probe.Message.Phrase + "."
}

func notReady(w Writer, pod *cluster.Pod) Finding {
	container := firstContainer(pod, func(container *cluster.Container) bool { return !container.Ready })
	if container.Name == "" {
		return Finding{
			Evidence: "Pod " + pod.Name + " is not Ready, although none of its containers says why.",
			Remedy:   "Check its readiness gates, and the controller that should set them: " + describePod(pod),
		}
	}
	if container.RunningSince == 0 && container.LastRun != nil {
		return endingOf(w, pod, container, "has stopped")
	}
	found := Finding{
		Container: container.Name, Evidence: containerOf(pod, container) + " runs but is not ready.",
		Remedy: "Check its readiness probe and what that depends on, or roll back. Read its log: " + kubectl(pod.Namespace, "logs", pod.Name, "-c", container.Name),
	}
	if probe, topic := eventOf(w.view, pod, cluster.EventReadinessProbe, cluster.EventStartupProbe); probe != nil {
		found.Evidence, found.Detail = containerOf(pod, container)+" runs but fails its "+string(topic)+" probe.", w.probeResult(probe)
	}
	return found
}

func starting(w Writer, pod *cluster.PodInfo) Finding {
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
	statement := choose(container.Name == "", "Pod "+pod.Name, containerOf(pod.Pod, container)) + " has not started on node " + pod.NodeName
	event, topic := startEvent(w.view, pod.Pod)
	if event == nil {
		return Finding{Container: container.Name, Evidence: statement + ".", Remedy: "Look for a slow image pull, a volume or a network that hangs: " + describePod(pod.Pod)}
	}
	general := choose(topic == cluster.EventSandbox, sandboxRemedy, "Check the volume, and its storage driver on that node.")
	return Finding{
		Container: container.Name, Evidence: because(statement, event.Message),
		Remedy: advice(event.Message, general, describePod(pod.Pod)), Detail: w.quoted(event.Message),
	}
}
