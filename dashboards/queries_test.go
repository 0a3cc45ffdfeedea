package dashboards

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules"
	"github.com/workloadexporter/workload_exporter/test/expect"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/must"
)

// scraped returns the exporter's output for a cluster (the demo if nil), once for each target's labels.
func scraped(t *testing.T, cluster *fixture.Cluster, targets ...string) *rules.Instant {
	config := collector.DefaultConfig()
	if config.Demo = cluster == nil; cluster != nil {
		config.Snapshots, config.Stdin = []string{"-"}, bytes.NewReader(cluster.JSON())
	}
	exporter := must.Get(collector.New(config))
	var metrics, labelled strings.Builder
	must.Succeed(exporter.Load(t.Context()))
	must.Succeed(exporter.WriteText(&metrics))
	for _, target := range targets {
		for _, line := range expect.Lines(metrics.String()) {
			if name, rest, hasLabels := strings.Cut(line, "{"); hasLabels {
				fmt.Fprintf(&labelled, "%s{%s,%s\n", name, target, rest)
			}
		}
	}
	return must.Get(rules.NewInstant([]byte(labelled.String()), fixture.Now))
}

// selection is what Grafana would put in place of the variables.
type selection struct{ cluster, namespace string }

var everything = selection{".*", ".*"}

func (s selection) fill(board, expression string) string {
	if board == "workload" {
		s.namespace = "data"
	}
	return strings.NewReplacer("$cluster", s.cluster, "$namespace", s.namespace, "$workload_type", "statefulset", "$workload", "search").Replace(expression)
}

// results names each series after its query.
func results(t *testing.T, instant *rules.Instant, board string, panel panel, chosen selection) (all []expect.Series) {
	t.Helper()
	for _, target := range panel.Targets {
		samples, err := instant.Query(t.Context(), chosen.fill(board, target.Expr))
		if err != nil {
			t.Fatalf("%s: %v", panel.Title, err)
		}
		for _, sample := range samples {
			all = append(all, expect.Series{Name: target.RefID, Labels: sample.Metric.Map(), Value: sample.F})
		}
	}
	slices.SortFunc(all, func(a, b expect.Series) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return all
}

// onTheDemo is what each panel shows, as worked out from test/fixture/demo.go.
var onTheDemo = map[string]string{
	"overview/Down":                  `A 1`,
	"overview/Failed":                `A 6`,
	"overview/Deadlocked":            `A 1`,
	"overview/At risk":               `A 5`,
	"overview/Resources out of sync": `A 0`,
	"overview/Data age":              `A 0`,
	"overview/Needs attention": `A{workload="checkout",cause="CrashLoop"} 5; A{workload="ingress",cause="PortConflict"} 4; A{workload="cart",cause="ImagePull"} 3
		A{workload="backup",cause="BackoffLimitExceeded"} 3; A{workload="train"} 2; A{workload="probe",cause="PortConflict"} 1; A{workload="recommender",cause="ConfigError"} 1; A 25`,
	"overview/Risks":                     `A{workload="dns",risk="Next rollout will deadlock: AntiAffinity"} 1; A{workload="postgres",risk="Resize is Infeasible"} 1; A 5`,
	"overview/Workloads by condition":    `A{condition="Failed"} 6; A{condition="Suspended"} 1; A{condition="Progressing"} 4; A{condition="Waiting"} 1`,
	"overview/Unavailable pods by cause": `A{cause="PortConflict"} 4; A{cause="none"} none`,
	"overview/Data age by resource":      `A{resource="pods"} 0`,

	"workload/State":                     `A 9`,
	"workload/Reason":                    `A{reason="VolumeUnbound"} 1; B{condition="Failed"} 2700`,
	"workload/Available pods":            `A 2`,
	"workload/Conditions":                `A{condition="Failed"} 9; A{condition="VolumesBound"} 0; A 9`,
	"workload/Replicas":                  `A 3; B 2; C 0`,
	"workload/Unavailable pods by cause": `A{cause="VolumeUnbound"} 1`,
	"workload/Ready pods by domain":      `A{domain="zone-a"} 1; A{domain="zone-c"} 0`,
	"workload/CPU":                       `A 0.3; B 0.2; C 0.2`,
	"workload/Memory":                    `A 402653184; B 268435456; C 268435456`,
	"workload/Claims":                    `A{template="index",state="Bound"} 2; A{state="Pending"} 1`,

	"zones/Skewed":                   `A 1`,
	"zones/In one domain":            `A 1`,
	"zones/Disrupted across domains": `A 1`,
	"zones/Skew against maxSkew":     `A{workload="web"} 3; B{workload="web"} 4; C{workload="web"} 1; A{workload="catalog"} -1`,
	"zones/Survival":                 `A{workload="ledger"} 0; A{workload="postgres"} 0.5; B{workload="web"} 2; C{workload="web"} 6`,
	"zones/If a domain is lost":      `A{domain="zone-a"} 1; A{domain="zone-b"} 1; A{domain="zone-c"} 1; B{domain="zone-c"} 9`,
	"zones/Ready pods by domain":     `A{domain="zone-c"} 9`,

	"ports/Pods pending on a port":               `A 4`,
	"ports/Deadlocked now":                       `A 1`,
	"ports/Will deadlock":                        `A 1`,
	"ports/Conflicts and their holders":          `A{workload="probe",port="9100",holder_workload="node-agent"} 3; B{workload="ingress",holder_workload="ingress"} 1`,
	"ports/Deadlocks":                            `A{workload="ingress"} 2; A{workload="dns"} 1; B{workload="dns"} 3; C{workload="dns"} 3; D{workload="dns"} 1`,
	"ports/Slots against replicas":               `A{workload="ingress"} 0; B 6; C 6`,
	"ports/Pods pending on a port, by namespace": `A{namespace="edge"} 4`,

	"resources/Stuck resizes":       `A 1`,
	"resources/CPU not granted":     `A 18.5`,
	"resources/Memory not granted":  `A 9261023232`,
	"resources/Resizes":             `A{pod="postgres-1",state="Infeasible"} 3000`,
	"resources/Resizes by state":    `A{state="Infeasible"} 1`,
	"resources/CPU":                 `A 34.8; B 16.3; C 16.3`,
	"resources/Memory":              `A 40802189312; B 31541166080; C 31541166080`,
	"resources/CPU by namespace":    `A{namespace="data"} 13.6; B{namespace="data"} 2.5; C{namespace="data"} 2.5`,
	"resources/Memory by namespace": `A{namespace="monitoring"} 805306368`,
	"resources/CPU by workload":     `A{workload="postgres"} 13; B{workload="postgres"} 2`,
	"resources/Memory by workload":  `A{workload="indexer"} 25769803776; C{workload="indexer"} 17179869184`,
	"resources/CPU by node":         `A{node="c1"} 0.0625; B{node="b1"} 12.6; C{node="b1"} 1.6; D{node="b1"} 1.6; E 48`,
	"resources/Memory by node":      `D{node="c1"} 671088640; E{node="c1"} 34359738368`,

	"volumes/Unusable claims":           `A 0`,
	"volumes/Pending claims":            `A 1`,
	"volumes/Orphaned storage":          `A 10737418240`,
	"volumes/Claims that are not bound": `A{persistentvolumeclaim="index-search-2",state="Pending"} 2; A 2`,
	"volumes/Orphaned claims":           `A{workload="postgres"} 10737418240; B{template="data"} 1`,
	"volumes/Claims by state":           `A{state="Bound"} 4; A{state="Orphaned"} 1`,
}

func TestValuesOnTheDemo(t *testing.T) {
	unlabelled := scraped(t, nil, `instance="a"`)
	twoReplicas := scraped(t, nil, `instance="a"`, `instance="b"`)
	threeClusters := scraped(t, nil, `cluster="eu"`, `cluster="us"`, `cluster="ap"`)
	forEachBoard(t, func(t *testing.T, name string, board board) {
		for _, panel := range board.Panels {
			want := strings.ReplaceAll(onTheDemo[name+"/"+panel.Title], ";", "\n")
			alone := results(t, unlabelled, name, panel, everything)
			for setting, series := range map[string][]expect.Series{
				"no cluster label":   alone,
				"one cluster":        results(t, threeClusters, name, panel, selection{"eu", ".*"}),
				"several namespaces": results(t, threeClusters, name, panel, selection{"(us|none)", "(batch|data|edge|monitoring|shop)"}),
			} {
				if err := expect.Check(series, want); err != nil {
					t.Errorf("%s, with %s: %v", panel.Title, setting, err)
				}
			}
			if difference := cmp.Diff(fmt.Sprintf("%.6v", alone), fmt.Sprintf("%.6v", results(t, twoReplicas, name, panel, everything))); difference != "" {
				t.Errorf("%s differs with two replicas: %s", panel.Title, difference)
			}
			assertLabels(t, panel, alone, false)
			assertLabels(t, panel, results(t, threeClusters, name, panel, everything), true)
		}
	})
}

var labelUse = regexp.MustCompile(`(?:\{\{|__data\.fields\.)(\w+)`)

// assertLabels checks that each query answers, with the labels that its legend, columns and links use.
func assertLabels(t *testing.T, panel panel, all []expect.Series, hasCluster bool) {
	t.Helper()
	for _, target := range panel.Targets {
		var used []string
		for _, match := range labelUse.FindAllStringSubmatch(target.LegendFormat+string(panel.FieldConfig), -1) {
			if match[1] != "cluster" || hasCluster || panel.Type == "table" {
				used = append(used, match[1])
			}
		}
		for _, transformation := range panel.Transformations {
			for column := range transformation.Options.IndexByName {
				if !strings.HasPrefix(column, "Value") {
					used = append(used, column)
				}
			}
		}
		answers := slices.DeleteFunc(slices.Clone(all), func(series expect.Series) bool { return series.Name != target.RefID })
		if len(answers) == 0 {
			t.Errorf("%s: query %s returns nothing", panel.Title, target.RefID)
		}
		for _, series := range answers {
			if slices.ContainsFunc(used, func(label string) bool { return series.Labels[label] == "" }) {
				t.Errorf("%s uses %v, but gets %v", panel.Title, used, series.Labels)
			}
		}
	}
}

func TestVariablesNarrowTheQueries(t *testing.T) {
	instant := scraped(t, nil, `cluster="eu"`, `cluster="us"`, `cluster="ap"`)
	forEachBoard(t, func(t *testing.T, name string, board board) {
		chosen := selection{"(eu|us)", "data"}
		for _, panel := range board.Panels {
			for _, series := range results(t, instant, name, panel, chosen) {
				if namespace := series.Labels["namespace"]; series.Labels["cluster"] == "ap" || !slices.Contains([]string{"", "data", "none"}, namespace) {
					t.Errorf("%s shows %v", panel.Title, series)
				}
			}
		}
		for _, variable := range board.Templating.List[1:] {
			series := strings.TrimSuffix(strings.TrimPrefix(variable.Query, "label_values("), ", "+variable.Name+")")
			if options := must.Get(instant.Query(t.Context(), chosen.fill(name, series))); len(options) == 0 || options[0].Metric.Get(variable.Name) == "" {
				t.Errorf("the variable %s has no values", variable.Name)
			}
		}
	})
}

func TestAllIsWellDiffersFromNoData(t *testing.T) {
	healthy := &fixture.Cluster{}
	healthy.Node("a", "zone-a")
	healthy.Deployment("shop/web", 1).On("a")
	well, blind, absent := scraped(t, healthy, `instance="a"`), scraped(t, healthy.Without("Pod"), `instance="a"`), scraped(t, healthy)
	forEachBoard(t, func(t *testing.T, name string, board board) {
		if name == "workload" {
			return
		}
		reassuring := 0
		for _, panel := range board.Panels {
			if shown := results(t, absent, name, panel, everything); len(shown) > 0 {
				t.Errorf("with no exporter, %s shows %v", panel.Title, shown)
			}
			if !strings.Contains(string(panel.FieldConfig), `"None"`) && !strings.Contains(panel.Targets[0].Expr, "All is well") {
				continue
			}
			reassuring++
			if shown := results(t, well, name, panel, everything); len(shown) != 1 || shown[0].Value != 0 {
				t.Errorf("when all is well, %s shows %v", panel.Title, shown)
			}
			if shown := results(t, blind, name, panel, everything); len(shown) > 0 && shown[0].Value == 0 {
				t.Errorf("%s says all is well although pods are out of sync", panel.Title)
			}
		}
		if reassuring == 0 {
			t.Error("no panel says when all is well")
		}
	})
}
