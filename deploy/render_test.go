//go:build e2e

package deploy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/workloadexporter/workload_exporter/test/golden"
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
	golden.Check(t, "kubernetes/exporter.yaml", "# Written by \"make generate\" from deploy/chart.\n"+strings.Join(lines, ""))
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
	for _, path := range golden.Glob(t, "../rules/*.yaml") {
		var file ruleFile
		if err := yaml.Unmarshal([]byte(golden.Read(t, path)), &file); err != nil {
			t.Fatal(err)
		}
		want.Groups = append(want.Groups, file.Groups...)
	}
	if difference := cmp.Diff(want, renderedRules(t)); difference != "" {
		t.Error(difference)
	}
}

func TestAlertsCanBeChanged(t *testing.T) {
	changed := renderedRules(t, "--set-json", `prometheusRule={"alertLabels": {"team": "platform"}, "runbookUrl": "https://wiki.example/runbook", "alerts": {
		"WorkloadDown": {"severity": "page", "for": "0s"}, "WorkloadResizeStuck": {"enabled": false}, "WorkloadVolumeClaimOrphaned": {"enabled": false}}}`)
	summary := ""
	for _, group := range changed.Groups {
		summary += group.Name + "\n"
		for _, rule := range group.Rules {
			annotations, _ := rule["annotations"].(map[string]any)
			summary += fmt.Sprintln(rule["alert"], rule["for"], rule["labels"], annotations["runbook_url"])
		}
	}
	for text, want := range map[string]bool{
		"WorkloadDown 0s map[severity:page team:platform] https://wiki.example/runbook#workloaddown": true,
		"WorkloadDegraded 10m map[severity:warning team:platform]":                                   true,
		"<nil> <nil> <nil> <nil>":     true, // a recording rule, untouched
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

func TestDashboardsArriveWhole(t *testing.T) {
	documents := strings.Split(render(t, "--show-only", "templates/dashboards.yaml"), "---\n")[1:]
	if len(documents) != len(golden.Glob(t, "../dashboards/*.json")) {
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
			if content != golden.Read(t, "../dashboards/"+strings.TrimPrefix(name, "workload-exporter-")) {
				t.Errorf("%s differs from its source", name)
			}
		}
	}
}

func TestSchemaRejectsMistakes(t *testing.T) {
	for _, value := range []string{"shards=0", "replica=2", "prometheusRule.alerts.WorkloadDwon.enabled=false", "prometheusRule.alerts.WorkloadDown.for=soon", "namespaces={Shop}"} {
		if _, err := helmTemplate(t, "--set", value); !strings.Contains(fmt.Sprint(err), "schema") {
			t.Errorf("%s gives %v", value, err)
		}
	}
	if _, err := tools.Run(t.Context(), "helm", "lint", "--strict", "chart"); err != nil {
		t.Error(err)
	}
}
