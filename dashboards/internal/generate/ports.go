package generate

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func ports() board {
	in := inNamespaces
	const holderLabels = "port, protocol, holder_namespace, holder_workload_type, holder_workload"
	pending := in.gauge("workload_port_conflict_pending_pods", "")
	slots := column{title: "Slots", expression: in.gauge("workload_rollout_slots", "cause")}
	replicas := column{title: "Replicas", on: workloadLabels, expression: in.gauge("workload_replicas_desired", "")}
	return board{
		name: "ports", title: "Ports and rollouts", description: "Host-port conflicts with their holders, and rollouts that cannot finish.", variables: anyNamespace(),
		rows: []row{
			rowOf(4,
				faults("Pods pending on a port", "Pods to which a host port closes every eligible node.", "sum("+pending+" > 0)", orange),
				faults("Deadlocked now", "Rollouts that cannot replace their old pods on today's nodes.", countWorkloads(deadlocked), red),
				faults("Will deadlock", "Workloads whose next rollout would not finish.", countWorkloads(willDeadlock), yellow)),
			rowOf(8, listing{
				title: "Conflicts and their holders", description: "Who holds the port that a workload's pending pods want. A rolling workload may hold it itself.",
				labels: withWorkload(holderLabels), wellIfEmpty: true,
				columns: []column{
					{title: "Nodes closed", expression: forWorkloads(in.gauge("workload_port_conflict_nodes", holderLabels), pending+" > 0")},
					{title: "Pending pods", on: workloadLabels, expression: pending},
				},
			}),
			rowOf(8, listing{
				title: "Deadlocks", description: "For a Deployment, raise maxUnavailable as shown or add nodes. For a DaemonSet, set maxSurge to 0.",
				labels: withWorkload("cause"), wellIfEmpty: true,
				columns: []column{
					{title: "When", expression: fmt.Sprintf("2 * %s or %s", deadlocked, willDeadlock), looks: map[string]look{"2": {"Now", red}, "1": {"Next rollout", yellow}, "0": {"Never", green}}},
					slots, replicas,
					{title: "maxUnavailable needed", expression: in.gauge("workload_rollout_required_max_unavailable", "cause")},
				},
			}),
			rowOf(8,
				listing{
					title: "Slots against replicas", description: "Deployments whose pods exclude each other, tightest first.", labels: withWorkload("cause"), ascending: true,
					columns: []column{{title: "Spare slots", expression: fmt.Sprintf("%s - on (%s) group_left () %s", slots.expression, workloadLabels, replicas.expression)}, slots, replicas},
				},
				graph("Pods pending on a port, by namespace", "When conflicts began and ended.", units.Short, counts("namespace", pending+" > 0"))),
		},
	}
}
