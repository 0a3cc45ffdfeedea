package convert

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

var portSets pool[cluster.Ports]

// lasting yields the containers and the sidecars.
func lasting(spec *corev1.PodSpec) func(func(*corev1.Container) bool) {
	return func(yield func(*corev1.Container) bool) {
		for i := range spec.Containers {
			if !yield(&spec.Containers[i]) {
				return
			}
		}
		for i := range spec.InitContainers {
			if isSidecar(&spec.InitContainers[i]) && !yield(&spec.InitContainers[i]) {
				return
			}
		}
	}
}

var probeTopics = [...]cluster.EventTopic{cluster.EventReadinessProbe, cluster.EventLivenessProbe, cluster.EventStartupProbe}

func probesOf(container *corev1.Container) [len(probeTopics)]*corev1.Probe {
	return [...]*corev1.Probe{container.ReadinessProbe, container.LivenessProbe, container.StartupProbe}
}

func declaredPorts(spec *corev1.PodSpec) *cluster.Ports {
	content, empty := newIdentity(), true
	for container := range lasting(spec) {
		content.text(container.Name).numbers(int64(len(container.Ports)))
		for _, port := range container.Ports {
			content.text(port.Name, string(port.Protocol)).numbers(int64(port.ContainerPort))
		}
		for _, probe := range probesOf(container) {
			if content.numbers(bit(probe != nil)); probe != nil {
				aim := aimOf(probe)
				content.text(aim.StrVal).numbers(int64(aim.IntVal), int64(patienceOf(probe)))
			}
			empty = empty && probe == nil && len(container.Ports) == 0
		}
	}
	if empty {
		content.finish()
		return nil
	}
	return portSets.get(content, func() *cluster.Ports {
		ports := &cluster.Ports{}
		for container := range lasting(spec) {
			ports.Containers = append(ports.Containers, containerPorts(spec, container))
		}
		return ports
	})
}

func containerPorts(spec *corev1.PodSpec, container *corev1.Container) cluster.ContainerPorts {
	part := cluster.ContainerPorts{Name: clusterText(container.Name)}
	for _, port := range container.Ports {
		part.Declared = append(part.Declared, namedPort(port.Name, port.ContainerPort, port.Protocol))
	}
	for i, probe := range probesOf(container) {
		if probe == nil {
			continue
		}
		record := cluster.Probe{Topic: probeTopics[i], Patience: patienceOf(probe)}
		if aim := aimOf(probe); aim != (intstr.IntOrString{}) && !throughProxy(spec, container, aim.IntVal) {
			record.Aim = namedPort(aim.StrVal, aim.IntVal, corev1.ProtocolTCP)
		}
		part.Probes = append(part.Probes, record)
	}
	return part
}

func namedPort(name string, number int32, protocol corev1.Protocol) cluster.NamedPort {
	return cluster.NamedPort{Name: clusterText(name), Port: cluster.Port{Number: number, Protocol: clusterText(string(cmp.Or(protocol, corev1.ProtocolTCP)))}}
}

func aimOf(probe *corev1.Probe) intstr.IntOrString {
	switch {
	case probe.HTTPGet != nil && probe.HTTPGet.Host == "":
		return probe.HTTPGet.Port
	case probe.TCPSocket != nil && probe.TCPSocket.Host == "":
		return probe.TCPSocket.Port
	case probe.GRPC != nil:
		return intstr.FromInt32(probe.GRPC.Port)
	}
	return intstr.IntOrString{}
}

func patienceOf(probe *corev1.Probe) cluster.Seconds {
	const period, failures = 10, 3
	return cluster.Seconds(probe.InitialDelaySeconds) + cluster.Seconds(cmp.Or(probe.FailureThreshold, failures)-1)*cluster.Seconds(cmp.Or(probe.PeriodSeconds, period))
}

// rewrittenProbes has the ports to which each mesh sends the probes of the pods that it joins. Its proxy does not declare them.
var rewrittenProbes = map[string][2]int32{
	"istio-proxy": {15020, 15021}, "kuma-sidecar": {9000, 9001}, "consul-dataplane": {20300, 20599}, "envoy-sidecar": {20300, 20599},
}

func throughProxy(spec *corev1.PodSpec, container *corev1.Container, port int32) bool {
	for other := range lasting(spec) {
		if ports, rewrites := rewrittenProbes[other.Name]; rewrites && port >= ports[0] && port <= ports[1] {
			return true
		}
	}
	return slices.Contains(injectedProxies, container.Name)
}
