package table

import "time"

// ExporterAlert is about the scrape itself, and has the label cluster only.
type ExporterAlert struct {
	Name                 string
	Severity             Severity
	Wait, KeepFiringFor  time.Duration
	HeldBackBy           []string
	FiresWhen            string
	Expr                 string
	Summary, Description string
}

const inCluster = "{{ with $labels.cluster }} in cluster {{ . }}{{ end }}."

// lostOften holds when a record has risen twice within half an hour, the exporter was blind for 4½ minutes of it, and it may be so again.
func lostOften(record string) string {
	return `changes(` + record + `[30m]) >= 3
and avg_over_time(` + Blind + `[30m]) > 0.15
and max_over_time(` + Blind + `[10m]) == 1`
}

func resourcesIn(selector string) string {
	return `{{ range $i, $lost := printf "group by (resource) (` + selector + ` == 0)" $labels.cluster | query | sortByLabel "resource" }}` +
		`{{ if $i }},{{ end }} {{ .Labels.resource }}{{ end }}`
}

// ExporterAlerts are in the order of their evaluation.
var ExporterAlerts = []ExporterAlert{
	{
		Name: "WorkloadExporterDown", Severity: Critical, Wait: 5 * time.Minute, KeepFiringFor: 2 * time.Minute,
		FiresWhen: "The exporter or one of its shards is gone, or goes again and again",
		Expr:      Down + " == 1\nor\n" + lostOften(Down) + "\nor\nabsent_over_time(workload_exporter_resource_synced[1d])",
		Summary:   "workload_exporter does not answer" + inCluster,
		Description: `{{ if gt $value 1.0 }}It has gone away again and again, so workload alerts come late.` +
			`{{ else }}{{ with printf "min(workload_exporter_shards{cluster=%q})" $labels.cluster | query }}` +
			`Not all of its {{ . | first | value }} shards answer, so some namespaces get no new workload alerts.` +
			`{{ else }}No exporter is being scraped, so no new workload alert can fire.{{ end }}{{ end }}` +
			` Check the exporter's pods, then its target in Prometheus.`,
	},
	{
		Name: "WorkloadExporterStale", Severity: Critical, Wait: 5 * time.Minute, KeepFiringFor: 5 * time.Minute,
		HeldBackBy: []string{"WorkloadExporterDown"},
		FiresWhen:  "A required resource is out of sync, or is so again and again",
		Expr:       "group by (cluster) (" + Synced + "{optional=\"\"} == 0)\nor\n" + lostOften(Blind),
		Summary:    "workload_exporter has lost sight of part of the cluster{{ with $labels.cluster }} {{ . }}{{ end }}.",
		Description: "Within ten minutes, there were times when no replica had these in sync:" +
			resourcesIn("min_over_time("+Synced+"{cluster=%q,optional=''}[10m])") +
			". No new alert that needs them can fire meanwhile. The exporter's log names the missing permission or the API server's error.",
	},
	{
		// It waits longer than the two above together, which then tell of a lost exporter or API server.
		Name: "WorkloadExporterOptionalStale", Severity: Warning, Wait: 10 * time.Minute, KeepFiringFor: 5 * time.Minute,
		HeldBackBy: []string{"WorkloadExporterDown", "WorkloadExporterStale"},
		FiresWhen:  "An optional resource was in sync within the last day, and is no longer",
		Expr:       "group by (cluster) (" + Expected + "{optional=\"true\"} unless " + Synced + " == 1)",
		Summary:    "workload_exporter has lost sight of an optional resource" + inCluster,
		Description: "No replica has these in sync any longer:" +
			resourcesIn("("+Synced+"{cluster=%q,optional='true'} and "+Expected+")") +
			". The alerts that rest on them are held as they were. The exporter's log names the missing permission or the API server's error.",
	},
	{
		Name: "WorkloadExporterLabelsRenamed", Severity: Warning, Wait: 5 * time.Minute, KeepFiringFor: 5 * time.Minute,
		FiresWhen: "Prometheus overwrites the `namespace` label",
		Expr: `group by (cluster) (workload_condition{exported_namespace!=""})
or group by (cluster) (workload_resource_requested{exported_namespace!=""})
or group by (cluster) (workload_problem{exported_namespace!=""})`,
		Summary: "Prometheus renames workload_exporter's namespace label" + inCluster,
		Description: "Workload series carry the exporter's own namespace, so alerts name the wrong one and mix up workloads of the same name. " +
			"Set honor_labels: true on the scrape job (honorLabels in a ServiceMonitor).",
	},
}
