package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func volumes() board {
	in := inNamespaces
	looked := in.looked(off("volumes"))
	inStates := func(matcher string) string {
		return fmt.Sprintf("sum(%s)", in.gauge("workload_volume_claims", "template, state", matcher))
	}
	claims := func(matcher string) string {
		return in.gauge("workload_volume_claim_state", "persistentvolumeclaim, state", matcher)
	}
	unusable, pending := oneOf("state", "Missing", "Lost", "Stranded", "Terminating"), `state="Pending"`
	orphaned := in.gauge("workload_volume_orphaned_bytes", "template")
	return board{
		name: "volumes", title: "Volumes", description: "The real state of StatefulSets' volume claims.", variables: anyNamespace(),
		rows: []row{
			rowOf(tileHeight,
				faults("Missing or lost claims", "Claims that are Missing, Lost, Stranded or Terminating.", inStates(unusable), red, looked),
				faults("Pending claims", "Claims that should have a volume by now. Those that wait for their first pod do not count.", inStates(pending), orange, looked),
				faults("Orphaned storage", "Capacity of claims whose ordinal is outside their StatefulSet's range.", "sum("+orphaned+" > 0)", yellow, looked).Unit(units.BytesIEC),
				dataTile()),
			rowOf(10, findingsTable{in, "Claims in trouble", "Claims that are unusable, do not grow or were left behind.",
				[]string{"WorkloadVolumeClaimUnusable", "WorkloadVolumeResizeStuck", "WorkloadVolumeClaimOrphaned"}, allClear("No claim is unusable, stuck or orphaned", looked)}),
			rowOf(7, listing{
				title: "Claims that are not bound", description: "Wanted claims in any state but Bound, worst first.", subject: workloads,
				texts: []text{{label: "persistentvolumeclaim", title: "Claim"}, {label: "state", title: "State", width: 190}},
				numbers: []number{{
					title: "Effect", width: 140,
					expression: fmt.Sprintf("3 * %s or 2 * %s or %s", claims(unusable), claims(pending), claims(`state!="Orphaned"`)),
					looks:      map[string]look{"3": {"Unusable", red}, "2": {"Blocks its pod", orange}, "1": {"Under way", blue}},
				}},
				empty: allClear("Every wanted claim is bound", looked),
			}),
			rowOf(7, listing{
				title: "Orphaned claims", description: "Storage left behind by scaling down.", subject: workloads, texts: []text{{label: "template", title: "Template"}},
				numbers: []number{
					{title: "Storage", width: 240, bar: yellow, unit: units.BytesIEC, expression: "(" + orphaned + " > 0)"},
					{title: "Claims", width: 90, expression: in.gauge("workload_volume_claims", "template", `state="Orphaned"`)},
				},
				empty: allClear("No orphaned storage", looked),
			}),
			rowOf(7, stack("Claims by state", "All StatefulSets' claims.", counts("state", in.gauge("workload_volume_claims", "template, state"), looked))),
		},
	}
}
