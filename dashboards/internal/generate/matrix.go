package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

// maxDomains is as many columns as fit beside a workload's name on a small screen.
const maxDomains = 8

// matrix has a row for each workload and a column for each failure domain.
type matrix struct {
	title, description string
	// cells has the labels of a workload and a domain. ranks has those of a workload, and sorts the rows.
	cells, ranks string
	cell         number
	empty        placeholder
}

func spreadMatrix(in scope) matrix {
	const metric = "workload_topology_ready_pods"
	ready := in.series(metric)
	share := fmt.Sprintf("%[1]s / ignoring (domain) group_left () (sum without (domain) (%[1]s) > 1)", ready)
	fullest := fmt.Sprintf("topk(%d, %s)", maxDomains, sumBy("domain", in.narrow(ready, metric)))
	rows := fmt.Sprintf("topk(%d, %s)", maxRows, in.narrow(fmt.Sprintf("max by (%s) (%s)", workloadLabels, share), metric))
	return matrix{
		title: "Pods by zone", description: fmt.Sprintf("The share of each workload's ready pods in each of the %d fullest zones or other failure domains, most lopsided first. "+
			"An empty cell is a domain that the workload cannot use. Workloads with one ready pod are left out.", maxDomains),
		cells: fmt.Sprintf("max by (%s) (%s and on (domain) %s and on (%s) %s)", withWorkload("domain"), share, fullest, workloadLabels, rows), ranks: rows,
		cell:  number{title: "share", unit: units.PercentUnit, bar: blue},
		empty: neutral("No workload has two ready pods in failure domains", in.looked(off("topology"))),
	}
}

// rolloutMatrix is in the order of names, so that the members of a group stand together.
func rolloutMatrix(in scope) matrix {
	outdated, unavailable, ready := in.series("workload_topology_outdated_pods"), in.series("workload_topology_unavailable_pods"), in.series("workload_topology_ready_pods")
	rows := fmt.Sprintf("topk(%d, group by (%s) (%s or %s and on (%[2]s) %[5]s))", maxRows, workloadLabels, outdated, unavailable, in.is("Progressing"))
	stage := fmt.Sprintf("4 * (%[1]s and %[2]s)^0 or 3 * %[2]s^0 or 2 * %[1]s^0 or (%[3]s > 0)^0", outdated, unavailable, ready)
	return matrix{
		title: "Where rollouts stand", description: fmt.Sprintf("Workloads that have outdated pods, or are Progressing with unavailable ones, in the %d fullest failure domains.", maxDomains),
		cells: fmt.Sprintf("max by (%s) ((%s) and on (domain) topk(%d, %s) and on (%s) %s)", withWorkload("domain"), stage, maxDomains, sumBy("domain", ready), workloadLabels, rows), ranks: rows,
		cell:  number{title: "stage", looks: map[string]look{"4": {"Being updated", orange}, "3": {"Starting or down", yellow}, "2": {"Not updated yet", blue}, "1": {"Up to date", slate}}},
		empty: neutral("No rollout is under way", in.looked(off("topology"))),
	}
}

// queries returns the cells, each row's rank, and the placeholder. The rank travels as one more column, under a name that no domain can have.
func (m matrix) queries() (cells, ranks, none string) {
	return workloads.name(m.cells), workloads.name(setLabel(m.ranks, "domain", rankColumn)), setLabel(m.empty.row(m.ranks), "domain", rankColumn)
}

const rankColumn = "(rank)"

func (m matrix) Build() (dashboard.Panel, error) {
	cells, ranks, none := m.queries()
	empty := m.empty
	panel := newTable(m.title, m.description, maxRows).
		WithTarget(query(0, cells).Instant()).WithTarget(query(1, ranks).Instant()).WithTarget(query(2, none).Instant()).
		OverrideByName(empty.column().title, empty.column().properties(false)).
		OverrideByFieldType("number", m.cell.properties()).
		OverrideByFieldType("number", []property{{Id: "custom.wrapHeaderText", Value: true}, {Id: "custom.minWidth", Value: 90}}).
		OverrideByName(workloads.title, append(workloads.column(300).properties(false), linkToWorkload))
	for _, field := range append(strings.Split(workloadLabels, ", "), rankColumn) {
		panel.OverrideByName(field, hidden)
	}
	type reshape struct {
		Exclude map[string]bool   `json:"excludeByName"`
		Index   map[string]int    `json:"indexByName"`
		Rename  map[string]string `json:"renameByName"`
	}
	return panel.
		WithTransformation(dashboard.DataTransformerConfig{Id: "labelsToFields", Options: map[string]string{"valueLabel": "domain"}}).
		WithTransformation(merge).
		WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: reshape{
			Exclude: map[string]bool{"Time": true}, Index: map[string]int{subjectLabel: 0},
			Rename: map[string]string{subjectLabel: workloads.title, placeholderLabel: empty.column().title},
		}}).
		WithTransformation(sortRows(workloads.title, false)).
		WithTransformation(sortRows(rankColumn, true)).
		Build()
}
