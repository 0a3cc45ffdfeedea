package generate

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func workload() board {
	in := inWorkload
	total := func(metric string) string { return "sum(" + in.gauge(metric, "") + ")" }
	// Each condition gets its own number while it holds, and so its own colour.
	states := []look{{"Complete", green}, {"Available", green}, {"Operational", green}, {"VolumesBound", green}, {"Running", blue}, {"Progressing", blue}, {"Suspended", yellow}, {"Waiting", orange}, {"Failed", red}}
	looks, codes := map[string]look{"0": {" ", "transparent"}}, ""
	for i, state := range states {
		looks[fmt.Sprint(i+1)] = state
		codes += fmt.Sprintf(" or %d * max by (cluster, condition) (%s)", i+1, in.series("workload_condition", fmt.Sprintf("condition=%q", state.text)))
	}
	codes = codes[len(" or "):]
	mappings := []dashboard.ValueMapping{valueMap(looks)}

	return board{
		name: "workload", title: "Workload", description: "One workload's conditions, pods, resources and claims.",
		variables: []*dashboard.QueryVariableBuilder{
			namespaceVariable(),
			variable("workload_type", "Type", inClusters.series("workload_replicas_available", `namespace="$namespace"`)),
			variable("workload", "Workload", inClusters.series("workload_replicas_available", `namespace="$namespace"`, `workload_type="$workload_type"`)),
		},
		rows: []row{
			rowOf(5,
				figure("State", "The worst of its conditions. Custom kinds have none.",
					fmt.Sprintf("max((%s) unless on (condition) %s) > 0", codes, in.series("workload_condition", `condition=~"Available|Operational|VolumesBound"`)), units.NoUnit).Mappings(mappings),
				listing{
					title: "Reason", description: "Why it is Failed, Suspended or Waiting, and since when.", labels: "condition, reason", wellIfEmpty: true,
					columns: []column{
						{expression: fmt.Sprintf("group by (condition, reason) (%s)", in.series("workload_condition_reason"))},
						{title: "For", unit: units.Seconds, on: "condition", expression: fmt.Sprintf("time() - max by (condition) (%s)", in.series("workload_condition_since_timestamp_seconds"))},
					},
				},
				figure("Available pods", "Pods that are ready and neither terminating nor crash-looping.", total("workload_replicas_available"), units.Short, from(0, blue))),
			rowOf(8, statetimeline.NewPanelBuilder().Title("Conditions").Description("A bar while the condition holds. A gap in all rows means no data.").
				Unit(units.NoUnit).NoValue(noData).Mappings(mappings).Thresholds(greyBelowZero()).
				ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdFixed).FixedColor(grey)).
				MergeValues(true).ShowValue(common.VisibilityModeNever).Legend(common.NewVizLegendOptionsBuilder().ShowLegend(false)).
				WithTarget(query(0, codes).Range().LegendFormat("{{condition}} {{cluster}}"))),
			rowOf(8,
				graph("Replicas", "Outdated pods are not of the latest template.", units.Short,
					line{total("workload_replicas_desired"), "desired"}, line{total("workload_replicas_available"), "available"}, line{total("workload_replicas_outdated"), "outdated"}),
				graph("Unavailable pods by cause", "Why its pods are not available.", units.Short, counts("cause", in.gauge("workload_unavailable_pods", "cause"))),
				graph("Ready pods by domain", "Its ready pods in each zone or other configured failure domain that it could use.", units.Short,
					line{sumBy("topology_key, domain", in.gauge("workload_topology_ready_pods", "topology_key, domain")), "{{domain}}"})),
			rowOf(8, resourceGraph(in, cpu), resourceGraph(in, memory), listing{
				title: "Claims", description: "A StatefulSet's volume claims. Other kinds have none.", labels: "template, state",
				columns: []column{{title: "Claims", expression: sumBy("template, state", in.gauge("workload_volume_claims", "template, state"))}},
			}),
		},
	}
}
