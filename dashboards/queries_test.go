package dashboards

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// scrape returns the exporter's output for a cluster, or for the demo if that is nil.
func scrape(t *testing.T, cluster *fixture.Cluster) string {
	config := collector.DefaultConfig()
	if config.Demo = cluster == nil; cluster != nil {
		config.Snapshots, config.Stdin = []string{"-"}, bytes.NewReader(cluster.JSON())
	}
	exporter := testkit.Get(collector.New(config))
	var metrics strings.Builder
	testkit.Must(exporter.Load(t.Context()))
	testkit.Must(exporter.WriteText(&metrics))
	return metrics.String()
}

// from repeats metrics once for each target's labels.
func from(metrics string, targets ...string) string {
	var labelled strings.Builder
	for _, target := range targets {
		for _, line := range testkit.Lines(metrics) {
			if name, rest, hasLabels := strings.Cut(line, "{"); hasLabels {
				fmt.Fprintf(&labelled, "%s{%s,%s\n", name, target, rest)
			} else {
				fmt.Fprintf(&labelled, "%s\n", strings.Replace(line, " ", "{"+target+"} ", 1))
			}
		}
	}
	return labelled.String()
}

func withoutRules(metrics string) *rules.Instant {
	return testkit.Get(rules.NewInstant([]byte(strings.Join(testkit.Lines(metrics), "\n")+"\n"), fixture.Now))
}

func withRules(t *testing.T, metrics string) *rules.Instant {
	instant := withoutRules(metrics)
	testkit.Get(testkit.Get(rules.Load("../rules/exporter.yaml")).Evaluate(t.Context(), instant))
	return instant
}

// selection is what Grafana would put in place of the variables. What is empty is All.
type selection struct {
	cluster, namespace, team string
	// workload is NAMESPACE/TYPE/NAME.
	workload string
}

func (s selection) fill(board, expression string) string {
	workload := strings.Split(cmp.Or(s.workload, "data/statefulset/search"), "/")
	if board == "workload" {
		s.namespace = workload[0]
	}
	return strings.NewReplacer("$cluster", cmp.Or(s.cluster, ".*"), "$namespace", cmp.Or(s.namespace, ".*"), "$team", cmp.Or(s.team, ".*"),
		"$workload_type", workload[1], "$workload", workload[2]).Replace(expression)
}

// results names each series after its query. The label "says" holds a finding's evidence, or the text that stands for a tile's value.
// A table's placeholder is named "empty".
func results(t *testing.T, instant *rules.Instant, board string, panel panel, chosen selection) (all []testkit.Series) {
	t.Helper()
	var config struct {
		Defaults struct {
			Mappings []struct {
				Options map[string]struct{ Text string }
			}
		}
	}
	testkit.Must(json.Unmarshal(panel.FieldConfig, &config))
	for _, target := range panel.Targets {
		samples, err := instant.Query(t.Context(), chosen.fill(board, target.Expr))
		if err != nil {
			t.Fatalf("%s: %v", panel.Title, err)
		}
		for _, sample := range samples {
			series := testkit.Series{Name: target.RefID, Labels: sample.Metric.Map(), Value: sample.F}
			if evidence := series.Labels["evidence"]; evidence != "" {
				series.Labels["says"] = evidence
			}
			if placeholder := series.Labels["result"]; placeholder != "" {
				series.Name, series.Labels["says"], series.Value = "empty", placeholder, 0
			}
			for _, mapping := range config.Defaults.Mappings {
				series.Labels["says"] = mapping.Options[fmt.Sprint(sample.F)].Text
			}
			all = append(all, series)
		}
	}
	slices.SortFunc(all, func(a, b testkit.Series) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return mergeFindings(all)
}

// mergeFindings does what Grafana's merge does to a table of findings: one of query B joins each alert of query A that differs in no label.
// test/grafana runs the real one.
func mergeFindings(all []testkit.Series) []testkit.Series {
	return slices.DeleteFunc(slices.Clone(all), func(finding testkit.Series) (merged bool) {
		for _, alert := range all {
			differs := func(label string) bool { return alert.Labels[label] != finding.Labels[label] }
			if alert.Name == "A" && finding.Name == "B" && finding.Labels["fault"] != "" && !slices.ContainsFunc([]string{"subject", "fault"}, differs) {
				maps.Copy(alert.Labels, finding.Labels)
				merged = true
			}
		}
		return merged
	})
}

// shown returns the results of the panel that is named as in "overview/Data".
func shown(t *testing.T, instant *rules.Instant, path string, chosen selection) []testkit.Series {
	t.Helper()
	name, title, _ := strings.Cut(path, "/")
	for _, panel := range readBoard(t, name).Panels {
		if panel.Title == title {
			return results(t, instant, name, panel, chosen)
		}
	}
	t.Fatalf("there is no panel %s", path)
	return nil
}

func check(series []testkit.Series, want string) error {
	return testkit.Check(series, strings.ReplaceAll(want, ";", "\n"))
}

func TestVariablesNarrowTheQueries(t *testing.T) {
	const search = `{namespace="data",workload_type="statefulset",workload="search",`
	routed := strings.ReplaceAll(scrape(t, nil), "workload_problem"+search, "workload_problem"+search+`team="storage",`) + "workload_routing_info" + search + `team="storage"} 1`
	instant := withRules(t, from(routed, `cluster="eu"`, `cluster="us"`, `cluster="ap"`))
	forEachBoard(t, func(t *testing.T, name string, board board) {
		chosen := selection{cluster: "(eu|us)", namespace: "data"}
		for _, panel := range board.Panels {
			for _, series := range results(t, instant, name, panel, chosen) {
				if namespace := series.Labels["namespace"]; series.Labels["cluster"] == "ap" || !slices.Contains([]string{"", "data", "none"}, namespace) {
					t.Errorf("%s shows %v", panel.Title, series)
				}
			}
			if !strings.Contains(fmt.Sprint(board.Templating), "team") {
				continue
			}
			for _, series := range results(t, instant, name, panel, selection{team: "storage"}) {
				if !slices.Contains([]string{"", "search"}, series.Labels["workload"]) {
					t.Errorf("for one team, %s shows %v", panel.Title, series)
				}
			}
		}
		for _, variable := range board.Templating.List[1:] {
			series := strings.TrimSuffix(strings.TrimPrefix(variable.Query, "label_values("), ", "+variable.Name+")")
			hasValue := func(series testkit.Series) bool { return series.Labels[variable.Name] != "" }
			options := panel{FieldConfig: []byte("{}"), Targets: []target{{Expr: series}}}
			if !slices.ContainsFunc(results(t, instant, name, options, chosen), hasValue) {
				t.Errorf("the variable %s has no values", variable.Name)
			}
		}
	})
}

func TestReplicasCountOnce(t *testing.T) {
	demo := scrape(t, nil)
	one, two := withRules(t, from(demo, `instance="a"`)), withRules(t, from(demo, `instance="a"`, `instance="b"`))
	forEachBoard(t, func(t *testing.T, name string, board board) {
		for _, panel := range board.Panels {
			alone, together := fmt.Sprintf("%.6v", results(t, one, name, panel, selection{})), fmt.Sprintf("%.6v", results(t, two, name, panel, selection{}))
			if alone != together {
				t.Errorf("%s shows %s, but with two replicas %s", panel.Title, alone, together)
			}
		}
	})
}
