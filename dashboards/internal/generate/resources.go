package generate

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

type resource struct{ name, title, unit string }

var (
	cpu    = resource{"cpu", "CPU", "suffix: cores"}
	memory = resource{"memory", "Memory", units.BytesIEC}
)

func (r resource) matcher() string { return fmt.Sprintf("resource=%q", r.name) }

const threeQuantities = "Requested is what specs ask for, allocated what nodes have granted, reserved what the scheduler charges."

func resourceGraph(in scope, of resource) *timeseries.PanelBuilder {
	var lines []line
	for _, quantity := range []string{"requested", "allocated", "reserved"} {
		lines = append(lines, line{"sum(" + in.gauge("workload_resource_"+quantity, "", of.matcher()) + ")", quantity})
	}
	return graph(of.title, threeQuantities, of.unit, lines...)
}

func resourceListing(of resource, by, labels string) listing {
	amount := func(title, quantity string) column {
		return column{title: title, unit: of.unit, expression: sumBy(labels, inNamespaces.gauge("workload_resource_"+quantity, "", of.matcher()))}
	}
	return listing{
		title: of.title + " by " + by, description: threeQuantities, labels: labels,
		columns: []column{amount("Requested", "requested"), amount("Allocated", "allocated"), amount("Reserved", "reserved")},
	}
}

func nodeListing(of resource) listing {
	amount := func(title, quantity string) column {
		return column{title: title, unit: of.unit, expression: fmt.Sprintf("max by (cluster, node) (%s)", inClusters.series("workload_node_resource_"+quantity, of.matcher()))}
	}
	reserved, allocatable := amount("Reserved", "reserved"), amount("Allocatable", "allocatable")
	return listing{
		title: of.title + " by node", description: "The fullest nodes, counting pods of every namespace.", labels: "cluster, node",
		columns: []column{
			{title: "Full", unit: units.PercentUnit, expression: fmt.Sprintf("%s / (%s > 0)", reserved.expression, allocatable.expression)},
			amount("Requested", "requested"), amount("Allocated", "allocated"), reserved, allocatable,
		},
	}
}

func notGranted(of resource) *stat.PanelBuilder {
	gap := fmt.Sprintf("sum(clamp_min(%s - %s, 0))", inNamespaces.gauge("workload_resource_requested", "", of.matcher()), inNamespaces.gauge("workload_resource_allocated", "", of.matcher()))
	return figure(of.title+" not granted", "Requested but not allocated: pods that are unplaced or waiting to grow.", gap, of.unit, from(0, green), from(0.001, yellow))
}

func resources() board {
	resizes := inNamespaces.gauge("workload_pod_resize", "pod, state")
	return board{
		name: "resources", title: "Resources", description: "Requested, allocated and reserved resources, and in-place resizes.", variables: anyNamespace(),
		rows: []row{
			rowOf(4,
				faults("Stuck resizes", "Resizes that are Infeasible, in Error, or older than 15 minutes.", "count"+stuckResize, orange),
				notGranted(cpu), notGranted(memory)),
			rowOf(8,
				listing{
					title: "Resizes", description: "Pods that are being resized, oldest first. The age is 0 where the pod records no start.", labels: withWorkload("pod, state"), wellIfEmpty: true,
					columns: []column{{title: "Age", unit: units.Seconds, expression: resizeAge + " or 0 * " + resizes}},
				},
				graph("Resizes by state", "Pods in each state of a resize.", units.Short, counts("state", resizes))),
			rowOf(8, resourceGraph(inNamespaces, cpu), resourceGraph(inNamespaces, memory)),
			rowOf(8, resourceListing(cpu, "namespace", "cluster, namespace"), resourceListing(memory, "namespace", "cluster, namespace")),
			rowOf(9, resourceListing(cpu, "workload", workloadLabels), resourceListing(memory, "workload", workloadLabels)),
			rowOf(9, nodeListing(cpu), nodeListing(memory)),
		},
	}
}
