package main

import (
	"fmt"

	"github.com/workloadexporter/workload_exporter/rules/table"
)

// incidentRules end their group, so that an incident starts and ends in the same evaluation as the alert that it repeats.
// That is why it has no wait and no keep_firing_for of its own.
func incidentRules(g table.Group) []rule {
	if !g.Repeated() {
		return nil
	}
	own, labels := `group="`+g.Name+`"`, map[string]string{"group": g.Name}
	return []rule{
		{
			comment: "An incident keeps its culprit once the problem has ended, and for five minutes while the workload recovers.",
			Record:  table.HeldCulprits, Labels: labels,
			Expr: spelledOut(fmt.Sprintf(`(
  %[1]s{%[3]s} unless on (W, problem) %[2]s{%[3]s}
  or %[1]s{%[3]s} and on (W, problem, culprit) max_over_time(%[2]s{%[3]s}[5m])
) and on (W, problem) ALERTS{alertname=%[4]q}`, table.Culprits, table.Known, own, table.Incident)),
		},
		{
			comment: "A new culprit takes over at once, except from a zone, whose nodes come back one by one.",
			Record:  table.Culprits, Labels: labels,
			Expr: spelledOut(fmt.Sprintf(`topk by (W, problem) (1, group by (W, problem, culprit_kind, culprit) (
  %[1]s{%[3]s, culprit_kind="zone"}
  or on (W, problem) %[2]s{%[3]s, culprit!=""}
  or on (W, problem) %[1]s{%[3]s}
))`, table.HeldCulprits, table.Known, own)),
		},
		{
			Alert: table.Incident,
			Expr: spelledOut(fmt.Sprintf(`max without (alertname, alertstate) (
  label_replace(ALERTS{alertstate="firing", severity!="info"}, "problem", "$1", "alertname", "Workload(.+)")
)
* on (W, problem) group_left (culprit_kind, culprit) %s{%s}`, table.Culprits, own)),
			// The comment keeps promtool from taking two groups' rules for duplicates.
			Labels: map[string]string{"severity": "{{ $labels.severity }}{{/* of an alert about " + g.Name + " */}}"},
			Annotations: annotations{
				Summary: "Workloads are failing because of {{ $labels.culprit_kind }} {{ $labels.culprit }}.",
				Description: `{{ $f := printf "workload_culprit_info{cluster=%+q,namespace=%+q,workload_type=%+q,workload=%+q,culprit_kind=%+q,culprit=%+q}" ` +
					`$labels.cluster $labels.namespace $labels.workload_type $labels.workload $labels.culprit_kind $labels.culprit -}}
{{ with or (query $f) (query (print "last_over_time(" $f "[15m])")) }}{{ with (first .).Labels }}{{ .evidence }} {{ .remedy }}{{ end }}{{ end }}`,
				Runbook: runbook(table.Incident),
			},
		},
	}
}

// incidentInhibitions mute only the alert that an incident repeats. A node has entries of its own, since it is the culprit
// that most often gives way to another, and the two must not be sources of one entry.
func incidentInhibitions() (entries []inhibition) {
	for alert := range table.Alerts {
		if !alert.HasCulprit {
			continue
		}
		for _, kind := range []string{`culprit_kind="node"`, `culprit_kind!="node"`} {
			entries = append(entries, inhibition{
				fmt.Sprintf("alertname=%q, problem=%q, %s", table.Incident, alert.Problem(), kind), []string{alert.Name}, sharedLabels(alert, alert.Name),
			})
		}
	}
	return entries
}
