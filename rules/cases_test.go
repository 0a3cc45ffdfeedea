package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v2"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// firingCase is the workload "firing" of one alert's promtool test, as its first scrape.
type firingCase struct {
	name, alert, metrics string
}

func firingCases(t *testing.T) (cases []firingCase) {
	for _, path := range testkit.Glob(t, "tests/*.yaml") {
		var file struct {
			Tests []struct {
				Name   string
				Series []struct{ Series, Values string } `yaml:"input_series"`
			}
		}
		testkit.Must(yaml.Unmarshal([]byte(testkit.Read(t, path)), &file))
		for _, test := range file.Tests {
			var metrics strings.Builder
			for _, input := range test.Series {
				if first, _, _ := strings.Cut(input.Values, "x"); strings.Contains(input.Series, `workload="firing"`) {
					fmt.Fprintln(&metrics, input.Series, first)
				}
			}
			if alert, _, _ := strings.Cut(test.Name, ","); metrics.Len() > 0 {
				cases = append(cases, firingCase{test.Name, alert, metrics.String()})
			}
		}
	}
	if len(cases) == 0 {
		t.Fatal("found no case")
	}
	return cases
}

// TestEveryWorkloadAlert checks what all alerts share. Each variant is a cluster of its own, so one evaluation does for all.
func TestEveryWorkloadAlert(t *testing.T) {
	set := testkit.Get(Load())
	severities := []string{"none", "info", "warning", "critical"}
	for _, c := range firingCases(t) {
		t.Run(c.name, func(t *testing.T) {
			var metrics strings.Builder
			add := func(cluster, instance, text string) {
				metrics.WriteString(strings.ReplaceAll(text, "{namespace=", fmt.Sprintf("{cluster=%q,instance=%q,namespace=", cluster, instance)))
			}
			routed := func(labels string) string {
				return regexp.MustCompile(`workload_problem\{[^}]*`).ReplaceAllString(c.metrics, "$0,"+labels)
			}
			add("plain", "a", c.metrics)
			add("two-replicas", "a", c.metrics)
			add("two-replicas", "b", c.metrics)
			add("no-finding", "a", regexp.MustCompile(`workload_finding_info.*\n`).ReplaceAllString(c.metrics, ""))
			add("odd-name", "a", strings.ReplaceAll(c.metrics, `"firing"`, "\"fi\uFFFD'\\\"ring\""))
			add("team", "a", routed(`team="pay"`))
			add("team", "b", routed(`team="pay"`))
			add("replicas-disagree", "a", routed(`team="pay"`))
			add("replicas-disagree", "b", routed(`team="shop"`))
			for _, limit := range severities[:3] {
				add(limit, "a", routed(`team="pay",severity="`+limit+`"`))
			}
			in := map[string]Alert{}
			for _, alert := range testkit.Get(set.Evaluate(t.Context(), testkit.Get(NewInstant([]byte(metrics.String()), time.Unix(0, 0))))) {
				if _, twice := in[alert.Labels["cluster"]]; twice || alert.Labels["alertname"] != c.alert {
					t.Errorf("one alert too many: %v", alert.Labels)
				}
				in[alert.Labels["cluster"]] = alert
			}

			text, own := in["plain"].Annotations["description"], in["plain"].Labels["severity"]
			counts, found := strings.CutSuffix(text, "Cause: Evidence. Remedy.")
			if !found {
				t.Fatalf("the description lacks the finding: %q", text)
			}
			for _, cluster := range []string{"two-replicas", "odd-name", "team", "replicas-disagree"} {
				if got := in[cluster].Annotations["description"]; got != text || in[cluster].Labels["severity"] != own {
					t.Errorf("%s: got %v, want %s and %q", cluster, in[cluster], own, text)
				}
			}
			if got, fires := in["no-finding"]; !fires || got.Annotations["description"] != counts {
				t.Errorf("without a finding it is %v", got)
			}
			if _, fires := in["none"]; fires {
				t.Error("it fires under the cap none")
			}
			for cluster, limit := range map[string]string{"team": "critical", "warning": "warning", "info": "info"} {
				want := severities[min(slices.Index(severities, own), slices.Index(severities, limit))]
				if labels := in[cluster].Labels; labels["severity"] != want || labels["team"] != "pay" {
					t.Errorf("%s: got %v, want %s for the team pay", cluster, labels, want)
				}
			}
		})
	}
}
