//go:build e2e

package deploy

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/template"
	"sigs.k8s.io/yaml"

	"github.com/workloadexporter/workload_exporter/rules/table"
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

func shippedRules(t *testing.T, read func(path string) string) (all ruleFile) {
	for _, path := range testkit.Glob(t, "../rules/*.yaml") {
		var file ruleFile
		testkit.Must(yaml.Unmarshal([]byte(read(path)), &file))
		all.Groups = append(all.Groups, file.Groups...)
	}
	return all
}

func TestChartShipsTheRulesUnchanged(t *testing.T) {
	if difference := cmp.Diff(shippedRules(t, func(path string) string { return testkit.Read(t, path) }), renderedRules(t)); difference != "" {
		t.Error(difference)
	}
}

func TestAlertsCanBeChanged(t *testing.T) {
	changed := renderedRules(t, "--set-json", `prometheusRule={"grafanaUrl": "https://grafana.example", "runbookUrl": "https://wiki.example/runbook", "alerts": {
		"WorkloadDown": {"severity": "page", "for": "0s"}, "WorkloadResizeStuck": {"enabled": false}}}`)
	summary := ""
	for _, group := range changed.Groups {
		for _, rule := range group.Rules {
			annotations, _ := rule["annotations"].(map[string]any)
			summary += fmt.Sprintln(rule["alert"], rule["for"], annotations["runbook_url"])
		}
	}
	for text, want := range map[string]bool{
		"WorkloadDown 0s https://wiki.example/runbook#workloaddown": true,
		"<nil> <nil> <nil>":   true, // a recording rule, untouched
		"WorkloadResizeStuck": false,
	} {
		if strings.Contains(summary, text) != want {
			t.Errorf("%q is not %v in:\n%s", text, want, summary)
		}
	}
}

// promtool runs a file of testdata/ on the rules.
func (f ruleFile) promtool(t *testing.T, name string) error {
	folder := t.TempDir()
	testkit.Must(os.WriteFile(filepath.Join(folder, "rules.yaml"), testkit.Get(yaml.Marshal(f)), 0o600))
	testkit.Must(os.WriteFile(filepath.Join(folder, name), []byte(testkit.Read(t, "testdata/"+name)), 0o600))
	_, err := tools.Run(t.Context(), "promtool", "test", "rules", filepath.Join(folder, name))
	return err
}

func TestChangedAlertsFire(t *testing.T) {
	changed := renderedRules(t, "--set-json", `{"teamKeys": ["team"], "prometheusRule": {"alertLabels": {"team": "platform", "site": "east"}, "alerts": {
		"WorkloadDown": {"severity": "page", "for": "1m"}, "WorkloadMostlyDown": {"enabled": false}, "WorkloadExporterDown": {"severity": "ticket"}}}}`)
	if err := changed.promtool(t, "changed.yaml"); err != nil {
		t.Error(err)
	}
}

func TestNoAlertMayWaitLessThanOneThatHoldsItBack(t *testing.T) {
	heldBack := map[string][]string{}
	note := func(name string, holders []string) {
		for _, holder := range holders {
			heldBack[holder] = append(heldBack[holder], name)
		}
	}
	for alert := range table.Alerts {
		note(alert.Name, alert.HeldBackBy)
	}
	for _, alert := range table.ExporterAlerts {
		note(alert.Name, alert.HeldBackBy)
	}
	for holder, want := range heldBack {
		_, err := helmTemplate(t, "--set", "prometheusRule.alerts."+holder+".for=2h")
		var named []string
		for _, match := range regexp.MustCompile(`(\w+) \(\w+\) waits less than `+holder+` \(2h\)`).FindAllStringSubmatch(fmt.Sprint(err), -1) {
			named = append(named, match[1])
		}
		if !slices.Equal(named, want) {
			t.Errorf("%s holds back %v, but a long wait gives: %v", holder, want, err)
		}
	}
	for alerts, accepted := range map[string]bool{
		`{"WorkloadWillBlockDrain": {"for": "14m59s"}}`:                                        false,
		`{"WorkloadIncident": {"for": "1m"}}`:                                                  false,
		`{"WorkloadIncident": {"enabled": false}}`:                                             true,
		`{"WorkloadWillBlockDrain": {"for": "900s"}}`:                                          true,
		`{"WorkloadBlocksDrain": {"for": "1h"}, "WorkloadWillBlockDrain": {"for": "60m"}}`:     true,
		`{"WorkloadBlocksDrain": {"for": "1h"}, "WorkloadWillBlockDrain": {"enabled": false}}`: true,
		`{"WorkloadBlocksDrain": {"enabled": false}, "WorkloadWillBlockDrain": {"for": "1m"}}`: true,
	} {
		if _, err := helmTemplate(t, "--set-json", "prometheusRule.alerts="+alerts); (err == nil) != accepted {
			t.Errorf("%s gives %v", alerts, err)
		}
	}
}

func TestClusterLabelKeepsNamesakesApart(t *testing.T) {
	if err := renderedRules(t, "--set", "clusterLabel=site").promtool(t, "namesakes.yaml"); err != nil {
		t.Error(err)
	}
	if renderedRules(t).promtool(t, "namesakes.yaml") == nil {
		t.Error("the timeline passes without clusterLabel")
	}
}

func TestClusterLabelReplacesTheLabelAndNothingElse(t *testing.T) {
	const label = "k8s_site"
	rendered := render(t, "--set", "clusterLabel="+label+",prometheusRule.enabled=true,prometheusRule.grafanaUrl=https://grafana.example")
	// What must stay: prose, the records' names, and the dashboards' variable.
	stays := regexp.MustCompile(strings.ReplaceAll(`\b(the|in|a|each|every|chosen)\s+L\b|\bL:workload|\$L\b|var-L=|"name": "L"`, "L", "(cluster|"+label+")"))
	for _, kept := range stays.FindAllString(rendered, -1) {
		if strings.Contains(kept, label) {
			t.Errorf("%q is no label", kept)
		}
	}
	if left := regexp.MustCompile(`.{0,40}\bcluster\b.{0,40}`).FindAllString(stays.ReplaceAllString(rendered, ""), 5); left != nil {
		t.Errorf("the label is left in %q", left)
	}
}

func TestTheManualsCommandReplacesTheClusterLabel(t *testing.T) {
	script := regexp.MustCompile(`sed -E -i.bak '(.+)'`).FindStringSubmatch(testkit.Read(t, "../docs/reference/install.md"))[1]
	edited := func(path string) string { return testkit.Get(tools.Output(exec.Command("sed", "-E", script, path))) }
	if difference := cmp.Diff(renderedRules(t, "--set", "clusterLabel=site"), shippedRules(t, edited)); difference != "" {
		t.Error(difference)
	}
	for name, content := range renderedDashboards(t, "--set", "clusterLabel=site") {
		if content != edited("../dashboards/"+name) {
			t.Errorf("%s differs from the chart's", name)
		}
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

func TestExporterURLOpensTheWorkloadAndItsRunbookEntry(t *testing.T) {
	changed := renderedRules(t, "--set", "prometheusRule.exporterUrl=https://example.com/pages/")
	for _, test := range []struct{ alert, kind, name, want string }{
		{"WorkloadDown", "deployment", "web", "explain/shop/deployment/web"}, {"WorkloadIncident", "barepod", "", "explain/shop/barepod/"}, {"WorkloadExporterStale", "", "", ""},
	} {
		labels := map[string]string{"namespace": "shop", "workload_type": test.kind, "workload": test.name}
		for key, want := range map[string]string{"explain_url": test.want, "runbook_url": "runbook#" + strings.ToLower(test.alert)} {
			if got := changed.expand(t, test.alert, "annotations", key, labels); got != "https://example.com/pages/"+want {
				t.Errorf("%s of %+v is %s", key, test, got)
			}
		}
	}
	if err := renderedRules(t, "--set-json", `{"shards": 2, "prometheusRule": {"exporterUrl": "https://pages-{shard}.example"}}`).promtool(t, "shards.yaml"); err != nil {
		t.Error(err)
	}
}

func TestNamesAccountsAndLabels(t *testing.T) {
	for _, test := range []struct {
		values, template string
		says             []string
	}{
		{"fullnameOverride=pages", "service", []string{"name: pages\n", "app.kubernetes.io/name: workload-exporter"}},
		{"nameOverride=judge", "deployment", []string{"name: workload-exporter-judge\n", "app.kubernetes.io/name: judge", "!app.kubernetes.io/name: workload-exporter"}},
		{"serviceAccount.create=false,serviceAccount.name=own", "rbac", []string{"- kind: ServiceAccount\n    name: \"own\"", "!\nkind: ServiceAccount"}},
		{"serviceAccount.name=own", "deployment", []string{`serviceAccountName: "own"`}},
		{"serviceAccount.annotations.role=reader", "rbac", []string{"annotations:\n    role: reader"}},
		{"serviceMonitor.labels.release=a,prometheusRule.labels.release=b,extraLabels.release=c,extraLabels.site=d", "servicemonitor", []string{"release: a", "site: d", "!release: c"}},
		{"serviceMonitor.labels.release=a,prometheusRule.labels.release=b", "prometheusrule", []string{"release: b", "!release: a"}},
	} {
		testkit.Says(t, render(t, "--api-versions", "monitoring.coreos.com/v1", "--set", test.values, "--show-only", "templates/"+test.template+".yaml"), test.says...)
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

// renderedDashboards returns each ConfigMap's content by the name of its source.
func renderedDashboards(t *testing.T, args ...string) map[string]string {
	dashboards := map[string]string{}
	for _, document := range strings.Split(render(t, append(args, "--show-only", "templates/dashboards.yaml")...), "---\n")[1:] {
		var configMap struct {
			Metadata struct{ Labels map[string]string }
			Data     map[string]string
		}
		if err := yaml.Unmarshal([]byte(document), &configMap); err != nil || configMap.Metadata.Labels["grafana_dashboard"] != "1" || len(configMap.Data) != 1 {
			t.Fatalf("%v in %.300s", err, document)
		}
		for name, content := range configMap.Data {
			dashboards[strings.TrimPrefix(name, "workload-exporter-")] = content
		}
	}
	if len(dashboards) != len(testkit.Glob(t, "../dashboards/*.json")) {
		t.Fatalf("%d ConfigMaps", len(dashboards))
	}
	return dashboards
}

func TestDashboardsArriveWhole(t *testing.T) {
	for name, content := range renderedDashboards(t) {
		if content != testkit.Read(t, "../dashboards/"+name) {
			t.Errorf("%s differs from its source", name)
		}
	}
}

func TestMistakesAreRejected(t *testing.T) {
	for value, want := range map[string]string{
		"serviceAccount.create=false": "serviceAccount.name must",
		"shards=2,prometheusRule.enabled=true,prometheusRule.exporterUrl=https://pages.example": "{shard}",
		"shards=0":          "schema",
		"replica=2":         "schema",
		"namespaces={Shop}": "schema",
		"prometheusRule.alerts.WorkloadDown.for=soon": "schema",
		"prometheusRule.grafanaUrl=grafana.example":   "schema",
		"clusterLabel=k8s.cluster":                    "schema",
		"clusterLabel=namespace":                      "for something else",
		"clusterLabel=null":                           "--reset-then-reuse-values",
		"clusterLabel=site,prometheusRule.enabled=true,prometheusRule.alertLabels.site=east": "by the label site",
		"customWorkloads.extra[0].resource=caches.example.com":                               "replicasPath",
		"prometheusRule.alerts.WorkloadDwon.enabled=false":                                   "no alert named WorkloadDwon",
		"webConfig.tlsSecretName=tls":                                                        "webConfig.secretName must",
		"webConfig.secretName=web,webConfig.clientCertSecretName=client":                     "needs webConfig.tlsSecretName",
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
