//go:build e2e

package kubelet

import (
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/test/fixture"
)

func newSlowScene(t *testing.T, namespace string) scene {
	if !*slow {
		t.Skip("make e2e-slow runs it")
	}
	return newScene(t, namespace)
}

func TestSlowDeadNode(t *testing.T) {
	s := newSlowScene(t, "dead")
	// Kubernetes would wait five minutes before it evicts.
	impatient := func(template *corev1.PodTemplateSpec) {
		template.Spec.Tolerations = []corev1.Toleration{{Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(30))}}
	}
	s.deploy("web", asleep, impatient)
	s.create((&fixture.Cluster{}).StatefulSet("dead/db", 1, runs(asleep), impatient).StatefulSet)
	const bothHealthy = `workload_condition{condition="Complete"} 2` + "\nworkload_finding_info none"
	s.shows(bothHealthy)

	node.Freeze()
	defer node.Thaw()
	const down = `workload_replicas_available 0
		workload_finding_info{workload="web",topic="pods",cause="NodeNotReady",node="real"} 1
		workload_finding_info{workload="db",topic="pods",cause="NodeNotReady",node="real",says="No other node",culprit="real"} 1`
	s.shows(down)
	s.alerts(`ALERTS{alertname="WorkloadDown",says="NodeNotReady"} 2`)
	// The eviction brings a replacement that no node takes, and the explanation stays.
	s.await(func() error {
		if s.run("kubectl", "get", "pods", "--field-selector", "spec.nodeName=", "-o", "name") == "" {
			return errors.New("no pod has been replaced")
		}
		return nil
	})
	s.shows(down)
	s.alerts(`ALERTS{alertname="WorkloadDown",says="NodeNotReady"} 2`)

	node.Thaw()
	s.shows(bothHealthy)
}

func TestSlowRepeatedEvictionsAreRestarts(t *testing.T) {
	s := newSlowScene(t, "evicted")
	s.deploy("spooler", "sleep 10; dd if=/dev/zero of=/spool/file bs=1M count=8; "+asleep, func(template *corev1.PodTemplateSpec) {
		template.Spec.Volumes = []corev1.Volume{{Name: "spool"}}
	}, container(func(c *corev1.Container) {
		c.VolumeMounts = []corev1.VolumeMount{{Name: "spool", MountPath: "/spool"}}
		c.Resources.Limits = fixture.Resources("ephemeral-storage", "4Mi")
	}))
	s.shows(`workload_restarting{cause="Evicted"} 1
		workload_finding_info{cause="Evicted",node="real",says="4Mi"} 1`)
	s.alerts(`ALERTS{alertname="WorkloadRestarting",says="4Mi"} 1`)
}

// This must come last. The kubelet frees disk by deleting images, and the guest cannot pull them again.
func TestSlowDiskPressure(t *testing.T) {
	s := newSlowScene(t, "pressure")
	s.deploy("web", asleep)
	s.shows(healthy)

	s.onNode(`fallocate -l $(($(df -k / | awk 'END {print $4}') - 50000))K /ballast`)
	s.shows(`workload_replicas_available 0
		workload_unavailable_pods{cause="NoEligibleNode"} 1
		workload_finding_info{topic="pods",says="disk-pressure"} 1`)
}
