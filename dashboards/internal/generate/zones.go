package generate

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func zones() board {
	byKey := withWorkload("topology_key")
	// A workload goes down with the one domain that holds all its ready pods.
	lostWithDomain := fmt.Sprintf("(%s > 0 and on (%s) %s == 0)", readyByDomain, byKey, surviving)
	podsByDomain := sumBy("cluster, topology_key, domain", readyByDomain)
	return board{
		name: "zones", title: "Zones", description: "How workloads lie across failure domains, and what survives the loss of one.", variables: anyNamespace(),
		rows: []row{
			rowOf(4,
				faults("Skewed", "Complete workloads whose skew exceeds their own maxSkew.", countWorkloads(skewed), orange),
				faults("In one domain", "Complete workloads with two or more pods, all in one domain, that could use several.", countWorkloads(inOneDomain), yellow),
				faults("Disrupted across domains", "Workloads with unready pods in more domains than they tolerate.", countWorkloads(disrupted), red)),
			rowOf(9, listing{
				title: "Skew against maxSkew", description: "Each spread constraint, counted as the scheduler counts. Above zero, the constraint is broken.",
				labels:  withWorkload("topology_key, when_unsatisfiable"),
				columns: []column{{title: "Over the limit", expression: skew + " - " + maxSkew}, {title: "Skew", expression: skew}, {title: "maxSkew", expression: maxSkew}},
			}),
			rowOf(9, listing{
				title: "Survival", description: "What each workload keeps if its fullest domain is lost, worst first.", labels: byKey, ascending: true,
				columns: []column{
					{title: "Share that survives", unit: units.PercentUnit, expression: fmt.Sprintf("clamp_max(%s / (%s > 0), 1)", surviving, readyByKey)},
					{title: "Surviving pods", expression: surviving}, {title: "Ready pods", expression: readyByKey},
				},
			}),
			rowOf(9,
				listing{
					title: "If a domain is lost", description: "The ready pods in each domain, and the workloads that have none elsewhere.", labels: "cluster, topology_key, domain",
					columns: []column{
						{title: "Workloads down", expression: fmt.Sprintf("count by (cluster, topology_key, domain) (%s) or 0 * %s", lostWithDomain, podsByDomain)},
						{title: "Pods lost", expression: podsByDomain},
					},
				},
				graph("Ready pods by domain", "The 20 fullest domains.", units.Short, line{"topk(20, " + sumBy("topology_key, domain", readyByDomain) + ")", "{{domain}}"})),
		},
	}
}
