package main

import (
	"fmt"
	"slices"
	"strings"
)

// scope is what a dashboard's variables select.
type scope struct {
	matchers string
	byTeam   bool
}

var (
	inClusters   = scope{matchers: `cluster=~"$cluster"`}
	inNamespaces = scope{matchers: inClusters.matchers + `, namespace=~"$namespace"`}
	inTeams      = scope{matchers: inNamespaces.matchers, byTeam: true}
	inWorkload   = scope{matchers: inClusters.matchers + `, namespace="$namespace", workload_type="$workload_type", workload="$workload"`}
)

const (
	workloadLabels = "cluster, namespace, workload_type, workload"
	// everyWorkload is a gauge that workloads of all kinds have.
	everyWorkload = "workload_replicas_available"
	builtInTypes  = "deployment|statefulset|daemonset|replicaset|replicationcontroller|job|cronjob|pod"
)

// series is a selector. It does not narrow by team.
func (s scope) series(metric string, matchers ...string) string {
	return metric + "{" + strings.Join(slices.Concat([]string{s.matchers}, slices.DeleteFunc(matchers, func(m string) bool { return m == "" })), ", ") + "}"
}

// ofTeams is a selector for a metric that carries its workload's team. Only All matches a series that has none.
func (s scope) ofTeams(metric string, matchers ...string) string {
	if s.byTeam {
		matchers = append(matchers, `team=~"$team"`)
	}
	return s.series(metric, matchers...)
}

// chosen has a series for each workload of the chosen teams. With All, it has the metric's.
func (s scope) chosen(metric string) string {
	if !s.byTeam {
		return s.series(metric)
	}
	return "(" + anyOfThese(s.ofTeams(metric), s.ofTeams("workload_routing_info")) + ")"
}

// narrow keeps the series of the chosen teams' workloads. Each workload in the expression must have the metric.
func (s scope) narrow(expression, metric string) string {
	if !s.byTeam {
		return expression
	}
	return fmt.Sprintf("(%s and on (%s) %s)", expression, workloadLabels, s.chosen(metric))
}

// gauge returns a workload gauge with further labels, counting the exporter's replicas once.
func (s scope) gauge(metric, labels string, matchers ...string) string {
	return s.narrow(fmt.Sprintf("max by (%s) (%s)", withWorkload(labels), s.series(metric, matchers...)), metric)
}

// is does not narrow by team.
func (s scope) is(condition string, matchers ...string) string {
	return s.series("workload_condition", append(matchers, fmt.Sprintf("condition=%q", condition))...) + " == 1"
}

func anyOfThese(expressions ...string) string { return strings.Join(expressions, " or ") }

func withWorkload(labels string) string { return strings.TrimSuffix(workloadLabels+", "+labels, ", ") }

func oneOf(label string, values ...string) string {
	return fmt.Sprintf("%s=~%q", label, strings.Join(values, "|"))
}

func sumBy(labels, expression string) string {
	return fmt.Sprintf("sum by (%s) (%s)", labels, expression)
}

func count(expression string) string { return "count(" + expression + ")" }

// firstOf is the first expression that has any series.
func firstOf(expressions ...string) string {
	return "(" + strings.Join(expressions, " or on () ") + ")"
}

// coded is a number while the expression has any series.
func coded(number int, expression string) string {
	return fmt.Sprintf("%d * group(%s)", number, expression)
}

func setLabel(expression, label, text string) string {
	return replaceLabel(expression, label, text, "", "")
}

// replaceLabel sets a label where the label named from matches the pattern. The text may use the pattern's groups.
func replaceLabel(expression, label, text, from, pattern string) string {
	return fmt.Sprintf("label_replace(%s, %q, %q, %q, %q)", expression, label, text, from, pattern)
}

func joinLabels(expression, label, separator string, from ...string) string {
	return fmt.Sprintf(`label_join(%s, %q, %q, "%s")`, expression, label, separator, strings.Join(from, `", "`))
}
