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
	unused := fmt.Sprintf("max by (cluster, namespace, persistentvolumeclaim) (%s)", in.series("workload_volume_unused_bytes"))
	usersSeen := in.looked(off("volumes"), off("conditions"))
	const whatIsUnused = "Bound claims that no pod mounts and no workload's template names."
	return board{
		name: "volumes", title: "Volumes", description: "The real state of volume claims, and the storage that is wasted.", variables: anyNamespace(),
		rows: []row{
			rowOf(tileHeight,
				faults("Unusable claims", "Claims that are Missing, Lost, Stranded or Terminating.", inStates(unusable), red, looked),
				faults("Pending claims", "Claims that should have a volume by now. Those that wait for their first pod do not count.", inStates(pending), orange, looked),
				faults("Orphaned storage", "Capacity of claims whose ordinal is outside their StatefulSet's range.", "sum("+orphaned+" > 0)", yellow, looked).Unit(units.BytesIEC),
				faults("Unused claims", whatIsUnused, count(unused), yellow, usersSeen),
				faults("Unused storage", whatIsUnused, "sum("+unused+")", yellow, usersSeen).Unit(units.BytesIEC),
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
				title: "Claims that nothing uses", description: whatIsUnused + " Check that the data is not wanted before you delete one.", subject: subject{"Namespace", "namespace"},
				texts:   []text{{label: "persistentvolumeclaim", title: "Claim"}},
				numbers: []number{{title: "Storage", width: 240, bar: yellow, unit: units.BytesIEC, expression: unused}},
				empty:   allClear("Every bound claim has a user", usersSeen),
			}),
			rowOf(7, listing{
				title: "Orphaned claims", description: "Storage left behind by scaling down.", subject: workloads, texts: []text{{label: "template", title: "Template"}},
				numbers: []number{
					{title: "Storage", width: 240, bar: yellow, unit: units.BytesIEC, expression: "(" + orphaned + " > 0)"},
					{title: "Claims", width: 90, expression: in.gauge("workload_volume_claims", "template", `state="Orphaned"`)},
				},
				empty: allClear("No orphaned storage", looked),
			}),
			rowOf(7, stack("Claims by state", "The claims of StatefulSets, and of custom kinds that own their pods.", counts("state", in.gauge("workload_volume_claims", "template, state"), looked))),
		},
	}
}
