package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules"
	"github.com/workloadexporter/workload_exporter/rules/table"
)

func subjectOfFinding(finding collector.Finding) string { return subjectOfWorkload(finding.WorkloadID) }

func subjectOfWorkload(id collector.WorkloadID) string {
	return subjectOf(map[string]string{"namespace": id.Namespace, "workload_type": id.Type, "workload": id.Name})
}

func workloadOf(labels map[string]string) collector.WorkloadID {
	return collector.WorkloadID{Namespace: labels["namespace"], Type: labels["workload_type"], Name: labels["workload"]}
}

// failing is a finding about pods or ports that no alert tells.
type failing struct {
	collector.Finding
	WhyNoAlert string `json:"why_no_alert"`
}

// shows reports whether an alert's description is made from a finding. An alert of the user's own is made from none.
func shows(alert *rules.Alert, finding collector.Finding) bool {
	shipped := table.Named(alert.Labels["alertname"])
	return shipped != nil && shipped.Shows(finding.Problem) && (finding.TopologyKey == "" || finding.TopologyKey == alert.Labels["topology_key"])
}

// joinFindings adds each finding's detail to the alerts that show it, and keeps the failing ones.
func (r *Report) joinFindings(findings []collector.Finding) {
	bySubject := map[string][]*rules.Alert{}
	for i, alert := range r.alerts {
		subject := subjectOf(alert.Labels)
		bySubject[subject] = append(bySubject[subject], &r.alerts[i])
	}
	for _, finding := range findings {
		told := false
		for _, alert := range bySubject[subjectOfFinding(finding)] {
			shown := shows(alert, finding)
			if shown && finding.Detail != "" {
				alert.Annotations = maps.Clone(alert.Annotations)
				alert.Annotations["detail"] = finding.Detail
			}
			// An alert of severity info may be about something else, such as a budget.
			told = told || shown || severityOf(*alert) > info
		}
		r.anyFailing = r.anyFailing || finding.Problem == "PodsFailing"
		if !told && (finding.Topic == "pods" || finding.Topic == "ports") {
			r.failing = append(r.failing, failing{finding, finding.WhyNoAlert})
		}
	}
	slices.SortStableFunc(r.failing, func(a, b failing) int {
		return cmp.Or(strings.Compare(subjectOfFinding(a.Finding), subjectOfFinding(b.Finding)), strings.Compare(a.Cause, b.Cause))
	})
	// The findings about a workload's pods and its ports can have one cause.
	r.failing = slices.CompactFunc(r.failing, func(a, b failing) bool { return a.WorkloadID == b.WorkloadID && a.Cause == b.Cause })
}
