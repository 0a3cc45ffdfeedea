package report

import (
	"cmp"
	"slices"

	"github.com/workloadexporter/workload_exporter/rules"
	"github.com/workloadexporter/workload_exporter/rules/table"
)

func isIncident(alert rules.Alert) bool { return alert.Labels["alertname"] == table.Incident }

// incident is a culprit with the alerts that repeat its victims' own, worst first.
type incident struct {
	culprit string
	repeats []rules.Alert
	victims int
}

// sharedIncidents returns the culprits that have two or more victims, the worst and then the largest first.
func (r *Report) sharedIncidents() (incidents []incident) {
	places := map[string]int{}
	for _, alert := range r.alerts {
		if !isIncident(alert) {
			continue
		}
		culprit := alert.Labels["culprit_kind"] + " " + alert.Labels["culprit"]
		if _, known := places[culprit]; !known {
			places[culprit], incidents = len(incidents), append(incidents, incident{culprit: culprit})
		}
		entry := &incidents[places[culprit]]
		if entry.victims == 0 || subjectOf(entry.repeats[len(entry.repeats)-1].Labels) != subjectOf(alert.Labels) {
			entry.victims++
		}
		entry.repeats = append(entry.repeats, alert)
	}
	incidents = slices.DeleteFunc(incidents, func(entry incident) bool { return entry.victims < 2 })
	slices.SortStableFunc(incidents, func(a, b incident) int {
		return cmp.Or(cmp.Compare(severityOf(b.repeats[0]), severityOf(a.repeats[0])), b.victims-a.victims)
	})
	return incidents
}
