package generate

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func overview() board {
	in := inNamespaces
	broken := in.gauge("workload_unavailable_pods", "cause", `cause=~"ImagePull|ConfigError|CrashLoop|NodeNotReady"`)
	down := fmt.Sprintf("(%s > 0 and %s == 0 and on (%s) (%s or %s))",
		in.gauge("workload_replicas_desired", ""), in.gauge("workload_replicas_available", ""), workloadLabels, in.is("Failed"), broken)
	lastedOver := func(seconds int, matchers ...string) string {
		return fmt.Sprintf("(time() - %s >= %d)", in.gauge("workload_condition_since_timestamp_seconds", "", matchers...), seconds)
	}
	reason := func(condition string) string {
		reasons := in.series("workload_condition_reason", fmt.Sprintf("condition=%q", condition), `reason!="SchedulingGated"`)
		return fmt.Sprintf("group by (%s) (%s)", withWorkload("cause"), setLabel(reasons, "cause", "$1", "reason"))
	}
	failed := fmt.Sprintf("(%s unless %s)", in.is("Failed"), lastedOver(24*3600, `workload_type="job"`, `condition="Failed"`))
	unplaceable := in.gauge("workload_unavailable_pods", "cause", `cause="PortConflict"`)
	withoutConditions := in.gauge("workload_unavailable_pods", "cause", `cause!~"Starting|Terminating|SchedulingGated"`,
		`workload_type!~"deployment|statefulset|daemonset|replicaset|replicationcontroller|job|cronjob"`)
	ranked := func(rank int, expression string) string { return fmt.Sprintf("(0 * %s + %d)", expression, rank) }
	attention := firstOf(
		ranked(5, forWorkloads(firstOf(reason("Failed"), broken), down)),
		ranked(4, deadlocked),
		ranked(3, forWorkloads(reason("Failed"), failed)),
		ranked(2, forWorkloads(reason("Waiting"), lastedOver(900, `condition="Waiting"`))),
		ranked(1, firstOf(unplaceable, withoutConditions)))

	risk := func(expression, text, from string) string {
		return fmt.Sprintf("group by (%s) (%s)", withWorkload("risk"), setLabel(expression, "risk", text, from))
	}
	risks := strings.Join([]string{
		risk(willDeadlock, "Next rollout will deadlock: $1", "cause"),
		risk(skewed, "Skewed over $1", "topology_key"),
		risk(inOneDomain, "All pods in one $1", "topology_key"),
		risk(disrupted, "Disrupted in too many of $1", "topology_key"),
		risk(stuckResize, "Resize is $1", "state"),
	}, " or ")
	age := fmt.Sprintf("time() - max by (cluster, resource) (%s)", inClusters.series("workload_exporter_resource_last_contact_timestamp_seconds"))

	return board{
		name: "overview", title: "Overview", description: "What is down, failed, deadlocked or at risk now, and why.", variables: anyNamespace(),
		rows: []row{
			rowOf(4,
				faults("Down", "Workloads that want pods and have none available. A cold start does not count.", countWorkloads(down), red),
				faults("Failed", "Workloads past their deadline, CronJobs whose last run failed, and Jobs that failed in the last day.", countWorkloads(failed), orange),
				faults("Deadlocked", "Rollouts that cannot replace their old pods on today's nodes.", countWorkloads(deadlocked), orange),
				faults("At risk", "Workloads with an entry under Risks.", countWorkloads(risks), yellow),
				faults("Resources out of sync", "Kinds that no exporter replica can see. While this is above zero, verdicts are missing.", fmt.Sprintf("count(%s == 0)", synced), red),
				figure("Data age", "The longest time since the API server was heard on any resource. A quiet one is heard about once a minute.",
					"max("+age+")", units.Seconds, from(0, green), from(120, orange), from(180, red))),
			rowOf(10, listing{
				title: "Needs attention", description: "Each workload's worst state and its cause. Click a workload for the evidence.", labels: withWorkload("cause"), wellIfEmpty: true,
				columns: []column{{title: "State", expression: attention, looks: map[string]look{
					"5": {"Down", red}, "4": {"Deadlocked", orange}, "3": {"Failed", orange}, "2": {"Waiting", yellow}, "1": {"Pods unavailable", yellow}, "0": {"OK", green},
				}}},
			}),
			rowOf(8, listing{
				title: "Risks", description: "What would hurt at the next rollout or the loss of a zone.", labels: withWorkload("risk"), wellIfEmpty: true,
				columns: []column{{expression: risks}},
			}),
			rowOf(8,
				graph("Workloads by condition", "Workloads that are not Complete.", units.Short,
					line{sumBy("condition", in.gauge("workload_condition", "condition", `condition=~"Failed|Progressing|Suspended|Waiting"`)), "{{condition}}"}),
				graph("Unavailable pods by cause", "All unavailable pods, including those that are only starting.", units.Short, counts("cause", in.gauge("workload_unavailable_pods", "cause"))),
				graph("Data age by resource", "Time since the API server was last heard. A line that keeps rising is a dead watch.", units.Seconds,
					line{"max by (resource) (" + age + ")", "{{resource}}"})),
		},
	}
}
