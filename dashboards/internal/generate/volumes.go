package generate

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func volumes() board {
	in := inNamespaces
	inStates := func(states string) string {
		return fmt.Sprintf("sum(%s)", in.gauge("workload_volume_claims", "template, state", fmt.Sprintf("state=~%q", states)))
	}
	claims := func(matcher string) string {
		return in.gauge("workload_volume_claim_state", "persistentvolumeclaim, state", matcher)
	}
	const unusable = "Missing|Lost|Stranded|Terminating"
	orphaned := in.gauge("workload_volume_orphaned_bytes", "template")
	return board{
		name: "volumes", title: "Volumes", description: "The real state of StatefulSets' volume claims.", variables: anyNamespace(),
		rows: []row{
			rowOf(4,
				faults("Unusable claims", "Claims that are Missing, Lost, Stranded or Terminating.", inStates(unusable), red),
				faults("Pending claims", "Claims that should have a volume by now. Those that wait for their first pod do not count.", inStates("Pending"), orange),
				faults("Orphaned storage", "Capacity of claims whose ordinal is outside their StatefulSet's range.", "sum("+orphaned+")", yellow).Unit(units.BytesIEC)),
			rowOf(9, listing{
				title: "Claims that are not bound", description: "Wanted claims in any state but Bound, worst first.", labels: withWorkload("persistentvolumeclaim, state"), wellIfEmpty: true,
				columns: []column{{
					title:      "Effect",
					expression: fmt.Sprintf("3 * %s or 2 * %s or %s", claims(fmt.Sprintf("state=~%q", unusable)), claims(`state="Pending"`), claims(`state!="Orphaned"`)),
					looks:      map[string]look{"3": {"Unusable", red}, "2": {"Blocks its pod", orange}, "1": {"Under way", blue}, "0": {"OK", green}},
				}},
			}),
			rowOf(9,
				listing{
					title: "Orphaned claims", description: "Storage left behind by scaling down.", labels: withWorkload("template"), wellIfEmpty: true,
					columns: []column{
						{title: "Storage", unit: units.BytesIEC, expression: orphaned + " > 0"},
						{title: "Claims", expression: in.gauge("workload_volume_claims", "template", `state="Orphaned"`)},
					},
				},
				graph("Claims by state", "All StatefulSets' claims.", units.Short, counts("state", in.gauge("workload_volume_claims", "template, state")))),
		},
	}
}
