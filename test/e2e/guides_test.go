//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

// reader follows the manual in a folder and on a control plane of its own, since the names there are fixed.
type reader struct {
	t           *testing.T
	folder      string
	environment []string
}

func (r reader) run(script string) string {
	r.t.Helper()
	return shell(r.t, r.folder, r.environment, "bash", "-euc", script)
}

func (r reader) follow(page string) (printed string) {
	r.t.Helper()
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(testkit.Read(r.t, "../../docs/"+page), -1) {
		printed += r.run(block[1])
	}
	return printed
}

func (r reader) chart(name, template string) {
	testkit.Must(os.MkdirAll(filepath.Join(r.folder, name, "templates"), 0o700))
	testkit.Must(os.WriteFile(filepath.Join(r.folder, name, "Chart.yaml"), []byte("{apiVersion: v2, name: "+filepath.Base(name)+", version: 1.0.0}"), 0o600))
	testkit.Must(os.WriteFile(filepath.Join(r.folder, name, "templates", "all.yaml"), []byte(template), 0o600))
}

// The other two guides need no cluster, and the command's own tests run them.
func TestTheGuides(t *testing.T) {
	t.Parallel()
	own := testkit.Get(controlplane.Start(t.Context(), t.TempDir()))
	t.Cleanup(own.Stop)
	c := &Cluster{}
	for _, name := range []string{"monitoring", "staging", "web"} {
		c.Namespace(name)
	}
	c.Node("a", "zone-a")
	c.Deployment("web/other", 1).On("a")
	testkit.Must(controlplane.Plant(t.Context(), own.Client, c.Objects))
	path := []string{filepath.Dir(binary), filepath.Dir(testkit.Get(tools.Find("kubectl"))), filepath.Dir(testkit.Get(tools.Find("helm"))), os.Getenv("PATH")}
	r := reader{t, t.TempDir(), []string{"KUBECONFIG=" + own.Kubeconfig, "PATH=" + strings.Join(path, ":")}}
	testkit.Must(os.CopyFS(filepath.Join(r.folder, "deploy"), os.DirFS("../../deploy")))

	crds := standInCRDs(t, "ServiceMonitor.monitoring.coreos.com", "PrometheusRule.monitoring.coreos.com")
	r.run("kubectl apply -f " + crds + " && kubectl wait --for=condition=Established -f " + crds)
	// Helm takes a folder of this name before the repository.
	r.chart("prometheus-community/kube-prometheus-stack", `{apiVersion: v1, kind: ConfigMap, metadata: {name: stack}, data: {values: {{ toYaml .Values | quote }} }}`)
	r.run("helm install kube-prometheus-stack prometheus-community/kube-prometheus-stack --namespace monitoring")
	testkit.Says(t, r.follow("guides/on-call.md"), "servicemonitor.monitoring.coreos.com/workload-exporter", "prometheusrule.monitoring.coreos.com/workload-exporter")
	testkit.Says(t, r.run("kubectl -n monitoring get configmap stack -o jsonpath={.data.values}"), "KubeJobFailed: true", "workload-exporter.tmpl:", "workload_exporter.title")

	r.chart("chart", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}}}`)
	if printed := r.follow("guides/gate-a-release.md"); strings.Count(printed, "No problems found. Checked 1 workload") != 2 || strings.Count(printed, "Nothing was skipped.") != 2 {
		t.Error(printed)
	}
	testkit.Says(t, r.run("cat comment.md"), "**No problems found.**")

	r.run("kubectl -n monitoring delete deployment workload-exporter") // nothing makes its pods here
	testkit.Says(t, r.follow("reference/dumps.md"), "No problems found. Checked 1 workload")
}
