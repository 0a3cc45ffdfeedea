//go:build e2e

package kubelet

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/workloadexporter/workload_exporter/test/fixture"
)

func TestCrashLoopsSayHowTheContainerEnded(t *testing.T) {
	for _, test := range []struct {
		name, script string
		change       func(*corev1.Container)
		words        []string
	}{
		{"exits", "exit 3", func(*corev1.Container) {}, []string{"exit code 3", "kubectl -n exits logs POD -c app --previous"}},
		{"hungry", "sleep 2; exec tail /dev/zero", func(c *corev1.Container) {
			c.Resources = corev1.ResourceRequirements{Limits: fixture.Resources("memory", "32Mi")}
		}, []string{"OOMKilled", "32Mi"}},
		{"unstartable", "", func(c *corev1.Container) { c.Command = []string{"/no/such/program"} }, []string{"/no/such/program"}},
		{"hung", "trap exit TERM; sleep 1000000 & wait", func(c *corev1.Container) {
			c.LivenessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt(9)}}, PeriodSeconds: 2, FailureThreshold: 1}
		}, []string{"fails its liveness probe"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newScene(t, test.name)
			s.deploy("web", test.script, container(test.change))
			pod := s.pod("web")
			expectations := `workload_replicas_available 0
				workload_replicas_broken 1
				workload_unavailable_pods{cause="CrashLoop"} 1`
			for _, text := range test.words {
				expectations += fmt.Sprintf("\n"+`workload_finding_info{topic="pods",cause="CrashLoop",pod=%q,container="app",says=%q} 1`, pod, strings.ReplaceAll(text, "POD", pod))
			}
			s.shows(expectations)
			s.alerts(fmt.Sprintf(`ALERTS{alertname="WorkloadDown",says=%q} 1`, test.words[0]))
		})
	}
}

func TestALimitThatIsTooLowToStart(t *testing.T) {
	s := newScene(t, "tiny")
	// A second container leaves the pod as a whole unlimited. Otherwise the sandbox dies first, and crun does not say why.
	s.deploy("web", asleep, func(template *corev1.PodTemplateSpec) {
		spec := &template.Spec
		spec.Containers = append(spec.Containers, spec.Containers[0])
		spec.Containers[1].Name, spec.Containers[0].Resources = "other", corev1.ResourceRequirements{Limits: fixture.Resources("memory", "16Ki")}
	})
	s.shows(`workload_finding_info{says="OOM-killed while it was set up, so its memory limit is too low to start"} 1`)
}
