package rules

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/rulefmt"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules/table"
	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

func groupsOf(t *testing.T, path string) []rulefmt.RuleGroup {
	groups, problems := rulefmt.ParseFile(path, false, model.UTF8Validation, parser.NewParser(parser.Options{}), slog.Default())
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return groups.Groups
}

func forEachRule(t *testing.T, visit func(path string, group rulefmt.RuleGroup, index int)) {
	for _, path := range testkit.Glob(t, "*.yaml") {
		for _, group := range groupsOf(t, path) {
			for index := range group.Rules {
				visit(path, group, index)
			}
		}
	}
}

func TestPromtool(t *testing.T) {
	if _, err := tools.Run(t.Context(), "promtool", append([]string{"check", "rules", "--lint-fatal"}, testkit.Glob(t, "*.yaml")...)...); err != nil {
		t.Error(err)
	}
	forEachRule(t, func(string, rulefmt.RuleGroup, int) {}) // so that Go's test cache sees the files change
	for _, path := range testkit.Glob(t, "tests/*.yaml") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			testkit.Read(t, path)
			if _, err := tools.Run(t.Context(), "promtool", "test", "rules", path); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAlertmanagerExampleRoutes(t *testing.T) {
	const path = "../deploy/examples/alertmanager.yaml"
	testkit.Read(t, path)
	testkit.Get(tools.Run(t.Context(), "amtool", "check-config", path))
	for severity, receiver := range map[string]string{"critical": "pager", "warning": "on-call", "info": "backlog"} {
		if _, err := tools.Run(t.Context(), "amtool", "config", "routes", "test", "--config.file="+path, "--verify.receivers="+receiver, "alertname=WorkloadAny", "severity="+severity); err != nil {
			t.Error(err)
		}
	}
}

func TestEveryAlertHasItsCasesAndItsRunbookEntry(t *testing.T) {
	runbook := testkit.Read(t, "../docs/runbook.md")
	forEachRule(t, func(path string, group rulefmt.RuleGroup, index int) {
		rule := group.Rules[index]
		if rule.Alert == "" {
			return
		}
		cases, repeats := []string{"firing", "near-miss"}, rule.Alert == table.Incident
		if repeats {
			path, cases = "incidents.yaml", []string{"victim", "near-miss"}
		}
		_, test, _ := strings.Cut(testkit.Read(t, filepath.Join("tests", path)), "- name: "+rule.Alert)
		test, _, _ = strings.Cut(test, "- name: ")
		for _, name := range cases {
			if !strings.Contains(test, `="`+name+`"`) {
				t.Errorf("%s has no case %q", rule.Alert, name)
			}
		}
		_, entry, _ := strings.Cut(runbook, "\n## "+rule.Alert+"\n")
		entry, _, _ = strings.Cut(entry, "\n## ")
		for _, part := range []string{"**Meaning.**", "**Confirm.**", "**Fix.**", "**Silence.**"} {
			if !strings.Contains(entry, part) {
				t.Errorf("the runbook entry of %s lacks %s", rule.Alert, part)
			}
		}
		if rule.Annotations["runbook"] != "docs/runbook.md#"+strings.ToLower(rule.Alert) || (rule.KeepFiringFor == 0) != repeats {
			t.Errorf("%s lacks its runbook annotation or keep_firing_for", rule.Alert)
		}
	})
}

func TestAnAlertIsHeldBackOnlyByAnEarlierOneThatWaitsNoLonger(t *testing.T) {
	var earlier []*table.Alert
	for alert := range table.Alerts {
		for _, name := range alert.HeldBackBy {
			if !slices.ContainsFunc(earlier, func(other *table.Alert) bool { return other.Name == name && other.Wait <= alert.Wait }) {
				t.Errorf("%s may not be held back by %s", alert.Name, name)
			}
		}
		earlier = append(earlier, alert)
	}
}

func TestAnAlertWithACulpritIsNamedAfterItsProblem(t *testing.T) {
	for alert := range table.Alerts {
		if alert.HasCulprit && (len(alert.Cases) != 1 || alert.Cases[0].Problem != alert.Problem()) {
			t.Errorf("no incident could repeat %s", alert.Name)
		}
	}
}

func TestRulesFitOtherRulersAndTheEye(t *testing.T) {
	const mimirsGroup, longestExpression, longestAnnotation = 20, 500, 600
	forEachRule(t, func(_ string, group rulefmt.RuleGroup, index int) {
		rule := group.Rules[index]
		if index >= mimirsGroup {
			t.Errorf("%s has too many rules", group.Name)
		}
		if len(rule.Expr) > longestExpression {
			t.Errorf("%s%s is %d characters long", rule.Alert, rule.Record, len(rule.Expr))
		}
		for name, text := range rule.Annotations {
			if len(text) > longestAnnotation {
				t.Errorf("the %s of %s is %d characters long", name, rule.Alert, len(text))
			}
		}
		if strings.Contains(rule.Expr+rule.Annotations["description"], "__name__") {
			t.Errorf("%s%s matches __name__, which Google's managed Prometheus refuses", rule.Alert, rule.Record)
		}
	})
}

// published returns each metric's labels, with those that Prometheus adds.
func published() map[string][]string {
	descriptors := make(chan *prometheus.Desc, 200)
	for _, manifests := range [][]string{nil, {"for the gate's gauges"}} {
		config := collector.DefaultConfig()
		config.Manifests = manifests
		testkit.Get(collector.New(config)).Describe(descriptors)
	}
	close(descriptors)
	metrics := map[string][]string{"ALERTS": strings.Fields("cluster alertname alertstate namespace workload_type workload topology_key team severity problem culprit_kind culprit")}
	for descriptor := range descriptors {
		match := regexp.MustCompile(`fqName: "(\w+)".*variableLabels: \{(.*)\}\}`).FindStringSubmatch(descriptor.String())
		metrics[match[1]] = append(strings.Split(match[2], ","), "cluster", "exported_namespace", "instance", "pod")
	}
	for _, record := range []string{table.Inferred, table.Seen, table.Known, table.HeldCulprits, table.Culprits} {
		metrics[record] = append(slices.Clone(metrics["workload_problem"]), "group")
	}
	for _, record := range []string{table.Synced, table.Expected, table.Unseen} {
		metrics[record] = strings.Fields("cluster shard resource optional group")
	}
	metrics[table.Down], metrics[table.Blind] = []string{"cluster"}, []string{"cluster"}
	return metrics
}

// unpublished returns the metrics and labels that an expression names but the collector does not publish.
func unpublished(metrics map[string][]string, expression string) (problems []string) {
	var labelsBelow func(node parser.Node) []string
	labelsBelow = func(node parser.Node) (have []string) {
		for child := range parser.ChildrenIter(node) {
			have = append(have, labelsBelow(child)...)
		}
		var named []string
		switch node := node.(type) {
		case *parser.VectorSelector:
			if have = append(have, metrics[node.Name]...); metrics[node.Name] == nil {
				problems = append(problems, node.Name)
			}
			for _, matcher := range node.LabelMatchers {
				named = append(named, matcher.Name)
			}
		case *parser.AggregateExpr:
			named = node.Grouping
		case *parser.BinaryExpr:
			if node.VectorMatching != nil {
				named = node.VectorMatching.MatchingLabels
			}
		}
		for _, label := range named {
			if label != model.MetricNameLabel && !slices.Contains(have, label) {
				problems = append(problems, label)
			}
		}
		return have
	}
	labelsBelow(testkit.Get(parser.NewParser(parser.Options{}).ParseExpr(expression)))
	return problems
}

func TestRulesNameOnlyWhatIsPublished(t *testing.T) {
	metrics := published()
	if problems := unpublished(metrics, `max by (zone) (workload_condition{state="x"}) or workload_typo`); !slices.Equal(problems, []string{"state", "zone", "workload_typo"}) {
		t.Fatalf("the check itself found %v", problems)
	}
	var allLabels []string
	for _, labels := range metrics {
		allLabels = append(allLabels, labels...)
	}
	forEachRule(t, func(_ string, group rulefmt.RuleGroup, index int) {
		rule := group.Rules[index]
		expressions := []string{rule.Expr}
		for _, text := range rule.Annotations {
			for _, match := range regexp.MustCompile(`printf "([^"]*\{[^"]*)"`).FindAllStringSubmatch(text, -1) {
				expressions = append(expressions, strings.NewReplacer("%s", `namespace="",workload=""`, "%q", `""`, "%+q", `""`).Replace(match[1]))
			}
			for _, match := range regexp.MustCompile(`[lL]abels\.(\w+)`).FindAllStringSubmatch(text, -1) {
				if !slices.Contains(allLabels, match[1]) {
					t.Errorf("an annotation of %s reads the label %s", rule.Alert, match[1])
				}
			}
		}
		for _, expression := range expressions {
			if problems := unpublished(metrics, expression); len(problems) > 0 {
				t.Errorf("%s%s names %v in %s", rule.Alert, rule.Record, problems, expression)
			}
		}
	})
}

func evaluate(t *testing.T, metrics string, ownRules ...string) ([]Alert, error) {
	var paths []string
	for _, content := range ownRules {
		paths = append(paths, filepath.Join(t.TempDir(), "own.yaml"))
		testkit.Must(os.WriteFile(paths[len(paths)-1], []byte(content), 0o600))
	}
	set, err := Load(paths...)
	if err != nil {
		return nil, err
	}
	return set.Evaluate(t.Context(), testkit.Get(NewInstant([]byte(metrics), time.Unix(1e9, 0))))
}

func TestDemoShowsEveryAlert(t *testing.T) {
	config := collector.DefaultConfig()
	config.Demo = true
	exporter := testkit.Get(collector.New(config))
	var metrics bytes.Buffer
	testkit.Must(exporter.Load(t.Context()))
	testkit.Must(exporter.WriteText(&metrics))
	alerts := testkit.Get(testkit.Get(Load()).Evaluate(t.Context(), testkit.Get(NewInstant(metrics.Bytes(), exporter.Now()))))
	forEachRule(t, func(path string, group rulefmt.RuleGroup, index int) {
		name := group.Rules[index].Alert
		cannotFire := path == exporterRules || name == "WorkloadWillNotFit" || name == "WorkloadWillPreempt" // the demo has no scrape and no manifest
		if fires := slices.ContainsFunc(alerts, func(alert Alert) bool { return alert.Labels["alertname"] == name }); name != "" && fires == cannotFire {
			t.Errorf("%s fires: %v", name, fires)
		}
	})
}

func TestOwnRulesSeeRecordsAndAlerts(t *testing.T) {
	alerts := testkit.Get(evaluate(t, "workload_problem{workload=\"w\",problem=\"PortConflict\"} 2\n", `
groups:
  - name: own
    labels: {team: shop}
    rules:
      - {record: twice, expr: 2 * max by (workload) (workload_problem)}
      - alert: Own
        expr: max_over_time(twice[5m]) and on (workload) ALERTS{alertname="WorkloadPortConflict"}
        for: 7m
        labels: {size: "{{ $value }}"}
`))
	if got := fmt.Sprint(alerts[len(alerts)-1]); got != "{map[alertname:Own size:4 team:shop workload:w] map[] 7m0s}" {
		t.Error(got)
	}
}

func TestBadOwnRulesAreNamed(t *testing.T) {
	for rule, want := range map[string]string{
		`{alert: Own, expr: "up{"}`: "own.yaml is not a valid Prometheus rule file",
		`{alert: Own, expr: "vector(1)", annotations: {a: '{{ query "(" }}'}}`: "rule Own: error executing template",
		`{alert: Own, expr: "a", labels: {x: same}}`:                           "rule Own: two of its results have the same labels",
	} {
		if _, err := evaluate(t, "a{x=\"1\"} 1\na{x=\"2\"} 1\n", "groups: [{name: own, rules: ["+rule+"]}]"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
