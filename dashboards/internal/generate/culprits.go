package main

import "fmt"

const culpritLabels = "cluster, culprit"

// victims has a series for each workload and culprit. The label culprit starts with the culprit's kind.
func victims(in scope) string {
	return fmt.Sprintf("group by (%s) (%s)", withWorkload("culprit"), withKind(in.ofTeams("workload_problem", `culprit!=""`)))
}

func withKind(series string) string {
	return joinLabels(series, "culprit", " ", "culprit_kind", "culprit")
}

func victimCounts(in scope) string {
	return fmt.Sprintf("count by (%s) (%s)", culpritLabels, victims(in))
}

func noCulprit(in scope) placeholder { return neutral("No problem has a culprit", in.looked()) }

func culpritsListing(in scope) listing {
	// Each victim has the culprit's words, and one's stand for all.
	words := fmt.Sprintf("topk by (%[1]s) (1, group by (%[1]s, words) (%s))", culpritLabels,
		joinLabels(withKind(in.series("workload_culprit_info")), "words", " ", "evidence", "remedy"))
	counts := victimCounts(in)
	return listing{
		title: "Culprits", description: "Things outside a workload that are at fault, with the most victims first. A victim need not have an alert yet.",
		subject: subject{"Culprit", "culprit"}, subjectWidth: 170, prose: true,
		texts:   []text{{label: "words", title: "Evidence and remedy"}},
		numbers: []number{{title: "Victims", width: 80, expression: fmt.Sprintf("(%[1]s * on (%[2]s) group_left (words) %[3]s or on (%[2]s) %[1]s)", counts, culpritLabels, words)}},
		empty:   noCulprit(in), hasRows: victims(in),
	}
}

func victimsListing(in scope) listing {
	return listing{
		title: "Victims", description: "The workloads that each culprit affects, in the order of the culprits.", subject: workloads,
		texts:   []text{{label: "culprit", title: "Culprit"}},
		numbers: []number{{expression: fmt.Sprintf("(%s * on (%s) group_left () %s)", victims(in), culpritLabels, victimCounts(in))}},
		empty:   noCulprit(in), hasRows: victims(in),
	}
}
