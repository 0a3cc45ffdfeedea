package main

import (
	"fmt"
	"slices"

	"github.com/workloadexporter/workload_exporter/rules/table"
)

// sight comes before the exporter's alerts. Synced is first, so a scrape that fails between two records leaves Expected whole.
var sight = []rule{
	{
		comment: "1 for a resource that some replica of a shard has in sync.",
		Record:  table.Synced, Expr: "max by (cluster, shard, resource) (workload_exporter_resource_synced)",
	},
	{
		Record: table.Synced, Expr: "max by (cluster, shard, resource) (workload_exporter_optional_resource_synced)",
		Labels: map[string]string{"optional": "true"},
	},
	{
		comment: "1 while a shard does not answer, in a cluster that had an exporter within the last day. Otherwise 0.", Record: table.Down,
		Expr: `count by (cluster) (group by (cluster, shard) (workload_exporter_shards)) < bool min by (cluster) (workload_exporter_shards)
or 0 * group by (cluster) (workload_exporter_resource_synced)
or group by (cluster) (max_over_time(workload_exporter_resource_synced[1d]))`,
	},
	{
		comment: "1 while a shard does not answer or lacks a required resource. Otherwise 0.", Record: table.Blind,
		Expr: table.Down + " == 1\nor 1 - min by (cluster) (" + table.Synced + `{optional=""})`,
	},
	{
		comment: "What was in sync within the last day. If every shard answers and none names it, it is no longer asked for.", Record: table.Expected,
		Expr: fmt.Sprintf(`max_over_time(%[1]s[1d]) == 1 and %[1]s
or max_over_time(%[1]s[1d]) == 1 and on (cluster) %[2]s == 1`, table.Synced, table.Down),
	},
}

var heldAlerts = rule{
	comment: "The firing alerts of the workloads that have a problem which is only remembered.", Record: "workload:unseen_alerts:group",
	Expr: spelledOut(`group by (W, topology_key, team, severity, alertname) (
  ALERTS{alertstate="firing", alertname=~"Workload.+", culprit="", workload_type!=""}
  and on (W) (` + table.Known + " unless " + table.Seen + ")\n)"),
}

func exporterGroup() group {
	rules := slices.Clone(sight)
	for _, alert := range table.ExporterAlerts {
		expression := alert.Expr
		if len(alert.HeldBackBy) > 0 {
			expression = "(\n" + expression + "\n)\nunless on (cluster) " + firing(alert.HeldBackBy)
		}
		rules = append(rules, rule{
			Alert: alert.Name, Expr: expression, For: duration(alert.Wait), KeepFiringFor: duration(alert.KeepFiringFor),
			Labels:      map[string]string{"severity": string(alert.Severity)},
			Annotations: annotations{alert.Summary, alert.Description, runbook(alert.Name)},
		})
	}
	return group{groupPrefix + "exporter", append(rules, heldAlerts)}
}
