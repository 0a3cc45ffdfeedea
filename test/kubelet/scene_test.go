//go:build e2e

package kubelet

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

// healthy is what a scene with one sound workload shows.
const healthy = `workload_condition{condition="Complete"} 1
	workload_replicas_broken none
	workload_finding_info none`

// scene is one test's namespace.
type scene struct {
	*testing.T
	namespace string
}

func newScene(t *testing.T, namespace string) scene {
	s := scene{t, namespace}
	s.run("kubectl", "create", "namespace", namespace)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.run("kubectl", "get", "pods,events"))
			t.Log(node.Run("tail -n 15 /var/log/kubelet.log /var/log/containerd.log"))
		}
		// The next test needs the node's room. It does not wait for containerd, which on a busy host can take minutes.
		s.run("kubectl", "delete", "deployments,replicasets,statefulsets,daemonsets", "--all")
		s.run("kubectl", "delete", "pods", "--all", "--force", "--grace-period=0")
	})
	return s
}

// run runs kubectl or helm in the namespace. It also serves in a cleanup, when the test's context has ended.
func (s scene) run(program string, args ...string) string {
	s.Helper()
	output, err := tools.Run(context.WithoutCancel(s.Context()), program, append([]string{"--kubeconfig", plane.Kubeconfig, "--namespace", s.namespace}, args...)...)
	if err != nil {
		s.Fatal(err)
	}
	return output
}

// onNode runs a command in the guest.
func (s scene) onNode(command string) string {
	s.Helper()
	output, err := node.Run(command)
	if err != nil {
		s.Fatal(err)
	}
	return output
}

func (s scene) create(object fixture.Object) {
	testkit.Get(controlplane.Create(s.Context(), plane.Client, object))
}

// deploy makes a Deployment of one pod, whose container runs a shell script.
func (s scene) deploy(name, script string, options ...fixture.Option) {
	s.create((&fixture.Cluster{}).Deployment(s.namespace+"/"+name, 1, append([]fixture.Option{runs(script)}, options...)...).Deployment)
}

const asleep = "exec sleep 1000000"

// runs puts the pods on the host's network, since a network of their own takes seconds under emulation.
func runs(script string) fixture.Option {
	return func(template *corev1.PodTemplateSpec) {
		spec := &template.Spec
		spec.HostNetwork, spec.AutomountServiceAccountToken, spec.TerminationGracePeriodSeconds = true, new(false), new(int64(1))
		spec.Containers[0].Image, spec.Containers[0].Command = Image, []string{"sh", "-c", script}
	}
}

func container(change func(*corev1.Container)) fixture.Option {
	return func(template *corev1.PodTemplateSpec) { change(&template.Spec.Containers[0]) }
}

// pod waits until a workload has exactly one pod, and returns its name.
func (s scene) pod(workload string) string {
	s.Helper()
	var names []string
	s.await(func() error {
		if names = strings.Fields(s.run("kubectl", "get", "pods", "-l", "app="+workload, "-o", "jsonpath={.items[*].metadata.name}")); len(names) != 1 {
			return fmt.Errorf("%s has the pods %v", workload, names)
		}
		return nil
	})
	return names[0]
}

func (s scene) await(check func() error) {
	s.Helper()
	var last error
	if wait.PollUntilContextTimeout(s.Context(), 2*time.Second, timeout, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	}) != nil {
		s.Fatal(last)
	}
}

// shows waits until one scrape of the watching exporter meets the expectations. A finding "says" its evidence and remedy.
func (s scene) shows(expectations string) {
	s.Helper()
	s.await(func() error {
		response, err := http.Get("http://" + address + "/metrics")
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		var own []testkit.Series
		var findings strings.Builder
		for _, series := range testkit.Parse(string(testkit.Get(io.ReadAll(response.Body)))) {
			if series.Labels["namespace"] != s.namespace {
				continue
			}
			if series.Name == "workload_finding_info" {
				series.Labels["says"] = series.Labels["evidence"] + " " + series.Labels["remedy"]
				fmt.Fprintln(&findings, series.Labels["workload"], series.Labels["cause"], series.Labels["says"])
			}
			own = append(own, series)
		}
		if err := testkit.Check(own, expectations); err != nil {
			return fmt.Errorf("%w\nThe findings are:\n%s", err, &findings)
		}
		s.Log(&findings)
		return nil
	})
}

// alerts waits until one run of `check` meets the expectations.
func (s scene) alerts(expectations string) {
	s.Helper()
	s.await(func() error {
		output, err := tools.Output(exec.Command(binary, "check", "--kubeconfig", plane.Kubeconfig, "-n", s.namespace, "--fail-on", "never", "-o", "json"))
		if err != nil {
			return err
		}
		var report struct {
			Alerts []struct{ Labels, Annotations map[string]string }
		}
		testkit.Must(json.Unmarshal([]byte(output), &report))
		var alerts []testkit.Series
		for _, alert := range report.Alerts {
			alerts = append(alerts, testkit.Alert(alert.Labels, alert.Annotations))
		}
		if err := testkit.Check(alerts, expectations); err != nil {
			return fmt.Errorf("%w\n%s", err, output)
		}
		return nil
	})
}
