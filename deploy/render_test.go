//go:build e2e

package deploy

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/template"
	"sigs.k8s.io/yaml"

	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

func helmTemplate(t *testing.T, args ...string) (string, error) {
	return tools.Run(t.Context(), "helm", slices.Concat([]string{"template", "workload-exporter", "chart", "--namespace", "workload-exporter"}, args)...)
}

func render(t *testing.T, args ...string) string {
	t.Helper()
	rendered, err := helmTemplate(t, args...)
	if err != nil {
		t.Fatal(err)
	}
	return rendered
}

func TestGeneratedPlainManifests(t *testing.T) {
	// Versions of Helm differ in their blank lines.
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(render(t, "--set", "dashboards.enabled=false"))), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "# Source:")
	})
	testkit.CheckGenerated(t, "kubernetes/exporter.yaml", "# Written by \"make generate\" from deploy/chart.\n"+strings.Join(lines, ""))
}

type ruleFile struct {
	Groups []struct {
		Name  string           `json:"name"`
		Rules []map[string]any `json:"rules"`
	} `json:"groups"`
}

func renderedRules(t *testing.T, args ...string) ruleFile {
	var object struct{ Spec ruleFile }
	rendered := render(t, append(args, "--api-versions", "monitoring.coreos.com/v1", "--show-only", "templates/prometheusrule.yaml")...)
	if err := yaml.Unmarshal([]byte(rendered), &object); err != nil {
		t.Fatal(err)
	}
	return object.Spec
}

func TestChartShipsTheRulesUnchanged(t *testing.T) {
	var want ruleFile
	for _, path := range testkit.Glob(t, "../rules/*.yaml") {
		var file ruleFile
		if err := yaml.Unmarshal([]byte(testkit.Read(t, path)), &file); err != nil {
			t.Fatal(err)
		}
		want.Groups = append(want.Groups, file.Groups...)
	}
	if difference := cmp.Diff(want, renderedRules(t)); difference != "" {
		t.Error(difference)
	}
}

func TestAlertsCanBeChanged(t *testing.T) {
	changed := renderedRules(t, "--set-json", `prometheusRule={"grafanaUrl": "https://grafana.example", "runbookUrl": "https://wiki.example/runbook", "alerts": {
		"WorkloadDown": {"severity": "page", "for": "0s"}, "WorkloadResizeStuck": {"enabled": false},
		"WorkloadVolumeResizeStuck": {"enabled": false}, "WorkloadVolumeClaimOrphaned": {"enabled": false}}}`)
	summary := ""
	for _, group := range changed.Groups {
		summary += group.Name + "\n"
		for _, rule := range group.Rules {
			annotations, _ := rule["annotations"].(map[string]any)
			summary += fmt.Sprintln(rule["alert"], rule["for"], annotations["runbook_url"])
		}
	}
	for text, want := range map[string]bool{
		"WorkloadDown 0s https://wiki.example/runbook#workloaddown": true,
		"<nil> <nil> <nil>":           true, // a recording rule, untouched
		"WorkloadResizeStuck":         false,
		"workload-exporter.resources": false,
	} {
		if strings.Contains(summary, text) != want {
			t.Errorf("%q is not %v in:\n%s", text, want, summary)
		}
	}
	encoded, _ := yaml.Marshal(changed)
	path := filepath.Join(t.TempDir(), "rules.yaml")
	if err := os.WriteFile(path, encoded, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := tools.Run(t.Context(), "promtool", "check", "rules", path); err != nil {
		t.Error(err)
	}
}

// expand gives what Prometheus makes of a label or annotation of an alert's first rule.
func (f ruleFile) expand(t *testing.T, alert, section, key string, labels map[string]string) string {
	t.Helper()
	for _, group := range f.Groups {
		for _, rule := range group.Rules {
			if rule["alert"] == alert {
				text, data := fmt.Sprint(rule[section].(map[string]any)[key]), template.AlertTemplateData(labels, nil, "", promql.Sample{})
				return testkit.Get(template.NewTemplateExpander(t.Context(), "{{$labels := .Labels}}"+text, alert, data, 0, nil, nil, nil).Expand())
			}
		}
	}
	t.Fatalf("there is no %s", alert)
	return ""
}

func TestAWorkloadsOwnTeamOutranksTheValues(t *testing.T) {
	changed := renderedRules(t, "--set", "teamKeys={team},prometheusRule.alertLabels.team=platform,prometheusRule.alertLabels.site=east,prometheusRule.alerts.WorkloadDown.severity=page")
	for _, test := range []struct{ alert, label, own, want string }{
		{"WorkloadDown", "team", "", "platform"},
		{"WorkloadDown", "team", "shop", "shop"},
		{"WorkloadDown", "site", "west", "east"},
		{"WorkloadDown", "severity", "", "page"},
		{"WorkloadDegraded", "severity", "", "warning"},
	} {
		if got := changed.expand(t, test.alert, "labels", test.label, map[string]string{test.label: test.own}); got != test.want {
			t.Errorf("%+v gives %q", test, got)
		}
	}
}

func TestDashboardURLOpensTheWorkload(t *testing.T) {
	changed := renderedRules(t, "--set", "prometheusRule.grafanaUrl=https://example.com/grafana/")
	for _, test := range []struct {
		alert, dashboard string
		labels           map[string]string
	}{
		{"WorkloadDown", "workload", map[string]string{"cluster": "east & west", "namespace": "shop", "workload_type": "deployment", "workload": "web"}},
		{"WorkloadPodsUnavailable", "workload", map[string]string{"namespace": "shop", "workload_type": "rollout", "workload": "web"}},
		{"WorkloadExporterStale", "overview", map[string]string{"cluster": "east"}},
	} {
		var dashboard struct {
			UID        string
			Templating struct{ List []struct{ Name string } }
		}
		testkit.Must(json.Unmarshal([]byte(testkit.Read(t, "../dashboards/"+test.dashboard+".json")), &dashboard))
		variables := url.Values{"var-cluster": {"$__all"}}
		for _, variable := range dashboard.Templating.List {
			if value := test.labels[variable.Name]; value != "" {
				variables.Set("var-"+variable.Name, value)
			}
		}
		link := testkit.Get(url.Parse(changed.expand(t, test.alert, "annotations", "dashboard_url", test.labels)))
		if link.Path != "/grafana/d/"+dashboard.UID || !cmp.Equal(link.Query(), variables) {
			t.Errorf("%s opens %s, not %s with %v", test.alert, link, dashboard.UID, variables)
		}
	}
}

func TestScrapeTimeoutNeverExceedsTheInterval(t *testing.T) {
	for _, test := range []struct{ interval, timeout, want string }{
		{"30s", "20s", "20s"}, {"15s", "20s", "15s"}, {"1m", "20s", "20s"}, {"500ms", "20s", "500ms"}, {"1m30s", "80s", "80s"}, {"1m30s", "2m", "1m30s"}, {"09s", "8s", "8s"},
	} {
		rendered := render(t, "--show-only", "templates/servicemonitor.yaml", "--set", "serviceMonitor.enabled=true,serviceMonitor.interval="+test.interval+",serviceMonitor.scrapeTimeout="+test.timeout)
		if !strings.Contains(rendered, "scrapeTimeout: "+test.want+"\n") {
			t.Errorf("%+v gives:\n%s", test, rendered)
		}
	}
}

func TestSpreadingYieldsToTheValues(t *testing.T) {
	for values, want := range map[string]bool{
		`{"replicas": 1}`: false,
		`{"replicas": 2}`: true,
		`{"replicas": 2, "affinity": {"nodeAffinity": {}}}`:                                                        true,
		`{"replicas": 2, "spread": false}`:                                                                         false,
		`{"replicas": 2, "topologySpreadConstraints": [{"topologyKey": "rack"}]}`:                                  false,
		`{"replicas": 2, "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": []}}}`: false,
	} {
		if rendered := render(t, "--show-only", "templates/deployment.yaml", "--set-json", values); strings.Contains(rendered, "topologyKey: kubernetes.io/hostname") != want {
			t.Errorf("%s gives:\n%s", values, rendered)
		}
	}
}

func TestDashboardsArriveWhole(t *testing.T) {
	documents := strings.Split(render(t, "--show-only", "templates/dashboards.yaml"), "---\n")[1:]
	if len(documents) != len(testkit.Glob(t, "../dashboards/*.json")) {
		t.Fatalf("%d ConfigMaps", len(documents))
	}
	for _, document := range documents {
		var configMap struct {
			Metadata struct{ Labels map[string]string }
			Data     map[string]string
		}
		if err := yaml.Unmarshal([]byte(document), &configMap); err != nil || configMap.Metadata.Labels["grafana_dashboard"] != "1" || len(configMap.Data) != 1 {
			t.Fatalf("%v in %.300s", err, document)
		}
		for name, content := range configMap.Data {
			if content != testkit.Read(t, "../dashboards/"+strings.TrimPrefix(name, "workload-exporter-")) {
				t.Errorf("%s differs from its source", name)
			}
		}
	}
}

func TestMistakesAreRejected(t *testing.T) {
	for value, want := range map[string]string{
		"shards=0":          "schema",
		"replica=2":         "schema",
		"namespaces={Shop}": "schema",
		"prometheusRule.alerts.WorkloadDown.for=soon":                    "schema",
		"prometheusRule.grafanaUrl=grafana.example":                      "schema",
		"customWorkloads.extra[0].resource=caches.example.com":           "replicasPath",
		"prometheusRule.alerts.WorkloadDwon.enabled=false":               "no alert named WorkloadDwon",
		"webConfig.tlsSecretName=tls":                                    "webConfig.secretName must",
		"webConfig.secretName=web,webConfig.clientCertSecretName=client": "needs webConfig.tlsSecretName",
	} {
		_, err := helmTemplate(t, "--set", value)
		if _, complaint, _ := strings.Cut(fmt.Sprint(err), "Error: "); !strings.Contains(complaint, want) {
			t.Errorf("%s gives %v", value, err)
		}
	}
	if _, err := tools.Run(t.Context(), "helm", "lint", "--strict", "chart"); err != nil {
		t.Error(err)
	}
}
