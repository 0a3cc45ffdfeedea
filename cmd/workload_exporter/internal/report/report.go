// Package report presents the result of `check` to people and to programs.
package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules"
)

// Report is the alerts of one check, worst first.
type Report struct {
	alerts  []rules.Alert
	failing []failing
	// anyFailing also counts those whose alert is only info.
	anyFailing bool
	coverage   collector.Coverage
	at         time.Time
}

// Evaluate returns the alerts that some metrics give, and the workloads of which a prediction was skipped.
func Evaluate(ctx context.Context, ruleSet *rules.Set, metrics []byte, at time.Time) (alerts []rules.Alert, skipped []collector.WorkloadID, err error) {
	instant, err := rules.NewInstant(metrics, at)
	if err != nil {
		return nil, nil, err
	}
	if alerts, err = ruleSet.Evaluate(ctx, instant); err != nil {
		return nil, nil, err
	}
	series, err := instant.Query(ctx, "workload_prediction_skipped")
	for _, sample := range series {
		skipped = append(skipped, workloadOf(sample.Metric.Map()))
	}
	return alerts, skipped, err
}

// New orders the alerts.
func New(alerts []rules.Alert, findings []collector.Finding, coverage collector.Coverage, at time.Time) *Report {
	// A workload's alerts stay together, under its worst one.
	worst := map[string]severity{}
	type placed struct {
		rules.Alert
		subject, labels string
	}
	list := make([]placed, len(alerts))
	for i, alert := range alerts {
		list[i] = placed{alert, subjectOf(alert.Labels), labelText(alert.Labels)}
		worst[list[i].subject] = max(worst[list[i].subject], severityOf(alert))
	}
	slices.SortFunc(list, func(a, b placed) int {
		return cmp.Or(
			cmp.Compare(worst[b.subject], worst[a.subject]), strings.Compare(a.subject, b.subject),
			cmp.Compare(severityOf(b.Alert), severityOf(a.Alert)), strings.Compare(a.labels, b.labels))
	})
	report := &Report{coverage: coverage, at: at}
	for _, entry := range list {
		report.alerts = append(report.alerts, entry.Alert)
	}
	report.joinFindings(findings)
	return report
}

type severity int

const (
	info severity = iota + 1
	warning
	critical
	never
)

var severities = map[string]severity{"none": info, "info": info, "warning": warning, "critical": critical, "failing": warning, "never": never}

// severityOf counts a severity that it does not know as a warning, so that a user's own rule fails a check.
func severityOf(alert rules.Alert) severity {
	return min(critical, cmp.Or(severities[strings.ToLower(alert.Labels["severity"])], warning))
}

// Reaches reports whether an alert is at or above the named severity. "failing" is "warning", or any workload that is failing.
func (r *Report) Reaches(threshold string) bool {
	return threshold == "failing" && r.anyFailing || len(r.alerts) > 0 && severityOf(r.alerts[0]) >= severities[threshold]
}

func subjectOf(labels map[string]string) string {
	switch {
	case labels["workload"] != "":
		return strings.TrimSpace(strings.TrimPrefix(labels["namespace"]+"/", "/") + labels["workload"] + " " + parenthesised(labels["workload_type"]))
	case labels["namespace"] != "":
		return strings.TrimSpace(labels["namespace"] + " " + parenthesised(labels["workload_type"]))
	case labels["node"] != "":
		return labels["node"] + " (node)"
	}
	return "cluster"
}

func parenthesised(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}

func labelText(labels map[string]string, except ...string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if !slices.Contains(except, name) {
			pairs = append(pairs, name+"="+labels[name])
		}
	}
	return strings.Join(pairs, " ")
}
