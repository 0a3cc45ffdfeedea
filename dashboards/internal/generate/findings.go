package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/workloadexporter/workload_exporter/rules/table"
)

const (
	isFiring = `alertstate="firing"`
	// A severity that the dashboards do not know counts as a warning.
	isCritical, isWarning, isInfo = `severity="critical"`, `severity!~"critical|info|none"`, `severity=~"info|none"`
	// A user's own rules count if they keep the workload's labels.
	// An incident only repeats another alert.
	ofAWorkload = `workload_type!="", culprit=""`
	// Every workload has these problems while it starts, so they have neither an alert nor a finding.
	notJustStarting = `problem!~"NoPodYet|NoPodComing"`
)

// alerts are those about a workload, pending or firing.
func (s scope) alerts(matchers ...string) string {
	return s.gauge("ALERTS", "alertname, alertstate, severity, topology_key", append(matchers, ofAWorkload)...)
}

// problems are those that a matcher from raising or shownBy selects. Each carries its team.
func (s scope) problems(matcher string) string {
	return fmt.Sprintf("max by (%s) (%s)", workloadLabels, s.ofTeams("workload_problem", matcher))
}

// raising selects the problems that raise any of the alerts.
func raising(alerts ...string) string {
	var problems []string
	for _, name := range alerts {
		for _, c := range table.Named(name).Cases {
			problems = append(problems, c.Problem)
		}
	}
	return oneOf("problem", problems...)
}

// shownBy selects the problems whose finding any of the alerts shows.
func shownBy(alerts ...string) string { return oneOf("problem", findingsOf(alerts...)...) }

func findingsOf(alerts ...string) (problems []string) {
	for _, name := range alerts {
		alert := table.Named(name)
		for _, c := range alert.Cases {
			problems = append(problems, alert.FindingsOf(c)...)
		}
	}
	slices.Sort(problems)
	return slices.Compact(problems)
}

func alertsOfGroup(name string) (alerts []string) {
	for _, alert := range table.Groups[slices.IndexFunc(table.Groups, func(group table.Group) bool { return group.Name == name })].Alerts {
		alerts = append(alerts, alert.Name)
	}
	return alerts
}

// faultLabel has one value for an alert and the finding that it shows: the name of a problem, a slash, and any topology key.
const faultLabel = "fault"

// families groups the alerts that share a finding. A workload has only one of a family's findings for each topology key.
func families() (all [][]string) {
	for alert := range table.Alerts {
		i := slices.IndexFunc(all, func(family []string) bool { return slices.ContainsFunc(findingsOf(family...), alert.Shows) })
		if i < 0 {
			i, all = len(all), append(all, nil)
		}
		all[i] = append(all[i], alert.Name)
	}
	return all
}

// withFault gives the label to alerts and to findings. Most alerts are named after their problem, so only the others are listed.
func withFault(alerts, findings string) (string, string) {
	alerts = replaceLabel(joinLabels(alerts, faultLabel, "/", "alertname", "topology_key"), faultLabel, "$1", faultLabel, "Workload(.*)")
	findings = joinLabels(findings, faultLabel, "/", "problem", "topology_key")
	for _, family := range families() {
		problems := findingsOf(family...)
		var names []string
		for _, name := range family {
			names = append(names, strings.TrimPrefix(name, "Workload"))
		}
		fault := problems[max(0, slices.Index(problems, names[0]))]
		// An alert may have a topology key that the finding which it borrows has not.
		first := table.Named(family[0])
		target := fault + "/"
		if first.PerTopologyKey && first.Findings == nil {
			target += "$2"
		}
		rename := func(expression string, from []string) string {
			if from = slices.DeleteFunc(from, func(name string) bool { return name == fault }); len(from) == 0 {
				return expression
			}
			return replaceLabel(expression, faultLabel, target, faultLabel, "("+strings.Join(from, "|")+")/(.*)")
		}
		alerts, findings = rename(alerts, names), rename(findings, problems)
	}
	return alerts, findings
}

// findingsTable has a row for each alert, with its finding, and one for each finding that no alert shows.
// Alerts and findings are a query each, which Grafana merges by workload and fault.
type findingsTable struct {
	in                 scope
	title, description string
	// alerts is empty for a table of all findings and alerts, which includes the exporter's and a user's own.
	alerts []string
	empty  placeholder
}

func allFindings(in scope, title, description string) findingsTable {
	return findingsTable{in, title, description, nil, allClear(allIsWell, in.looked(doubts))}
}

const (
	maxFindings = 1000
	// Without a style, a word that is wider than its column, such as an image's digest, is cut off.
	styleLabel, style = "style", `{"overflowWrap": "anywhere"}`
	checksOff         = "Nothing found, but some checks are off"
)

// queries are worth 8 for an alert about the exporter, 2 to 6 for others by severity, and at most 1 for a finding.
func (f findingsTable) queries() []string {
	in, isAlert, isFinding, isProblem := f.in, ofAWorkload, "", notJustStarting
	if f.alerts != nil {
		isAlert, isFinding, isProblem = fmt.Sprintf(`alertname=~"Workload(%s)"`, strings.ReplaceAll(strings.Join(f.alerts, "|"), "Workload", "")), shownBy(f.alerts...), shownBy(f.alerts...)
	}
	bySeverity := fmt.Sprintf("(6 * %s or 2 * %s or 4 * %s)", in.series("ALERTS", isCritical), in.series("ALERTS", isInfo), in.series("ALERTS"))
	listed := in.narrow(in.series("ALERTS", isAlert), "ALERTS")
	alerts, findings := withFault(bySeverity+" and "+listed, in.series("workload_finding_info", isFinding))

	alerts = fmt.Sprintf("max by (%s) (%s)", withWorkload("fault, alertname, urgency"), joinLabels(alerts, "urgency", ", ", "severity", "alertstate"))
	// The exporter's replicas may disagree on the words.
	findings = fmt.Sprintf("topk by (%s) (1, group by (%s) (%s))", withWorkload(faultLabel), withWorkload("fault, evidence, remedy"), joinLabels(findings, "evidence", ": ", "cause", "evidence"))
	// Where findings must be left out, those of critical workloads stay.
	findings += fmt.Sprintf(" * on (%[1]s) group_left () max by (%[1]s) (%s or 0 * %s)", workloadLabels, in.ofTeams("ALERTS", isCritical), in.ofTeams("workload_problem"))

	rows := func(expression string) string {
		return setLabel(workloads.name(fmt.Sprintf("topk(%d, %s)", maxFindings, expression)), styleLabel, style)
	}
	empty := f.empty.row(anyOfThese(listed, in.ofTeams("workload_problem", isProblem)))
	if f.alerts != nil {
		return []string{rows(alerts), rows(findings), empty}
	}
	caveat := firstOf(setLabel("group("+collectorsMissing+")", placeholderLabel, checksOff), setLabel("vector(1)", placeholderLabel, allIsWell))
	empty = fmt.Sprintf("%s * on () group_left (%s) %s", empty, placeholderLabel, caveat)
	return []string{rows(alerts), rows(findings), empty, exporterRows()}
}

// exporterRows come first, whatever the namespace and team, because they put every other row in doubt.
func exporterRows() string {
	rows := fmt.Sprintf("8 * group by (cluster, alertname, urgency) (%s)", joinLabels(exporterAlerts, "urgency", ", ", "severity", "alertstate"))
	rows = setLabel(rows, "evidence", "The exporter has a problem of its own, so this list may be incomplete.")
	rows = replaceLabel(rows, "evidence", "The exporter of $1 has a problem of its own, so this list may be incomplete.", "cluster", "(.+)")
	return setLabel(rows, "remedy", "Check the exporter's pods, its log and its target in Prometheus.")
}

var urgencies = []pattern{
	{"(critical), firing", look{"$1", red}}, {"(critical, pending)", look{"$1", paleRed}}, {"(info|none), firing", look{"$1", blue}},
	{"(.*), firing", look{"$1", orange}}, {"(.+)", look{"$1", slate}},
}

func (f findingsTable) Build() (dashboard.Panel, error) {
	panel := newTable(f.title, f.description+` "Pending" is an alert inside its wait. "No alert" is a finding that is inside its deadline, `+
		"is covered by another alert, or is silenced by an annotation.", maxFindings).NoValue(noData + ": cannot tell whether anything is wrong")
	for i, expression := range f.queries() {
		panel.WithTarget(query(i, expression).Instant().Format("table"))
	}
	layout := newLayout(panel, true)
	layout.show(f.empty.column())
	layout.show(text{label: "urgency", title: "Severity", width: 104, looks: urgencies, absent: look{"no alert", slate}})
	layout.showSubject(workloads, 190)
	layout.show(text{label: "alertname", title: "Alert", width: 250})
	layout.show(text{label: "evidence", title: "Cause and evidence", absent: look{text: "No finding is listed. The problem may have ended or be out of sight, or the rule may be your own."}})
	layout.show(text{label: "remedy", title: "Remedy", absent: look{text: "Read the alert's description."}})
	layout.hide(styleLabel, "rank")
	return panel.
		WithTransformation(merge).
		WithTransformation(dashboard.DataTransformerConfig{Id: "calculateField", Options: map[string]any{
			"alias": "rank", "mode": "reduceRow", "reduce": map[string]string{"reducer": "max"}, "timeSeries": false,
		}}).
		WithTransformation(layout.organize()).
		WithTransformation(sortRows(workloads.title, false)).
		WithTransformation(sortRows("Severity", false)).
		WithTransformation(sortRows("rank", true)).
		Build()
}
