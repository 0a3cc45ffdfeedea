package metrics

import (
	"fmt"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

const referenceIntroduction = `# Metrics

<!-- Written by "make generate" from the descriptors in collector/internal/metrics. -->

A series about a workload carries ~namespace~, ~workload_type~ and ~workload~; the tables list its further labels.
A label that would be empty is absent. [Definitions](definitions.md) gives the exact rules.
`

func TestGeneratedMetricsReference(t *testing.T) {
	page := referenceIntroduction
	table := func(gauges []*gauge) {
		if len(gauges) > 0 {
			page += "\n| Metric | Labels | Meaning |\n|---|---|---|\n"
		}
		for _, gauge := range gauges {
			labels := gauge.allLabels()
			if gauge.perWorkload != nil {
				labels = gauge.labels
			}
			page += fmt.Sprintf("| ~%s~ | %s | %s |\n", gauge.name, strings.ReplaceAll("~"+strings.Join(labels, "~, ~")+"~", "~~", ""), gauge.help)
		}
	}
	for _, group := range gaugeGroups {
		if group == &problemGauges {
			page += "\n## problems\n\nThe alerts select these series, so no collector flag or allowlist turns them off. [Alerts](alerts.md#problems) lists the problems.\n"
			table(group.gauges)
			continue
		}
		var resources []string
		for kind := range (group.needs | group.uses).All() {
			resources = append(resources, kind.Resource())
		}
		page += fmt.Sprintf("\n## %s\n\n~--no-collector.%[1]s~ turns off %s.\nIt watches %s.\n", group.name, group.help, strings.Join(resources, ", "))
		table(group.gauges)
	}
	page += "\n## The gate\n\n~check --manifest~ evaluates the rules on these, and on the ports, drain, problems and findings gauges of the manifests.\n"
	table(gateGauges.gauges)
	page += "\n## The exporter's own health\n\nBeside these are ~workload_exporter_build_info~ and the usual ~go_*~ and ~process_*~ metrics.\n"
	table(healthGauges)
	page += "\n## What is left out without a kind\n\nA kind is unknown when it is forbidden, stale, or absent from a dump whose other objects point to it.\n\n| Kind | Left out |\n|---|---|\n"
	for kind := range cluster.AllKinds.All() {
		page += fmt.Sprintf("| %s | %s |\n", kind, strings.ReplaceAll(LeftOutWithout[kind], "*", `\*`))
	}
	testkit.CheckGenerated(t, "../../../docs/reference/metrics.md", strings.ReplaceAll(page, "~", "`"))
}
