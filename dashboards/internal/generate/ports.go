package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/stat"
)

func ports() board {
	in := inNamespaces
	looked := in.looked(off("ports"))
	pending := in.problems(raising("WorkloadPortConflict"))
	holders := in.gauge("workload_port_conflict_nodes", "port, protocol, holder_namespace, holder_workload_type, holder_workload")
	holders = joinLabels(joinLabels(holders, "holder", "/", "holder_namespace", "holder_workload", "holder_workload_type"), "port", "/", "port", "protocol")
	holders = sumBy(withWorkload("port, holder"), holders)
	slots, replicas := in.gauge("workload_rollout_slots", "cause"), in.gauge("workload_replicas_desired", "")
	return board{
		name: "ports", title: "Ports and rollouts", description: "Host-port conflicts with their holders, and rollouts that cannot finish.", variables: anyNamespace(),
		rows: []row{
			rowOf(tileHeight,
				faults("Pods pending on a port", "Pods to which a host port closes every eligible node.", "sum("+pending+")", orange, looked),
				faults("Deadlocked now", "Rollouts that cannot replace their old pods on today's nodes.", count(deadlocked(in)), red, looked),
				willDeadlockTile(in), dataTile()),
			rowOf(8, findingsTable{in, "Port conflicts", "Workloads whose pods wait for a host port.", []string{"WorkloadPortConflict"}, allClear("No port conflicts", looked)}),
			rowOf(6, listing{
				title: "Conflicts and their holders", description: "Who holds the port that a workload's pending pods want. A rolling workload may hold it itself.", subject: workloads,
				texts: []text{{label: "port", title: "Port", width: 120}, {label: "holder", title: "Held by", looks: []pattern{workloadPath}}},
				numbers: []number{
					{title: "Nodes closed", width: 120, expression: fmt.Sprintf("(%s and on (%s) %s)", holders, workloadLabels, pending)},
					{title: "Pending pods", width: 120, on: workloadLabels, expression: pending},
				},
				empty: allClear("No pod waits for a held port", looked),
			}),
			rowOf(9, deadlocksListing(in, "Deadlocks")),
			rowOf(7, listing{
				title: "Slots against replicas", description: "Deployments whose pods exclude each other, tightest first. A slot is a place for one pod.", subject: workloads, ascending: true,
				texts: []text{{label: "cause", title: "Limited by", width: 180}},
				numbers: []number{
					{title: "Spare slots", width: 110, expression: fmt.Sprintf("%s - on (%s) group_left () %s", slots, workloadLabels, replicas)},
					{title: "Slots", width: 160, bar: blue, expression: slots},
					{title: "Replicas", width: 160, bar: yellow, on: workloadLabels, expression: replicas},
					{title: "maxUnavailable needed", width: 190, expression: in.gauge("workload_rollout_required_max_unavailable", "cause")},
				},
				empty: neutral("No Deployment's pods exclude each other", looked),
			}),
			rowOf(7, stack("Pods pending on a port, by namespace", "When conflicts began and ended.", counts("namespace", pending, looked))),
		},
	}
}

func deadlocked(in scope) string { return in.problems(shownBy("WorkloadRolloutDeadlocked")) }

// predicted is looked, for the next rollout of every workload.
func (s scope) predicted() string {
	return s.looked(off("ports"), s.narrow(s.series(predictionSkipped), predictionSkipped))
}

func willDeadlockTile(in scope) *stat.PanelBuilder {
	onlyNextTime := in.problems(raising("WorkloadRolloutWillDeadlock")) + " unless " + deadlocked(in)
	return faults("Will deadlock", "Workloads whose next rollout would not finish.", count(onlyNextTime), yellow, in.predicted())
}

func deadlocksListing(in scope, title string) findingsTable {
	return findingsTable{in, title, "Rollouts that cannot finish, now or the next time.", []string{"WorkloadRolloutDeadlocked", "WorkloadRolloutWillDeadlock"},
		allClear("No deadlocks, present or predicted", in.predicted())}
}
