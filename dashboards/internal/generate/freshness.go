package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/stat"
)

// oldestFreshSeconds is Prometheus's look-back. It catches a frozen dump, whose resources stay in sync for ever.
const oldestFreshSeconds = 300

// collectorCount is how many collectors the exporter has.
const collectorCount = 8

var (
	synced      = inClusters.series("workload_exporter_resource_synced")
	lastContact = inClusters.series("workload_exporter_resource_last_contact_timestamp_seconds")

	// staleResources are those that no replica has both in sync and heard from lately.
	staleResources = fmt.Sprintf("group by (cluster, shard, resource) (%[1]s) unless group by (cluster, shard, resource) (%[1]s == 1 and ignoring (shard) time() - %s < %d)",
		synced, lastContact, oldestFreshSeconds)
	failedCollectors = fmt.Sprintf("max by (cluster, shard, collector) (%s) == 0", inClusters.series("workload_exporter_collector_success"))
	missingShards    = fmt.Sprintf("count by (cluster) (group by (cluster, shard) (%[1]s)) < min by (cluster) (%[1]s)", inClusters.series("workload_exporter_shards"))
	exporterAlerts   = inClusters.series("ALERTS", `alertname=~"WorkloadExporter.+"`)
	blindSpots       = fmt.Sprintf("(%s or %s or %s or %s)", staleResources, failedCollectors, missingShards, exporterAlerts)

	unseenKinds   = fmt.Sprintf("max by (cluster, shard, resource) (%s) == 0", inClusters.series("workload_exporter_optional_resource_synced"))
	collectorsOff = fmt.Sprintf("count by (cluster) (group by (cluster, collector) (%s)) < %d", inClusters.series("workload_exporter_collector_success"), collectorCount)
)

// looked is 0 if the scope holds a workload, the exporter sees everything, and each further need is met. Otherwise it
// is empty. Every reassurance is built on it, which is what tells "all is well" from "no data".
func (s scope) looked(needs ...string) string {
	expression := fmt.Sprintf("0 * group(%s) and on () %s", s.gauge(everyWorkload, ""), synced)
	for _, need := range needs {
		expression += " and on () " + need
	}
	return fmt.Sprintf("(%s unless on () %s)", expression, blindSpots)
}

// collects is the need for a collector, which a flag can turn off.
func collects(collector string) string {
	return inEveryCluster(inClusters.series("workload_exporter_collector_success", fmt.Sprintf("collector=%q", collector)))
}

// sees is the need for an optional kind.
func sees(resource string) string {
	seen := inClusters.series("workload_exporter_optional_resource_synced", fmt.Sprintf("resource=%q", resource))
	return inEveryCluster(fmt.Sprintf("min by (cluster) (max by (cluster, shard) (%s)) == 1", seen))
}

func inEveryCluster(expression string) string {
	return none(fmt.Sprintf("%s unless on (cluster) %s", synced, expression))
}

// none is the need for an expression to be empty.
func none(expression string) string { return "absent(" + expression + ")" }

func dataTile() *stat.PanelBuilder {
	return verdict("Data", "Whether the exporter sees the cluster now. While the data is stale or incomplete, problems may be missing from every panel. "+
		"The Overview names what is unseen.",
		outcome{blindSpots, look{"Stale or incomplete", purple}},
		outcome{unseenKinds + " or " + collectorsOff, look{"Fresh, some checks off", slate}},
		outcome{synced, look{"Fresh", slate}})
}

func unseenListing() listing {
	unseen := func(expression, text, from string) string {
		return fmt.Sprintf("group by (cluster, unseen) (%s)", replaceLabel(expression, "unseen", text, from, "(.*)"))
	}
	return listing{
		title: "What the exporter cannot see", description: "Verdicts that need these are left out. The exporter's log gives the reason.",
		subject: subject{"Unseen", "unseen"},
		numbers: []number{{title: "Effect", width: 210, looks: map[string]look{"2": {"Verdicts are missing", purple}, "1": {"Some checks are off", blue}},
			expression: fmt.Sprintf("2 * (%s or %s or %s or %s) or %s or %s", unseen(staleResources, "$1", "resource"), unseen(failedCollectors, "the $1 collector", "collector"),
				unseen(missingShards, "a shard", ""), unseen(exporterAlerts, "$1", "alertname"), unseen(unseenKinds, "$1", "resource"), unseen(collectorsOff, "collectors that are turned off", ""))}},
		empty: neutral("Every watched kind is in sync", fmt.Sprintf("0 * group(%s)", synced)),
	}
}
