package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func zones() board {
	in := inNamespaces
	looked := in.looked(off("topology"))
	byKey := withWorkload("topology_key")
	readyByDomain := in.gauge("workload_topology_ready_pods", "topology_key, domain")
	readyByKey, podsByDomain := sumBy(byKey, readyByDomain), sumBy("cluster, topology_key, domain", readyByDomain)
	surviving := in.gauge("workload_topology_surviving_pods", "topology_key")
	// A workload goes down with the one domain that holds all its ready pods.
	lostWithDomain := fmt.Sprintf("(%s > 0 and on (%s) %s == 0)", readyByDomain, byKey, surviving)
	skew, maxSkew := in.gauge("workload_topology_skew", "topology_key, when_unsatisfiable"), in.gauge("workload_topology_max_skew", "topology_key, when_unsatisfiable")
	key := text{label: "topology_key", title: "Topology key", width: 240}
	return board{
		name: "zones", title: "Zones", description: "How workloads lie across failure domains, and what survives the loss of one.", variables: anyNamespace(),
		rows: []row{
			rowOf(tileHeight,
				topologyTile(in, "Skewed", "Complete workloads whose skew exceeds their own maxSkew.", orange, "WorkloadTopologySkewed"),
				inOneDomainTile(in),
				topologyTile(in, "Disrupted across domains", "Workloads with unready pods in more domains than they tolerate.", red, "WorkloadDisruptedAcrossDomains"),
				dataTile()),
			rowOf(11, placementListing(in, "Badly spread workloads")),
			rowOf(11, rolloutMatrix(in)),
			rowOf(7,
				stack("Outdated pods by domain", "A rollout that goes zone by zone empties one band after another.", counts("domain", inDomains(in, "outdated"), looked)),
				stack("Unavailable pods by domain", "A pod without a node counts where its volume is.", counts("domain", inDomains(in, "unavailable"), looked))),
			rowOf(6, groupListing(in, looked)),
			rowOf(6, roomListing(cpu), roomListing(memory)),
			rowOf(6, deviceListing()),
			rowOf(11, spreadMatrix(in)),
			rowOf(7,
				listing{
					title: "If a domain is lost", description: "The ready pods in each domain, and the workloads that have none elsewhere.", subject: subject{"Domain", "domain"},
					numbers: []number{
						{title: "Workloads down", width: 140, expression: fmt.Sprintf("(count by (cluster, topology_key, domain) (%s) or 0 * %s)", lostWithDomain, podsByDomain)},
						{title: "Pods lost", bar: blue, on: "cluster, topology_key, domain", expression: podsByDomain},
					},
					empty: neutral(noDomains, looked),
				},
				stack("Ready pods by domain", "The 20 fullest domains. A pod counts once for each topology key.", line{"topk(20, " + sumBy("topology_key, domain", readyByDomain) + ")", "{{domain}}"})),
			rowOf(9, listing{
				title: "Survival", description: "What each workload keeps if its fullest domain is lost, worst first.", subject: workloads, ascending: true, texts: []text{key},
				numbers: []number{
					{title: "Share that survives", width: 220, bar: blue, unit: units.PercentUnit, expression: fmt.Sprintf("clamp_max(%s / (%s > 0), 1)", surviving, readyByKey)},
					{title: "Surviving pods", width: 130, expression: surviving}, {title: "Ready pods", width: 110, expression: readyByKey},
				},
				empty: neutral(noDomains, looked),
			}),
			rowOf(7, listing{
				title: "Skew against maxSkew", description: "Each spread constraint, counted as the scheduler counts. Above zero, the constraint is broken.", subject: workloads,
				texts: []text{key, {label: "when_unsatisfiable", title: "If unsatisfiable", width: 160}},
				numbers: []number{
					{title: "Over the limit", width: 120, expression: fmt.Sprintf("(%s - %s)", skew, maxSkew)},
					{title: "Skew", width: 80, expression: skew}, {title: "maxSkew", width: 100, expression: maxSkew},
				},
				empty: neutral("No spread constraints", looked),
			}),
		},
	}
}

func inDomains(in scope, state string) string {
	return in.gauge("workload_topology_"+state+"_pods", "topology_key, domain")
}

func groupListing(in scope, looked string) listing {
	available, desired := in.gauge("workload_group_replicas_available", ""), in.gauge("workload_group_replicas_desired", "")
	return listing{
		title: "Groups", description: "Services that are made of several workloads, the least available first.", subject: workloads, ascending: true,
		numbers: []number{
			{title: "Share available", width: 220, bar: blue, unit: units.PercentUnit, expression: fmt.Sprintf("clamp_max(%s / (%s > 0), 1)", available, desired)},
			{title: "Available", width: 110, expression: available}, {title: "Desired", width: 100, expression: desired},
			{title: "Disrupted domains", width: 170, expression: in.gauge("workload_group_disrupted_domains", "")},
		},
		empty: neutral("No groups", looked),
	}
}

const noDomains = "No ready pod is in a failure domain"

// topologyTile counts the workloads that have the problem of any of the alerts.
func topologyTile(in scope, title, description, colour string, alerts ...string) *stat.PanelBuilder {
	return faults(title, description, count(in.problems(raising(alerts...))), colour, in.looked(off("topology")))
}

func inOneDomainTile(in scope) *stat.PanelBuilder {
	return topologyTile(in, "In one zone", "Workloads with all their pods, or a StatefulSet's majority, in one zone or other failure domain although they could use several.",
		yellow, "WorkloadInOneFailureDomain", "WorkloadMajorityInOneDomain")
}

func placementListing(in scope, title string) findingsTable {
	return findingsTable{in, title, "Workloads on one node, wholly or mostly in one failure domain, or beyond their maxSkew.",
		alertsOfGroup("topology"), allClear("No workload is badly spread", in.looked(off("topology")))}
}
