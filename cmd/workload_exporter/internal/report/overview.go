package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules"
	"github.com/workloadexporter/workload_exporter/rules/table"
)

// Overview is a report in words, for a terminal or a web page to show.
type Overview struct {
	// Incidents are the culprits with two or more victims.
	Incidents []Incident
	// Subjects have the other alerts, worst first.
	Subjects []Subject
	// Failing have findings that no alert tells.
	Failing []Subject
	// Verdict counts the findings, and Scope says what was checked. Gaps is the part of Scope about what could not be.
	Verdict, Scope, Gaps string
}

// Incident is a culprit with its victims' alerts, worst first.
type Incident struct {
	Heading, Description string
	Victims              []Entry
}

// Subject is a workload, or whatever else an alert is about, with its entries.
type Subject struct{ Entries []Entry }

// Entry is one alert. For a finding without one it has no Severity, and its Name is the cause.
type Entry struct {
	Workload collector.WorkloadID
	Subject  string
	Severity string
	// Labels are those that the rest does not tell.
	Name, Labels              string
	Wait, Description, Detail string
	rank                      severity
}

// IsRisk reports whether all that is said about it is a warning before the fault. A fault whose severity is capped is none.
func (s Subject) IsRisk() bool {
	return !slices.ContainsFunc(s.Entries, func(entry Entry) bool {
		shipped := table.Named(entry.Name)
		return entry.rank > info || shipped == nil || !slices.ContainsFunc(shipped.Cases, func(c table.Case) bool { return c.Severity == table.Info })
	})
}

// Narrowed keeps what is said about some workloads.
func (r *Report) Narrowed(wanted func(collector.WorkloadID) bool, coverage collector.Coverage) *Report {
	narrowed := &Report{coverage: coverage, at: r.at}
	for _, alert := range r.alerts {
		if wanted(workloadOf(alert.Labels)) {
			narrowed.alerts = append(narrowed.alerts, alert)
		}
	}
	narrowed.failing = slices.DeleteFunc(slices.Clone(r.failing), func(entry failing) bool { return !wanted(entry.WorkloadID) })
	return narrowed
}

// Overview tells each alert once: among a culprit's victims, or under its subject.
func (r *Report) Overview() Overview {
	overview := Overview{Verdict: r.verdict(Style{}), Scope: r.scope(), Gaps: r.unchecked()}
	type alertID struct{ subject, name string }
	told := map[alertID]bool{}
	for _, shared := range r.sharedIncidents() {
		incident := Incident{Heading: shared.culprit + " affects " + counted(shared.victims, "workload"), Description: descriptionOf(shared.repeats[0])}
		for _, alert := range shared.repeats {
			victim := r.entryOf(alert, "problem", "culprit_kind", "culprit")
			victim.Name = "Workload" + alert.Labels["problem"]
			told[alertID{victim.Subject, victim.Name}], incident.Victims = true, append(incident.Victims, victim)
		}
		overview.Incidents = append(overview.Incidents, incident)
	}
	for _, alert := range r.alerts {
		if !isIncident(alert) && !told[alertID{subjectOf(alert.Labels), alert.Labels["alertname"]}] {
			overview.Subjects = withEntry(overview.Subjects, r.entryOf(alert))
		}
	}
	slices.SortStableFunc(overview.Subjects, func(a, b Subject) int { return cmp.Compare(b.Entries[0].rank, a.Entries[0].rank) })
	for _, found := range r.failing {
		overview.Failing = withEntry(overview.Failing, Entry{
			Workload: found.WorkloadID, Subject: subjectOfFinding(found.Finding), Name: found.Cause,
			Description: strings.TrimSpace(found.Evidence + " " + found.Detail), Detail: "No alert: " + found.WhyNoAlert,
		})
	}
	return overview
}

func withEntry(subjects []Subject, entry Entry) []Subject {
	if len(subjects) == 0 || subjects[len(subjects)-1].Entries[0].Subject != entry.Subject {
		subjects = append(subjects, Subject{})
	}
	last := &subjects[len(subjects)-1]
	last.Entries = append(last.Entries, entry)
	return subjects
}

func (r *Report) entryOf(alert rules.Alert, toldLabels ...string) Entry {
	entry := Entry{
		Workload: workloadOf(alert.Labels), Subject: subjectOf(alert.Labels), Severity: cmp.Or(alert.Labels["severity"], "warning"), rank: severityOf(alert),
		Name: alert.Labels["alertname"], Labels: labelText(alert.Labels, append(toldLabels, "alertname", "severity", "namespace", "workload_type", "workload")...),
		Description: descriptionOf(alert), Detail: alert.Annotations["detail"],
	}
	switch {
	case r.coverage.Release != nil:
	case alert.For > 0:
		entry.Wait = "Prometheus would wait " + model.Duration(alert.For).String()
	default:
		entry.Wait = "Prometheus would fire at once"
	}
	return entry
}

func descriptionOf(alert rules.Alert) string {
	return cmp.Or(alert.Annotations["description"], alert.Annotations["message"], alert.Annotations["summary"])
}
