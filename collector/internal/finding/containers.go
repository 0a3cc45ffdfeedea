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

func logs(pod *cluster.Pod, container *cluster.Container, flags ...string) string {
	return kubectl(pod.Namespace, append([]string{"logs", pod.Name, "-c", container.Name}, flags...)...)
}

const sandboxRemedy = "Check the network plugin and the container runtime on that node, or cordon it and delete the pod."

// cannot explains a container that has never run, by the message on it.
func cannot(w Writer, pod *cluster.Pod, container *cluster.Container, what, generalRemedy string) Finding {
	return Finding{
		Container: container.Name, Evidence: sentences(because(containerOf(pod, container)+" cannot "+what, container.Message), lowLimit(container, container.Message)),
		Remedy: advice(container.Message, generalRemedy, describePod(pod)), Detail: w.quoted(container.Message),
	}
}

func lowLimit(container *cluster.Container, message *cluster.Message) string {
	if !message.Shows(cluster.SignTooLittleMemory) || container.MemoryLimit == 0 {
		return ""
	}
	return "Container " + container.Name + " may use " + Quantity("memory", container.MemoryLimit) + "."
}

// failedPull returns the container that cannot get its image. While a kubelet before 1.32 backs off, the reason is only in an Event.
func failedPull(v *derive.View, pod *cluster.Pod) *cluster.Container {
	container := reporting(pod, cluster.CauseImagePull)
	if event := v.PodEvent(pod, cluster.EventPull); container.Message == nil && event != nil {
		if about := firstContainer(pod, func(other *cluster.Container) bool {
			return other.Reported == cluster.CauseImagePull && sameImage(other.Image, event.Subject)
		}); about.Name != "" {
			container = new(*about)
			container.Message = cmp.Or(container.Message, event.Message)
		}
	}
	return container
}

// sameImage allows for the tag that the kubelet adds to a name that has none.
func sameImage(image, pulled string) bool { return image == pulled || image+":latest" == pulled }

func imagePull(w Writer, pod *cluster.Pod) Finding {
	container := failedPull(w.view, pod)
	return cannot(w, pod, container, "pull image "+container.Image, "Check the image name, tag and pull secret, or roll back.")
}

func configError(w Writer, pod *cluster.Pod) Finding {
	return cannot(w, pod, reporting(pod, cluster.CauseConfigError), "be created", "Correct the pod template, or roll back.")
}

func crashLoop(w Writer, pod *cluster.PodInfo, container *cluster.Container) Finding {
	found := endingOf(w, pod, container, "keeps restarting", "--previous")
	found.Detail = w.detail(func() string {
		history := "It has restarted " + count(int(container.Restarts), "time")
		if container.LastRun != nil && !container.LastRun.WithAllContainers() {
			history += ", and its last run lasted " + duration(container.LastRun.Lasted)
		}
		return sentences(history+".", found.Detail)
	})
	return found
}

// withPortGuess is for a hostNetwork pod, whose ports the scheduler sees only if they are declared.
func withPortGuess(w Writer, pod *cluster.PodInfo, found Finding) Finding {
	container := pod.CrashLooping(w.view.Now)
	endedByItself := container != nil && container.Reported == cluster.CauseNone && !container.LastRun.OutOfMemory()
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
func endingOf(w Writer, pod *cluster.PodInfo, container *cluster.Container, unrecorded string, logFlags ...string) Finding {
	if container.Reported == cluster.CauseCrashLoop {
		return cannot(w, pod.Pod, container, "start", "Check the container's command, arguments and mounts. It never ran, so it has no log.")
	}
	if probe := derive.ProbeThatKilled(w.view, pod, container); probe != nil {
		return failingProbe(w, probe, logFlags...)
	}
	ending, remedy := unrecorded, choose(pod.Owner.Is(cluster.KindJob), "Read its log", "Read its log, then fix the fault or roll back")
	switch run := container.LastRun; {
	case run == nil:
	case run.OutOfMemory() && container.MemoryLimit > 0:
		ending, remedy = "was OOMKilled at its memory limit of "+Quantity("memory", container.MemoryLimit), "Raise the memory limit, or find what uses the memory"
	case run.OutOfMemory():
		ending = "was OOMKilled when node " + pod.NodeName + " ran out of memory. It has no memory limit"
		remedy = "Raise its memory request to what it really uses, or find what uses the memory"
	case run.WithAllContainers():
		ending, remedy = "restarts with all of the pod's containers, under a restartPolicyRule", "Read the log of the container whose exit sets that rule off"
	case run.Signalled():
		ending, remedy = fmt.Sprint("was killed, with exit code ", run.ExitCode), "Check its liveness probe, which is the usual cause, and read its log"
		// Of a finished pod, the probes are not kept.
		if _, probed := pod.Ports.Of(container.Name).Probe(cluster.EventLivenessProbe); !probed && pod.Phase != cluster.PhaseFinished {
			remedy = "Find what sends it that signal, such as the node's OOM killer, and read its log"
		}
	case run.ExitCode == 0:
		ending, remedy = "ended with exit code 0", "Keep its process in the foreground, or run it as a Job if it is meant to end. Read its log"
	default:
		ending = fmt.Sprint("ended with exit code ", run.ExitCode)
	}
	return Finding{Container: container.Name, Evidence: containerOf(pod.Pod, container) + " " + ending + ".", Remedy: remedy + ": " + logs(pod.Pod, container, logFlags...)}
}

func notReady(w Writer, pod *cluster.PodInfo) Finding {
	container := firstContainer(pod.Pod, func(container *cluster.Container) bool { return !container.Ready })
	switch {
	case pod.Gate != "":
		return Finding{
			Evidence: "The containers of pod " + pod.Name + " are ready, but its readiness gate " + pod.Gate + " is shut" + withReason(pod.Pod) + ".",
			Remedy:   "Ask the controller that sets that condition, such as a load balancer's, what it waits for: " + describePod(pod.Pod),
		}
	case container.Name == "":
		return Finding{Evidence: "Pod " + pod.Name + " is not Ready, although none of its containers says why.", Remedy: "Read its conditions: " + describePod(pod.Pod)}
	case container.RunningSince == 0 && container.LastRun != nil:
		return endingOf(w, pod, container, "has stopped")
	}
	probe := derive.ProbeThatFails(w.view, pod, container)
	if probe.Misaimed() || probe != nil && probe.Topic == cluster.EventLivenessProbe {
		return failingProbe(w, probe, "--previous")
	}
	found := Finding{
		Container: container.Name, Evidence: containerOf(pod.Pod, container) + " runs but is not ready.",
		Remedy: "Check its readiness probe and what that depends on, or roll back. Read its log: " + logs(pod.Pod, container),
	}
	if probe != nil {
		found.Evidence, found.Detail = containerOf(pod.Pod, container)+" runs but fails its "+string(probe.Topic)+" probe.", w.probeResult(probe)
		if probe.Topic == cluster.EventStartupProbe {
			found.Remedy = moreTime + ": " + logs(pod.Pod, container)
		}
	}
	return found
}

func starting(w Writer, pod *cluster.PodInfo) Finding {
	switch {
	case !pod.Placed():
		return unanswered(w, pod)
	case pod.Ready:
		return Finding{Evidence: "Pod " + pod.Name + " is Ready, but not yet for minReadySeconds.", Remedy: "Wait, or lower minReadySeconds."}
	}
	if disk, held := w.view.Placement.DiskHeld(pod); held {
		return Finding{
			Evidence: "Pod " + pod.Name + " cannot start on node " + pod.NodeName + ": " + w.Clause(disk) + ".",
			Remedy:   choose(w.view.Nodes.Ready.Has(disk.Holder.Node), "Stop the pod that has the disk, or run both on one node. Pods on several nodes need a ReadWriteMany volume.", outOfService(disk.Holder.NodeName)),
		}
	}
	container := firstContainer(pod.Pod, func(container *cluster.Container) bool { return !container.Ready })
	if container.Init && container.RunningSince != 0 {
		if probe := derive.ProbeThatFails(w.view, pod, container); probe.Misaimed() { // of a sidecar
			return failingProbe(w, probe)
		}
		return Finding{
			Container: container.Name, Evidence: containerOf(pod.Pod, container) + " has not finished.",
			Remedy: "Read what it waits for: " + logs(pod.Pod, container),
		}
	}
	statement := choose(container.Name == "", "Pod "+pod.Name, containerOf(pod.Pod, container)) + " has not started on node " + pod.NodeName
	event, topic := derive.StartEvent(w.view, pod.Pod)
	if event == nil {
		return Finding{Container: container.Name, Evidence: statement + ".", Remedy: "Look for a slow image pull, a volume or a network that hangs: " + describePod(pod.Pod)}
	}
	general := choose(topic == cluster.EventSandbox, sandboxRemedy, "Check the volume, and its storage driver on that node.")
	return Finding{
		Container: container.Name, Evidence: sentences(because(statement, event.Message), lowLimit(container, event.Message)),
		Remedy: advice(event.Message, general, describePod(pod.Pod)), Detail: w.quoted(event.Message),
	}
}
