package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/stat"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/rules/table"
)

const predictionSkipped = "workload_prediction_skipped"

var (
	// blindness is 0 if the rules say of every chosen cluster that its exporter sees it. A cluster without the rules gives its shards, which is more.
	blindness = fmt.Sprintf("max(%s or on (cluster) %s)", inClusters.series(table.Blind), shards)
	shards    = inClusters.series("workload_exporter_shards")

	succeeded        = inClusters.series("workload_exporter_collector_success")
	failedCollectors = fmt.Sprintf("max by (cluster, shard, collector) (%s) == 0", succeeded)
	// The collector of problems comes on top of those that a flag can turn off.
	collectorsMissing = fmt.Sprintf("count by (cluster) (group by (cluster, collector) (%s == 1)) <= %d", succeeded, len(collector.Groups()))

	exporterAlerts = inClusters.series("ALERTS", `alertname=~"WorkloadExporter.+"`)
	dataAge        = fmt.Sprintf("time() - max by (cluster, shard, resource) (%s)", inClusters.series("workload_exporter_resource_last_contact_timestamp_seconds"))
	// A dump's resources stay in sync for ever. The limit is Prometheus's look-back.
	oldData = dataAge + " > 300"
	// doubts are the reasons why an exporter that sees the cluster now may still be wrong about it.
	doubts      = exporterAlerts + " or " + oldData
	unseenKinds = inClusters.series(table.Synced, `optional="true"`) + " == 0"
)

// looked is 0 if the scope holds a workload, the exporter sees the cluster, and there is none of the gaps. Otherwise it
// is empty. Every reassurance is built on it, which is what tells "all is well" from "no data".
func (s scope) looked(gaps ...string) string {
	return fmt.Sprintf("(%s == 0 and on () %s unless on () (%s))", blindness, s.chosen(everyWorkload), strings.Join(append(gaps, failedCollectors), " or "))
}

// off is the gap that a flag leaves when it turns a collector off.
func off(collector string) string {
	return lacking(inClusters.series("workload_exporter_collector_success", fmt.Sprintf("collector=%q", collector)))
}

// unseen is the gap that an optional kind leaves in any shard.
func unseen(resource string) string {
	return lacking(fmt.Sprintf("min by (cluster) (%s) == 1", inClusters.series(table.Synced, fmt.Sprintf("resource=%q", resource))))
}

// lacking has a series for each cluster for which the expression has none.
func lacking(expression string) string { return shards + " unless on (cluster) " + expression }

func dataTile() *stat.PanelBuilder {
	return verdict("Data", "Whether the exporter sees the cluster now. While the data is stale or incomplete, problems may be missing from every panel. "+
		"The Overview names what is unseen.",
		outcome{lacking(inClusters.series(table.Blind)), look{"Rules not loaded", purple}},
		outcome{anyOfThese(blindness+" > 0", failedCollectors, doubts), look{"Stale or incomplete", purple}},
		outcome{anyOfThese(unseenKinds, collectorsMissing, inClusters.series(predictionSkipped)), look{"Fresh, some checks off", slate}},
		outcome{blindness, look{"Fresh", slate}})
}

func unseenListing() listing {
	named := func(expression, text string) string { return setLabel(expression, "resource", text) }
	missing := anyOfThese(inClusters.series(table.Synced, `optional=""`)+" == 0", oldData,
		replaceLabel(failedCollectors, "resource", "the $1 collector", "collector", "(.*)"), named(inClusters.series(table.Down)+" == 1", "a shard"),
		replaceLabel(exporterAlerts, "resource", "$1", "alertname", "(.*)"), named(lacking(inClusters.series(table.Blind)), "the rules"))
	skipped := anyOfThese(unseenKinds, named(collectorsMissing, "a collector"), named(inClusters.series(predictionSkipped), "some predictions"))
	return listing{
		title: "What the exporter cannot see", description: "Verdicts that need these are left out. The exporter's log gives the reason.",
		subject: subject{"Unseen", "resource"},
		numbers: []number{{title: "Effect", width: 210, looks: map[string]look{"2": {"Verdicts are missing", purple}, "1": {"Some checks are off", blue}},
			expression: fmt.Sprintf("2 * group by (cluster, resource) (%s) or group by (cluster, resource) (%s)", missing, skipped)}},
		empty: neutral("Every watched kind is in sync", "("+blindness+" == 0)"),
	}
}
