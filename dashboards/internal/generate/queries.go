package generate

import (
	"fmt"
	"slices"
	"strings"
)

// scope is the label matchers that a dashboard's variables give.
type scope string

const (
	inClusters   scope = `cluster=~"$cluster"`
	inNamespaces scope = inClusters + `, namespace=~"$namespace"`
	inWorkload   scope = inClusters + `, namespace="$namespace", workload_type="$workload_type", workload="$workload"`
)

const workloadLabels = "cluster, namespace, workload_type, workload"

func (s scope) series(metric string, matchers ...string) string {
	return metric + "{" + strings.Join(slices.Concat([]string{string(s)}, matchers), ", ") + "}"
}

// gauge returns a workload gauge with further labels, counting the exporter's replicas once.
func (s scope) gauge(metric, labels string, matchers ...string) string {
	return fmt.Sprintf("max by (%s) (%s)", withWorkload(labels), s.series(metric, matchers...))
}

func (s scope) is(condition string) string {
	return "(" + s.gauge("workload_condition", "", fmt.Sprintf("condition=%q", condition)) + " == 1)"
}

func withWorkload(labels string) string { return strings.TrimSuffix(workloadLabels+", "+labels, ", ") }

func sumBy(labels, expression string) string {
	return fmt.Sprintf("sum by (%s) (%s)", labels, expression)
}

// forWorkloads keeps the series of the workloads in another expression.
func forWorkloads(expression, workloads string) string {
	return fmt.Sprintf("(%s and on (%s) (%s))", expression, workloadLabels, workloads)
}

// setLabel gives a label a text, in which $1 is the value of the label named from.
func setLabel(expression, label, text, from string) string {
	return fmt.Sprintf(`label_replace(%s, %q, %q, %q, "(.*)")`, expression, label, text, from)
}

// firstOf takes each workload from the first expression that has it.
func firstOf(expressions ...string) string {
	return "(" + strings.Join(expressions, " or on ("+workloadLabels+") ") + ")"
}

var synced = fmt.Sprintf("max by (cluster, shard, resource) (%s)", inClusters.series("workload_exporter_resource_synced"))

// zeroIfSeeing is 0 while the exporter sees everything, and nothing otherwise. It tells "all is well" from "no data".
var zeroIfSeeing = fmt.Sprintf("0 * (min(%s) == 1)", synced)

func countWorkloads(expression string) string {
	return fmt.Sprintf("count(group by (%s) (%s))", workloadLabels, expression)
}

// The findings that several dashboards show. They follow the alerts, without their waits.
var (
	deadlocked   = "(" + inNamespaces.gauge("workload_rollout_deadlock", "cause") + " == 1)"
	willDeadlock = fmt.Sprintf("(%s == 1 unless on (%s) %s)", inNamespaces.gauge("workload_rollout_deadlock_predicted", "cause"), workloadLabels, deadlocked)

	skew    = inNamespaces.gauge("workload_topology_skew", "topology_key, when_unsatisfiable")
	maxSkew = inNamespaces.gauge("workload_topology_max_skew", "topology_key, when_unsatisfiable")
	skewed  = forWorkloads(skew+" > "+maxSkew, inNamespaces.is("Complete"))

	readyByDomain = inNamespaces.gauge("workload_topology_ready_pods", "topology_key, domain")
	readyByKey    = sumBy(withWorkload("topology_key"), readyByDomain)
	surviving     = inNamespaces.gauge("workload_topology_surviving_pods", "topology_key")
	inOneDomain   = forWorkloads(fmt.Sprintf("%s >= 2 and %s == 0 and count by (%s) (%s) >= 2", readyByKey, surviving, withWorkload("topology_key"), readyByDomain), inNamespaces.is("Complete"))

	disrupted = fmt.Sprintf("(%s > on (%s) group_left () %s)",
		inNamespaces.gauge("workload_topology_disrupted_domains", "topology_key"), workloadLabels, inNamespaces.gauge("workload_topology_max_disrupted_domains", ""))

	resizeAge   = "time() - " + inNamespaces.gauge("workload_pod_resize_start_timestamp_seconds", "pod, state")
	stuckResize = fmt.Sprintf("(%s or %s >= 900)", inNamespaces.gauge("workload_pod_resize", "pod, state", `state=~"Infeasible|Error"`), resizeAge)
)
