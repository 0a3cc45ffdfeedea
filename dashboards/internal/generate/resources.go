package main

import (
	"fmt"
	"strings"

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

// quantities have the same colour in every picture.
var quantities = []struct{ name, title, colour string }{{"requested", "Requested", yellow}, {"allocated", "Allocated", blue}, {"reserved", "Reserved", grey}}

func (r resource) of(in scope, quantity string) string {
	return in.gauge("workload_resource_"+quantity, "", r.matcher())
}

func resourceGraph(in scope, r resource) *timeseries.PanelBuilder {
	var lines []line
	colours := map[string]string{}
	for _, quantity := range quantities {
		lines, colours[quantity.name] = append(lines, line{"sum(" + r.of(in, quantity.name) + ")", quantity.name}), quantity.colour
	}
	return graph(r.title+" over time", threeQuantities, r.unit, lines...).Overrides(lineColours(colours))
}

// quantitiesListing is a bar for each quantity, one above the other.
func quantitiesListing(in scope, r resource) listing {
	var ranks, amounts []string
	for i, quantity := range quantities {
		// A rank above zero would stretch the scale of the bars.
		ranks = append(ranks, setLabel(coded(-i, in.series("workload_resource_"+quantity.name, r.matcher())), "quantity", quantity.title))
		amounts = append(amounts, setLabel("sum("+r.of(in, quantity.name)+")", "quantity", quantity.title))
	}
	return listing{
		title: r.title, description: threeQuantities, subject: subject{"Quantity", "quantity"}, subjectWidth: 120,
		numbers: []number{{expression: strings.Join(ranks, " or ")}, {title: "Amount", unit: r.unit, bar: blue, expression: strings.Join(amounts, " or ")}},
		empty:   neutral("No pod requests any", in.looked(off("resources"))),
	}
}

func resourceListing(r resource, by subject, labels string) listing {
	panel := listing{
		title: r.title + " by " + strings.ToLower(by.title), description: threeQuantities, subject: by, subjectWidth: 420,
		empty: neutral("No pod requests any", inNamespaces.looked(off("resources"))),
	}
	for _, quantity := range quantities {
		panel.numbers = append(panel.numbers, number{title: quantity.title, unit: r.unit, bar: quantity.colour, expression: sumBy(labels, r.of(inNamespaces, quantity.name))})
	}
	return panel
}

func nodeListing(r resource) listing {
	amount := func(title, quantity string) number {
		return number{title: title, width: 130, unit: r.unit, expression: fmt.Sprintf("max by (cluster, node) (%s)", inClusters.series("workload_node_resource_"+quantity, r.matcher()))}
	}
	reserved, allocatable := amount("Reserved", "reserved"), amount("Allocatable", "allocatable")
	return listing{
		title: r.title + " by node", description: "The fullest nodes, counting pods of every namespace.", subject: subject{"Node", "node"},
		numbers: []number{
			{title: "Full", bar: blue, unit: units.PercentUnit, expression: fmt.Sprintf("(%s / (%s > 0))", reserved.expression, allocatable.expression)},
			amount("Requested", "requested"), amount("Allocated", "allocated"), reserved, allocatable,
		},
		empty: neutral("No node offers any", inClusters.looked(off("resources"))),
	}
}

func roomListing(r resource) listing { return freeByDomain(r, r.matcher()) }

func deviceListing() listing {
	panel := freeByDomain(resource{title: "Devices"}, `resource=~".+/.+"`)
	panel.texts = []text{{label: "resource", title: "Device"}}
	return panel
}

func freeByDomain(r resource, matcher string) listing {
	return listing{
		title: r.title + " left by zone", description: "What is unreserved on the Ready, uncordoned nodes of each failure domain, the tightest first. One pod needs its share on a single node.",
		subject: subject{"Domain", "domain"}, ascending: true,
		numbers: []number{{title: "Free", bar: blue, unit: r.unit, expression: fmt.Sprintf("max by (cluster, domain, resource) (%s)", inClusters.series("workload_domain_resource_free", matcher))}},
		empty:   neutral("No node in a domain offers any", inClusters.looked(off("resources"))),
	}
}

func driftListing(in scope, r resource) listing {
	anew, now := r.of(in, "template"), r.of(in, "requested")
	return listing{
		title: r.title + " that differs from the template", description: "Workloads whose pods were resized or changed at admission, and what the template would give them.", subject: workloads,
		numbers: []number{{title: "From the template", width: 160, unit: r.unit, expression: anew}, {title: "Requested now", width: 140, unit: r.unit, expression: now}},
		empty:   neutral("No pod differs from its template", in.looked(off("resources"), off("conditions"))),
	}
}

func notGranted(r resource, looked string) *stat.PanelBuilder {
	gap := fmt.Sprintf("sum(%s - %s > 0)", r.of(inNamespaces, "requested"), r.of(inNamespaces, "allocated"))
	return faults(r.title+" not granted", "Requested but not allocated: pods that are unplaced or waiting to grow.", gap, yellow, looked).Unit(r.unit)
}

func resources() board {
	in := inNamespaces
	looked := in.looked(off("resources"))
	resizes := in.gauge("workload_pod_resize", "pod, state")
	age := fmt.Sprintf("time() - %s or 0 * %s", in.gauge("workload_pod_resize_start_timestamp_seconds", "pod, state"), resizes)
	namespaces := subject{"Namespace", "namespace"}
	return board{
		name: "resources", title: "Resources", description: "Requested, allocated and reserved resources, and in-place resizes.", variables: anyNamespace(),
		rows: []row{
			rowOf(tileHeight,
				faults("Stuck resizes", "Workloads with a pod whose in-place resize does not finish.", count(in.problems(raising("WorkloadResizeStuck"))), orange, looked),
				notGranted(cpu, looked), notGranted(memory, looked), dataTile()),
			rowOf(7, findingsTable{in, "Resizes that are stuck", "In-place resizes that do not finish.", []string{"WorkloadResizeStuck"}, allClear("No stuck resizes", looked)}),
			rowOf(6, roomListing(cpu), roomListing(memory)),
			rowOf(6, deviceListing()),
			rowOf(9, resourceListing(cpu, workloads, workloadLabels)),
			rowOf(9, resourceListing(memory, workloads, workloadLabels)),
			rowOf(8, resourceListing(cpu, namespaces, "cluster, namespace")),
			rowOf(8, resourceListing(memory, namespaces, "cluster, namespace")),
			rowOf(8, resourceGraph(in, cpu), resourceGraph(in, memory)),
			rowOf(9, nodeListing(cpu)),
			rowOf(9, nodeListing(memory)),
			rowOf(6, listing{
				title: "Resizes", description: "Pods that are being resized, oldest first. The age is 0 where the pod records no start.", subject: workloads,
				texts:   []text{{label: "pod", title: "Pod"}, {label: "state", title: "State", width: 120}},
				numbers: []number{{title: "Age", width: 110, unit: units.Seconds, expression: age}},
				empty:   neutral("No pod is being resized", looked),
			}),
			rowOf(6, driftListing(in, cpu), driftListing(in, memory)),
			rowOf(7, stack("Resizes by state", "Pods in each state of a resize.", counts("state", resizes, looked)).
				Overrides(lineColours(map[string]string{"Proposed": grey, "InProgress": blue, "Deferred": yellow, "Infeasible": orange, "Error": red}))),
		},
	}
}
