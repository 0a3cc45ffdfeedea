package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/workloadexporter/workload_exporter/rules/table"
)

// workloadLabels works with or without a cluster label.
const workloadLabels = "cluster, namespace, workload_type, workload"

// keepFiringFor joins the episodes of a fault that comes and goes into one notification.
const keepFiringFor = 5 * time.Minute

// spelledOut replaces the W that begins a list of labels.
func spelledOut(expression string) string {
	return strings.NewReplacer("(W)", "("+workloadLabels+")", "(W,", "("+workloadLabels+",").Replace(expression)
}

// oneOf matches a label against names. Prometheus compiles no regular expression for such a list.
func oneOf(label, quote string, names []string) string {
	operator := "=~"
	if len(names) == 1 {
		operator = "="
	}
	return label + operator + quote + strings.Join(names, "|") + quote
}

// workloadGroup begins with its own memory, since the records of another group may be an interval old, and one gap ends a wait.
func workloadGroup(g table.Group) group {
	own := `{group="` + g.Name + `"}`
	var inferences, alerts []rule
	var problems []string
	for _, alert := range g.Alerts {
		for _, c := range alert.Cases {
			alerts, problems = append(alerts, alertRule(&alert, c)), append(problems, c.Problem)
			for _, inference := range c.Inferences {
				inferences = append(inferences, rule{
					comment: inference.Why, Record: table.Inferred, Expr: spelledOut(inference.Expr),
					Labels: map[string]string{"group": g.Name, "inference": inference.Name, "problem": c.Problem},
				})
				problems = append(problems, rememberedBy(inference)...)
			}
		}
	}
	slices.Sort(problems)
	seen := "workload_problem{" + oneOf("problem", `"`, slices.Compact(problems)) + "}"
	if len(inferences) > 0 {
		seen += "\n  or " + table.Inferred + own
	}
	untilComplete := ""
	if g.OverWhenComplete {
		untilComplete = "\n  unless on (W) workload_condition{condition=\"Complete\"} == 1"
	}
	labels := map[string]string{"group": g.Name}
	memory := []rule{
		{
			comment: "One series for each problem, however many replicas report it.", Record: table.Seen, Labels: labels,
			Expr: spelledOut("max by (W, problem, topology_key, team, severity, shard, resource, culprit_kind, culprit) (\n  " + seen + "\n)"),
		},
		{
			comment: "This comes after the problems, so a scrape that fails between the two is noticed here.", Record: table.Unseen, Labels: labels,
			Expr: table.Expected + "\nunless on (cluster, shard, resource)\n(workload_exporter_resource_synced or workload_exporter_optional_resource_synced) == 1",
		},
		{
			comment: "A problem is held while a required resource is unseen, or the optional one on which it rests.", Record: table.Known, Labels: labels,
			Expr: spelledOut(fmt.Sprintf(`%[1]s%[4]s
or %[2]s%[4]s and on (cluster, shard, resource) %[3]s%[4]s
or %[2]s%[4]s and on (cluster, shard) %[3]s{group=%[5]q, optional=""}%[6]s`, table.Seen, table.Known, table.Unseen, own, g.Name, untilComplete)),
		},
	}
	return group{groupPrefix + g.Name, slices.Concat(inferences, memory, alerts, incidentRules(g))}
}

// rememberedBy returns the problems whose past an inference looks up.
func rememberedBy(inference table.Inference) []string {
	if match := regexp.MustCompile(table.Known + `\{problem=~?"(.*?)"`).FindStringSubmatch(inference.Expr); match != nil {
		return strings.Split(match[1], "|")
	}
	return nil
}

// alertRule also selects the gauge itself, so that a ruler whose records arrive late does not page late.
// topk keeps one alert where replicas disagree about the team or the cap.
func alertRule(alert *table.Alert, c table.Case) rule {
	identity, severity, capLabel := "W", string(c.Severity), ""
	if alert.PerTopologyKey {
		identity += ", topology_key"
	}
	if c.Severity != table.Info {
		severity, capLabel = fmt.Sprintf("{{ or $labels.severity %q }}", c.Severity), ", severity"
	}
	selector := fmt.Sprintf(`{problem=%q, severity!="none"}`, c.Problem)
	expression := fmt.Sprintf("topk by (%[1]s) (1, max by (%[1]s, team%[2]s) (\n  workload_problem%[3]s or %[4]s%[3]s\n))", identity, capLabel, selector, table.Known)
	if len(alert.HeldBackBy) > 0 {
		expression += fmt.Sprintf("\nunless on (%s) %s", sharedLabels(alert, alert.HeldBackBy[0]), firing(alert.HeldBackBy))
	}
	const subject = "{{ $labels.workload_type }} {{ $labels.namespace }}{{ with $labels.workload }}/{{ . }}{{ end }}"
	return rule{
		Alert: alert.Name, Expr: spelledOut(expression), For: duration(alert.Wait), KeepFiringFor: duration(keepFiringFor),
		Labels:      map[string]string{"severity": severity},
		Annotations: annotations{strings.Replace(alert.Summary, "%s", subject, 1), description(alert, c), runbook(alert.Name)},
	}
}

// sharedLabels are those on which an alert must agree with one that holds it back.
func sharedLabels(alert *table.Alert, source string) string {
	if alert.PerTopologyKey && table.Named(source).PerTopologyKey {
		return workloadLabels + ", topology_key"
	}
	return workloadLabels
}

func firing(names []string) string {
	return `ALERTS{alertstate="firing", ` + oneOf("alertname", `"`, names) + "}"
}

// description falls back on the finding's last words, since an alert may come to fire during a missed scrape.
func description(alert *table.Alert, c table.Case) string {
	format, values := "cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q", "$labels.cluster $labels.namespace $labels.workload_type $labels.workload"
	if alert.PerTopologyKey && alert.Findings == nil {
		format, values = format+",topology_key=%+q", values+" $labels.topology_key"
	}
	return fmt.Sprintf(`{{ $w := printf %q %s -}}
{{ $f := printf "workload_finding_info{%%s,%s}" $w -}}
%s{{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .cause }}: {{ .evidence }} {{ .remedy }}{{ end }}{{ end }}`,
		format, values, oneOf("problem", "'", alert.FindingsOf(c)), alert.Lead)
}

func runbook(name string) string { return "docs/runbook.md#" + strings.ToLower(name) }

func duration(d time.Duration) string { return model.Duration(d).String() }
