package finding

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// whyProbeFails returns the end of a sentence about the container, and a remedy with no full stop. That is empty if the objects show no reason.
func whyProbeFails(fault *derive.ProbeFault) (ending, remedy string) {
	ending = "fails its " + string(fault.Topic) + " probe"
	switch aim := fault.Aim.Text(); {
	case fault.Undeclared:
		declared := fault.Pod.Ports.Of(fault.Container).Declared
		return ending + ", which aims at port " + aim + ". The container does not declare that port" + choose(len(declared) == 0, "", ", only "+portList(declared)),
			"Aim the probe at the port on which the container listens"
	case fault.Misaimed():
		return ending + ", since " + choose(fault.Aim == cluster.NamedPort{}, "the port", "port "+aim) + " " + fault.Message.Phrase, fault.Message.Remedy
	}
	return ending, ""
}

func portList(ports []cluster.NamedPort) string {
	var texts []string
	for _, port := range ports[:min(len(ports), named+1)] {
		texts = append(texts, port.Text())
	}
	return list(texts)
}

const moreTime = "Correct the probe or give it more time, or find why the container does not answer"

// failingProbe explains a probe that gets its container killed, or that is misaimed.
func failingProbe(w Writer, fault *derive.ProbeFault, logFlags ...string) Finding {
	pod := fault.Pod
	ending, remedy := whyProbeFails(fault)
	container := firstContainer(pod.Pod, func(container *cluster.Container) bool { return container.Name == fault.Container })
	if container.Name == "" {
		container.Name = fault.Container
	}
	found := Finding{Container: container.Name, Evidence: containerOf(pod.Pod, container) + " " + ending + ".", Remedy: remedy + ".", Detail: w.probeResult(fault)}
	if remedy == "" {
		found.Remedy = moreTime + ": " + logs(pod.Pod, container, logFlags...)
	}
	return found
}

// probeResult is a detail, since a probe can fail in another way at each try.
func (w Writer) probeResult(fault *derive.ProbeFault) string {
	if !w.detailed || fault.Message == nil || fault.Message.Phrase == "" || fault.Message.Shows(cluster.SignWrongProtocol) {
		return ""
	}
	return "The probe says: " + fault.Message.Phrase + "."
}

// doomed explains a pod that is available between the restarts that its liveness probe brings.
func doomed(w Writer, fault *derive.ProbeFault) Finding {
	found := failingProbe(w, fault, "--previous")
	found.Cause, found.Pod, found.Node = "Restarting", fault.Pod.Name, fault.Pod.NodeName
	return found
}
