package deploy

import (
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/rulefmt"
	"github.com/prometheus/prometheus/promql/parser"
	"sigs.k8s.io/yaml"

	"github.com/workloadexporter/workload_exporter/rules/table"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

var promQL = parser.NewParser(parser.Options{})

func shippedGroups(t *testing.T) (all []rulefmt.RuleGroup) {
	for _, path := range testkit.Glob(t, "../rules/*.yaml") {
		file, problems := rulefmt.ParseFile(path, false, model.UTF8Validation, promQL, slog.Default())
		if len(problems) > 0 {
			t.Fatal(problems)
		}
		all = append(all, file.Groups...)
	}
	return all
}

// alertNames returns the alerts that some matchers list.
func alertNames(matchers []*labels.Matcher) (names []string) {
	for _, matcher := range matchers {
		if matcher.Name == labels.AlertName {
			names = append(names, strings.Split(matcher.Value, "|")...)
		}
	}
	return names
}

// yieldsOfTheRules maps "A yields to B" to the labels on which the two must agree.
func yieldsOfTheRules(t *testing.T) map[string][]string {
	yields := map[string][]string{}
	for _, group := range shippedGroups(t) {
		for _, rule := range group.Rules {
			parser.Inspect(testkit.Get(promQL.ParseExpr(rule.Expr)), func(node parser.Node, _ []parser.Node) error {
				if unless, ok := node.(*parser.BinaryExpr); ok && unless.Op == parser.LUNLESS {
					for _, name := range alertNames(slices.Concat(parser.ExtractSelectors(unless.RHS)...)) {
						if name != rule.Alert { // a rule may read its own state
							yields[rule.Alert+" yields to "+name] = unless.VectorMatching.MatchingLabels
						}
					}
				}
				return nil
			})
		}
	}
	return yields
}

func TestExampleInhibitsWhatTheRulesYield(t *testing.T) {
	var example struct {
		Rules []struct {
			Source []string `json:"source_matchers"`
			Target []string `json:"target_matchers"`
			Equal  []string
		} `json:"inhibit_rules"`
	}
	testkit.Must(yaml.Unmarshal([]byte(testkit.Read(t, "examples/alertmanager.yaml")), &example))
	named := func(matchers []string) []string {
		return alertNames(testkit.Get(promQL.ParseMetricSelector("{" + strings.Join(matchers, ",") + "}")))
	}
	inhibited := map[string][]string{}
	for _, rule := range example.Rules {
		for _, target := range named(rule.Target) {
			for _, source := range named(rule.Source) {
				if source != table.Incident {
					inhibited[target+" yields to "+source] = rule.Equal
				} else if !slices.Contains(rule.Source, fmt.Sprintf("problem=%q", table.Named(target).Problem())) {
					t.Errorf("%v mutes %s, which it does not repeat", rule.Source, target)
				}
			}
		}
	}
	want := yieldsOfTheRules(t)
	if difference := cmp.Diff(want, inhibited); difference != "" || len(want) == 0 {
		t.Errorf("the rules have %v:\n%s", slices.Sorted(maps.Keys(want)), difference)
	}
}
