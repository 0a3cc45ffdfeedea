//go:build e2e

package kubelet

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

func TestAReleaseThatIsOOMKilledSaysWhatChangedAndHowToGoBack(t *testing.T) {
	s := newScene(t, "release")
	s.deploy("web", "head -c 48000000 /dev/zero | tail >/dev/null || exit 137; "+asleep, container(func(c *corev1.Container) {
		c.Resources = corev1.ResourceRequirements{Requests: fixture.Resources("memory", "16Mi"), Limits: fixture.Resources("memory", "256Mi")}
	}))
	s.shows(healthy)
	s.run("kubectl", "patch", "deployment/web", "-p", `{"spec": {"strategy": {"type": "Recreate", "rollingUpdate": null}}}`)
	s.run("kubectl", "set", "resources", "deployment/web", "--limits=memory=32Mi")
	s.alerts(`ALERTS{alertname="WorkloadDown",says="OOMKilled"} 1
		ALERTS{alertname="WorkloadDown",says="Revision 2 changed its memory limit from 256Mi to 32Mi."} 1
		ALERTS{alertname="WorkloadIncident"} none`)

	explained, err := tools.Output(exec.Command(binary, "explain", "web", "--kubeconfig", plane.Kubeconfig, "-n", s.namespace))
	undo := regexp.MustCompile(`"kubectl (.*?)"`).FindStringSubmatch(explained)
	if err != nil || undo == nil {
		t.Fatal(err, explained)
	}
	s.run("kubectl", strings.Fields(undo[1])...)
	s.shows(healthy)
}

func TestAMissingSecretIsTheCulpritOfAllThatNeedIt(t *testing.T) {
	s := newScene(t, "secret")
	for _, name := range []string{"web", "worker"} {
		s.deploy(name, asleep, container(func(c *corev1.Container) {
			c.EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "db"}}}}
		}))
	}
	s.alerts(`ALERTS{alertname="WorkloadIncident",culprit_kind="secret",culprit="secret/db",severity="critical",says="Create it"} 2`)
	s.run("kubectl", "create", "secret", "generic", "db")
	s.shows(`workload_condition{condition="Complete"} 2` + "\nworkload_culprit_info none")
}
