//go:build e2e

package kubelet

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func TestFailedReadinessProbePagesAWorkloadThatServed(t *testing.T) {
	s := newScene(t, "probe")
	s.onNode("mkdir -p /tmp/site && touch /tmp/site/ready")
	s.deploy("web", "exec httpd -f -p 8080 -h /site", func(template *corev1.PodTemplateSpec) {
		template.Spec.Volumes = []corev1.Volume{{Name: "site", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/tmp/site"}}}}
	}, container(func(c *corev1.Container) {
		c.VolumeMounts = []corev1.VolumeMount{{Name: "site", MountPath: "/site"}}
		c.ReadinessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/ready", Port: intstr.FromInt(8080)}}, PeriodSeconds: 2, TimeoutSeconds: 30}
	}))
	s.shows(healthy)

	s.onNode("rm /tmp/site/ready")
	s.shows(`workload_replicas_available 0
		workload_replicas_broken 1
		workload_unavailable_pods{cause="NotReady"} 1
		workload_finding_info{cause="NotReady",container="app",says="readiness probe"} 1`)

	s.onNode("touch /tmp/site/ready")
	s.shows(healthy)
}

func TestAProbeAtAPortThatIsNotDeclared(t *testing.T) {
	s := newScene(t, "misaimed")
	s.deploy("web", "exec httpd -f -p 8090 -h /", container(func(c *corev1.Container) {
		c.Ports = []corev1.ContainerPort{{ContainerPort: 8090}}
		c.ReadinessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt(8091)}}, PeriodSeconds: 2, TimeoutSeconds: 30}
	}))
	s.shows(`workload_finding_info{cause="NotReady",says="readiness probe, which aims at port 8091. The container does not declare that port, only 8090."} 1
		workload_replicas_broken none`)
}
