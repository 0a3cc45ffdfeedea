package derive

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// ProbeFault is a probe that keeps a container from being ready, or that gets it killed.
type ProbeFault struct {
	Pod       *cluster.PodInfo
	Container string
	Topic     cluster.EventTopic
	Message   *cluster.Message
	// Aim is empty unless the probe aims at a port of the pod.
	Aim cluster.NamedPort
	// Undeclared is set if it gets no answer there, and the container declares other ports.
	Undeclared bool
}

// Misaimed reports whether the probe asks at the wrong port or in the wrong protocol, so that waiting will not mend it.
func (f *ProbeFault) Misaimed() bool {
	return f != nil && (f.Undeclared || f.Message.Shows(cluster.SignWrongProtocol))
}

// probeEvent prefers a garbled answer to a later silence, since a container is silent whenever it restarts.
func probeEvent(v *View, pod *cluster.PodInfo, container string, topic cluster.EventTopic) *cluster.Event {
	about := func(topic cluster.EventTopic) *cluster.Event {
		if event := v.PodEvent(pod.Pod, topic); event != nil && (event.Subject == "" || event.Subject == container) {
			return event
		}
		return nil
	}
	plain, garbled := about(topic), about(topic.Garbled())
	if garbled != nil && (plain == nil || plain.Last <= garbled.Last || plain.Message.Shows(cluster.SignNoAnswer)) {
		return garbled
	}
	return plain
}

func probeFault(v *View, pod *cluster.PodInfo, container string, topic cluster.EventTopic, event *cluster.Event) *ProbeFault {
	own := pod.Ports.Of(container)
	probe, _ := own.Probe(topic)
	fault := &ProbeFault{Pod: pod, Container: container, Topic: topic, Message: event.Message, Aim: probe.Aim}
	switch {
	case probe.Aim.Name != "": // the kubelet looks for a name in that container alone
		fault.Undeclared = !own.Declares(probe.Aim)
	case probe.Aim.Number != 0 && len(own.Declared) > 0 && event.Message.Shows(cluster.SignNoAnswer):
		fault.Undeclared = !pod.Ports.Declares(probe.Aim) && !hasAnswered(v, pod, own, probe)
	}
	return fault
}

// track is what the pods of one workload that share their ports and probes have achieved.
type track struct{ served, lasted bool }

// hasAnswered reports whether something listens at an undeclared port, since a probe there has passed in this pod or one like it.
func hasAnswered(v *View, pod *cluster.PodInfo, own cluster.ContainerPorts, probe cluster.Probe) bool {
	if pod.Workload == nil {
		return false
	}
	if v.tracks[pod.Workload] == nil {
		tracks := map[*cluster.Ports]track{}
		for _, other := range pod.Workload.Pods {
			lasted := other.Ready && len(other.Containers) == 0 && v.Now > other.ReadyChanged.Add(cluster.ShortRun)
			tracks[other.Ports] = track{tracks[other.Ports].served || other.Ready || other.HasServed(), tracks[other.Ports].lasted || lasted}
		}
		v.tracks[pod.Workload] = tracks
	}
	record := v.tracks[pod.Workload][pod.Ports]
	for _, other := range own.Probes {
		if other.Aim == probe.Aim && (record.lasted || record.served && other.Topic != cluster.EventLivenessProbe) {
			return true
		}
	}
	return false
}

// ProbeThatKilled returns the probe for whose failure the kubelet ended a container's last run, or nil.
func ProbeThatKilled(v *View, pod *cluster.PodInfo, container *cluster.Container) *ProbeFault {
	run := container.LastRun
	if container.Reported != cluster.CauseNone || run.OutOfMemory() || run.WithAllContainers() || run == nil && container.Restarts == 0 {
		return nil
	}
	var newest *cluster.Event
	var killer cluster.EventTopic
	for _, topic := range [...]cluster.EventTopic{cluster.EventLivenessProbe, cluster.EventStartupProbe} {
		event := probeEvent(v, pod, container.Name, topic)
		probe, _ := pod.Ports.Of(container.Name).Probe(topic)
		switch {
		case event == nil, newest != nil && event.Last <= newest.Last:
		case run == nil && v.Now < event.Last.Add(cluster.ShortRun), run.Signalled(),
			run != nil && run.Lasted >= probe.Patience && event.First <= run.Ended && event.Last >= run.Ended.Add(-run.Lasted):
			newest, killer = event, topic
		}
	}
	if newest == nil {
		return nil
	}
	fault := probeFault(v, pod, container.Name, killer, newest)
	if run != nil && run.Lasted >= cluster.ShortRun { // it passed for that long
		fault.Undeclared = false
	}
	return fault
}

// ProbeThatFails returns what the probes hold against a container that runs, or nil.
func ProbeThatFails(v *View, pod *cluster.PodInfo, container *cluster.Container) *ProbeFault {
	var killed *ProbeFault
	if container.JustRestarted(v.Now) {
		killed = ProbeThatKilled(v, pod, container)
	}
	if killed.Misaimed() || container.Ready {
		return killed
	}
	var unready *ProbeFault
	for _, topic := range [...]cluster.EventTopic{cluster.EventReadinessProbe, cluster.EventStartupProbe} {
		if event := probeEvent(v, pod, container.Name, topic); event != nil && unready == nil {
			unready = probeFault(v, pod, container.Name, topic, event)
		}
	}
	if killed != nil && !unready.Misaimed() {
		return killed
	}
	return unready
}

// showsProbeFault reports whether a pod's probes fail in a way that no ordinary start explains.
func showsProbeFault(v *View, pod *cluster.PodInfo) bool {
	for i := range pod.Containers {
		container := &pod.Containers[i]
		if container.RunningSince != 0 && ProbeThatFails(v, pod, container).Misaimed() ||
			(container.RunningSince == 0 || container.JustRestarted(v.Now)) && ProbeThatKilled(v, pod, container) != nil {
			return true
		}
	}
	return false
}

// doomedPod returns the liveness probe of the oldest pod that is available only until that probe gets it killed, or nil.
func doomedPod(v *View, workload *cluster.Workload) (oldest *ProbeFault) {
	for _, pod := range workload.Pods {
		// A misaimed probe kills within minutes, so an old pod that has not restarted has none.
		if len(pod.Containers) == 0 && v.Now > pod.Started.Add(cluster.ShortRun) || !pod.Available(v.Now, 0) {
			continue
		}
		if fault := doomedBy(v, pod); fault != nil && (oldest == nil || cluster.CompareAge(pod, oldest.Pod) < 0) {
			oldest = fault
		}
	}
	return oldest
}

func doomedBy(v *View, pod *cluster.PodInfo) *ProbeFault {
	for i := range pod.Containers {
		if container := &pod.Containers[i]; container.JustRestarted(v.Now) {
			if fault := ProbeThatKilled(v, pod, container); fault != nil {
				return fault
			}
		}
	}
	for _, part := range pod.Ports.All() {
		probe, has := part.Probe(cluster.EventLivenessProbe)
		if !has {
			continue
		}
		// A probe that failed, and has not got the container killed in its time, has passed since.
		if event := probeEvent(v, pod, part.Name, probe.Topic); event != nil && v.Now <= event.Last.Add(probe.Patience) {
			if fault := probeFault(v, pod, part.Name, probe.Topic, event); fault.Misaimed() {
				return fault
			}
		}
	}
	return nil
}
