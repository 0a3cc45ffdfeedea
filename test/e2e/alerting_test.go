//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/controlplane"
	"github.com/workloadexporter/workload_exporter/test/expect"
	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/golden"
	"github.com/workloadexporter/workload_exporter/test/must"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

var waits = regexp.MustCompile(`(?m)^(\s*(for|keep_firing_for|group_wait|group_interval)): \w+$`)

func shortened(config string) string { return waits.ReplaceAllString(config, "$1: 2s") }

func TestPortConflictReachesAWebhookAndResolves(t *testing.T) {
	t.Parallel()
	var mutex sync.Mutex
	var delivered []expect.Series
	webhook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var message struct {
			Alerts []struct {
				Status              string
				Labels, Annotations map[string]string
			}
		}
		if err := json.NewDecoder(request.Body).Decode(&message); err != nil {
			t.Error(err)
		}
		mutex.Lock()
		defer mutex.Unlock()
		for _, alert := range message.Alerts {
			alert.Labels["status"], alert.Labels["receiver"] = alert.Status, request.URL.Path
			delivered = append(delivered, expect.Alert(alert.Labels, alert.Annotations))
		}
	}))
	t.Cleanup(webhook.Close)

	s := newSite(t, "alerting", "a", "a")
	secondReplica := startExporter(t, plane.Kubeconfig, "--namespaces", s.name)
	alertmanager := controlplane.FreeAddress()
	routing := strings.ReplaceAll(golden.Read(t, "../../deploy/examples/alertmanager.yaml"), "http://alerts.example", webhook.URL)
	start(t, must.Get(tools.Find("alertmanager")), "--config.file", write(t, "alertmanager.yaml", shortened(routing)),
		"--storage.path", t.TempDir(), "--web.listen-address", alertmanager, "--cluster.listen-address=")
	rules := t.TempDir()
	for _, path := range golden.Glob(t, "../../rules/*.yaml") {
		must.Succeed(os.WriteFile(filepath.Join(rules, filepath.Base(path)), []byte(shortened(golden.Read(t, path))), 0o600))
	}
	prometheus := start(t, must.Get(tools.Find("prometheus")), "--storage.tsdb.path", t.TempDir(), "--web.listen-address", controlplane.FreeAddress(),
		"--rules.alert.resend-delay=1s", "--config.file", write(t, "prometheus.yaml", fmt.Sprintf(`
global: {scrape_interval: 1s, evaluation_interval: 1s, external_labels: {cluster: test}}
rule_files: [%s/*.yaml]
alerting: {alertmanagers: [{static_configs: [{targets: [%q]}]}]}
scrape_configs: [{job_name: workload-exporter, honor_labels: true, static_configs: [{targets: [%q, %q]}]}]
`, rules, alertmanager, s.address, secondReplica.address)))
	awaitDelivery := func(labels string) {
		t.Helper()
		err := prometheus.Await(t.Context(), patience, func() error {
			mutex.Lock()
			defer mutex.Unlock()
			if expect.Check(delivered, `ALERTS{alertname="WorkloadPortConflict",workload="web",cluster="test",instance="",receiver="/on-call",`+labels+`} none`) == nil {
				return fmt.Errorf("no alert with %s among %v", labels, delivered)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}

	s.create((&Cluster{}).DaemonSet("alerting/agent", s.inPool(), HostNetwork(9100)).DaemonSet)
	s.eventually(complete)
	s.deploy("web", 1, HostPort(9100))
	awaitDelivery(`status="firing",says="port 9100/TCP is held by daemonset alerting/agent on 2 nodes"`)
	s.kubectl("delete", "daemonset/agent")
	awaitDelivery(`status="resolved"`)
}
