//go:build e2e

package e2e

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

func (s *site) gate(manifests string, want int, flags []string, fragments ...string) {
	s.t.Helper()
	output, code := once(append([]string{"check", "--kubeconfig", plane.Kubeconfig, "-n", s.name, "-f", write(s.t, "release.yaml", manifests)}, flags...)...)
	if testkit.Says(s.t, output, fragments...); code != want {
		s.t.Errorf("%v: exit code %d, and not %d:\n%s", flags, code, want, output)
	}
}

func TestTheGateAsksTheWebhooks(t *testing.T) {
	t.Parallel()
	s, release, dryRun := newSite(t, "webhooks", "a"), &Cluster{}, []string{"--dry-run=server"}
	release.Deployment("webhooks/web", 2, s.inPool())
	manifests := string(release.Without("ReplicaSet").JSON())
	testkit.Must(plane.Inject(t.Context(), corev1.Container{Name: "proxy", Image: "proxy", Resources: corev1.ResourceRequirements{Requests: Resources("cpu", "5")}}))
	testkit.Must(plane.Refuse(t.Context(), "no team label, password=hunter2"))
	s.gate(manifests, 0, dryRun, "No problems found.", "of the context test", "deployment webhooks/web: new")

	s.kubectl("label", "namespace", s.name, controlplane.InjectedLabel+"=true")
	s.gate(manifests, 0, nil, "No problems found.")
	s.gate(manifests, 1, dryRun, "Only 1 of its 2 pods would run", "5100m cpu")

	s.kubectl("label", "namespace", s.name, controlplane.RefusedLabel+"=true")
	s.gate(manifests, 1, dryRun, "admission webhook refused.example.com denies it", "no team label", "!hunter2")

	const user = "system:serviceaccount:webhooks:tenant"
	s.gate(manifests, 2, []string{"--as", user}, "cannot list pods")
	grant(t, "clusterrole", "gate", s.name, requiredResources+",resourcequotas,services,poddisruptionbudgets,events,csinodes,priorityclasses,runtimeclasses")
	s.gate(manifests, 2, []string{"--as", user}, "could not judge what needs LimitRange objects")
	s.gate(manifests, 0, []string{"--as", user, "--allow-unseen"}, "No problems found in what could be checked.")
	s.gate(manifests, 2, append(dryRun, "--as", user), "needs the permission to create pods in namespace webhooks")

	if stored := s.kubectl("get", "pods,deployments", "-o", "name"); stored != "" {
		t.Errorf("the gate has stored %s", stored)
	}
	// A namespace that is yet to be made has no webhook that could be asked.
	s.gate(strings.ReplaceAll(manifests, `"namespace":"webhooks"`, `"namespace":"unmade"`), 0, append(dryRun, "-A"), "Could not check the dry run of Deployment unmade/web")
}

func TestTheGateAgreesWithHelm(t *testing.T) {
	t.Parallel()
	s := newSite(t, "hooked", "a")
	s.kubectl("create", "quota", "allowance", "--hard=requests.cpu=2500m")
	s.kubectl("wait", "--for=jsonpath={.status.used}", "quota/allowance")
	for _, step := range []struct {
		values string
		runs   bool
	}{{"tag=v1", true}, {"tag=v2", true}, {"tag=v3,hookCPU=1", false}} {
		chart := []string{"shop", "testdata/hooked", "--namespace", s.name, "--set", step.values}
		want, timeout, says := 0, patience.String(), []string{"deployment hooked/web: new", "!pre-delete"}
		if !step.runs {
			want, timeout, says = 1, "15s", []string{"hooked/pre-upgrade (job)", "Quota allowance limits requests.cpu"}
		}
		s.gate(run(t, "helm", append([]string{"template"}, chart...)...), want, nil, says...)
		_, err := tools.Run(t.Context(), "helm", append([]string{"--kubeconfig", plane.Kubeconfig, "upgrade", "--install", "--wait", "--timeout", timeout}, chart...)...)
		if (err == nil) != step.runs {
			t.Fatalf("with %s helm says %v", step.values, err)
		}
		// The quota's controller is a moment behind a hook that has finished.
		s.kubectl("wait", `--for=jsonpath={.status.used.requests\.cpu}=2`, "quota/allowance", "--timeout", patience.String())
	}
}
