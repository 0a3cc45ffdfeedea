package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func workload() board {
	in := inWorkload
	looked := in.looked()
	total := func(metric string) string { return "sum(" + in.gauge(metric, "") + ")" }
	replicas := func(state string) string {
		return anyOfThese(total("workload_replicas_"+state), total("workload_group_replicas_"+state))
	}
	readyByDomain := sumBy("cluster, topology_key, domain", in.gauge("workload_topology_ready_pods", "topology_key, domain"))
	findings := allFindings(in, "Findings", "This workload's alerts and findings, worst first.")

	return board{
		name: "workload", title: "Workload", description: "One workload's findings, conditions, pods, resources and claims.",
		variables: []*dashboard.QueryVariableBuilder{
			namespaceVariable(),
			variable("workload_type", "Type", inClusters.series(everyWorkload, `namespace="$namespace"`)),
			variable("workload", "Workload", inClusters.series(everyWorkload, `namespace="$namespace"`, `workload_type="$workload_type"`)),
		},
		rows: []row{
			rowOf(tileHeight, statusTile(in), stateTile(in),
				podsTile(replicas("available"), replicas("desired")),
				coloured("Restarts", "Whether its containers crash-loop or keep restarting, or its pods keep being evicted.",
					"max("+restarts(in)+")", restartLooks, neutral("No repeated restarts", looked)),
				coloured("Schedule", "The state of a Job or CronJob.", "max("+runs(in)+")", runLooks, neutral("None", looked)),
				dataTile()),
			rowOf(9, findings),
			rowOf(6,
				listing{
					title: "Ready pods by zone", description: "Its ready pods in each zone or other configured failure domain that it could use.", subject: subject{"Domain", "domain"},
					numbers: []number{{title: "Ready pods", bar: blue, expression: readyByDomain}},
					empty:   neutral("No failure domain applies", in.looked(off("topology"))),
				},
				quantitiesListing(in, cpu), quantitiesListing(in, memory)),
			rowOf(8, conditionsTimeline(in),
				timeline("Findings over time", "A bar for each cause while it held.", map[string]look{"1": {"Found", orange}, "0": {"None", slate}},
					line{firstOf(fmt.Sprintf("group by (cause) (%s)", in.series("workload_finding_info")), setLabel(in.looked(off("findings")), "cause", "No finding")), "{{cause}}"})),
			rowOf(8,
				graph("Replicas", "Outdated pods are not of the latest template.", units.Short,
					line{replicas("desired"), "desired"}, line{replicas("available"), "available"}, line{total("workload_replicas_outdated"), "outdated"}).Decimals(0),
				stack("Unavailable pods by cause", "Why its pods are not available.", counts("cause", in.gauge("workload_unavailable_pods", "cause"), looked)),
				stack("Ready pods by domain", "How its pods moved between failure domains. A pod counts once for each topology key.", line{sumBy("topology_key, domain", readyByDomain), "{{domain}}"})),
			rowOf(8, resourceGraph(in, cpu), resourceGraph(in, memory)),
			rowOf(6, reasonListing(in), listing{
				title: "Claims", description: "The claims of a StatefulSet, or of a custom kind that owns its pods.", subject: subject{"Template", "template"},
				texts:   []text{{label: "state", title: "State", width: 140}},
				numbers: []number{{title: "Claims", width: 90, expression: sumBy("cluster, template, state", in.gauge("workload_volume_claims", "template, state"))}},
				empty:   neutral("No claim templates", in.looked(off("volumes"))),
			}),
		},
	}
}

func statusTile(in scope) *stat.PanelBuilder {
	return verdict("Status", "The worst of its alerts and findings. All is well only if it exists, the data is fresh, every collector runs, and it has neither.",
		outcome{in.series("ALERTS", isFiring, isCritical), look{"Critical", red}},
		outcome{in.series("ALERTS", isFiring, isWarning), look{"Warning", orange}},
		outcome{in.series("ALERTS", `severity!~"info|none"`), look{"Alert pending", yellow}},
		outcome{anyOfThese(in.series("ALERTS"), in.series("workload_problem", notJustStarting)), look{"Has a finding", yellow}},
		outcome{anyOfThese("absent("+blindness+" == 0)", doubts), look{"Cannot tell", purple}},
		outcome{collectorsMissing, look{"Some checks are off", slate}},
		outcome{in.series(everyWorkload), look{allIsWell, green}},
		outcome{`workload_group_replicas_desired{namespace="$namespace", workload="$workload"}`, look{"See its members", slate}},
		outcome{"vector(1)", look{"No such workload", grey}})
}

func podsTile(available, desired string) *stat.PanelBuilder {
	return figure("Pods", "Available pods are ready and neither terminating nor crash-looping.", available, units.Short, from(0, slate)).
		Targets([]cog.Builder[variants.Dataquery]{query(0, available).Instant().LegendFormat("available"), query(1, desired).Instant().LegendFormat("desired")}).
		TextMode(common.BigValueTextModeValueAndName).Orientation(common.VizOrientationVertical).JustifyMode(common.BigValueJustifyModeCenter).
		Text(common.NewVizTextDisplayOptionsBuilder().TitleSize(12).ValueSize(tileTextSize))
}

// states are the conditions that say what a workload is doing, worst first.
var states = []look{{"Failed", red}, {"Waiting", orange}, {"Suspended", yellow}, {"Progressing", blue}, {"Running", blue}, {"Complete", slate}}

func stateTile(in scope) *stat.PanelBuilder {
	var outcomes []outcome
	for _, state := range states {
		outcomes = append(outcomes, outcome{in.is(state.text), state})
	}
	return verdict("State", "The worst of its conditions. Runs that no Job owns, and groups that serve, have none.", append(outcomes, outcome{in.looked(), look{"No condition", slate}})...)
}

func conditionsTimeline(in scope) *statetimeline.PanelBuilder {
	panel := timeline("Conditions", "A bar while the condition holds. A gap in all rows means no data.", map[string]look{"0": blank},
		line{fmt.Sprintf("max by (cluster, condition) (%s)", in.series("workload_condition")), "{{condition}} {{cluster}}"})
	for _, condition := range append([]look{{"Available", green}, {"Operational", green}, {"VolumesBound", green}}, states...) {
		panel.OverrideByRegexp("^"+condition.text+" .*", []property{{Id: "mappings", Value: []dashboard.ValueMapping{valueMap(map[string]look{"0": blank, "1": condition})}}})
	}
	return panel
}

func reasonListing(in scope) listing {
	return listing{
		title: "Reason", description: "Why it is Failed, Suspended or Waiting, and for how long the clock of its deadline has run. The fault may be younger.", subject: subject{"Condition", "condition"}, subjectWidth: 170,
		texts: []text{{label: "reason", title: "Reason"}},
		numbers: []number{
			{expression: fmt.Sprintf("group by (cluster, condition, reason) (%s)", in.series("workload_condition_reason"))},
			{title: "Clock has run", width: 130, unit: units.Seconds, on: "cluster, condition",
				expression: fmt.Sprintf("time() - max by (cluster, condition) (%s)", in.series("workload_condition_since_timestamp_seconds"))},
		},
		empty: neutral("Not Failed, Suspended or Waiting", in.looked(in.is("Failed"))),
	}
}
