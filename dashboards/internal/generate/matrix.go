package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

// maxDomains is as many columns as fit beside a workload's name on a small screen.
const maxDomains = 8

// spreadMatrix has a row for each workload and a column for each failure domain.
type spreadMatrix struct{ in scope }

// queries returns the cells, each row's rank, and the placeholder.
func (m spreadMatrix) queries(empty placeholder) (cells, ranks, none string) {
	const metric = "workload_topology_ready_pods"
	ready := m.in.series(metric)
	share := fmt.Sprintf("%[1]s / ignoring (domain) group_left () (sum without (domain) (%[1]s) > 1)", ready)
	fullest := fmt.Sprintf("topk(%d, %s)", maxDomains, sumBy("domain", m.in.narrow(ready, metric)))
	rows := fmt.Sprintf("topk(%d, %s)", maxRows, m.in.narrow(fmt.Sprintf("max by (%s) (%s)", workloadLabels, share), metric))
	cells = fmt.Sprintf("max by (%s) (%s and on (domain) %s and on (%s) %s)", withWorkload("domain"), share, fullest, workloadLabels, rows)
	// The rank travels as one more column, under a name that no domain can have.
	return workloads.name(cells), workloads.name(setLabel(rows, "domain", rankColumn)), setLabel(empty.row(rows), "domain", rankColumn)
}

const rankColumn = "(rank)"

func (m spreadMatrix) Build() (dashboard.Panel, error) {
	empty := neutral("No workload has two ready pods in failure domains", m.in.looked(off("topology")))
	cells, ranks, none := m.queries(empty)
	panel := newTable("Pods by zone", fmt.Sprintf("The share of each workload's ready pods in each of the %d fullest zones or other failure domains, most lopsided first. "+
		"An empty cell is a domain that the workload cannot use. Workloads with one ready pod are left out.", maxDomains), maxRows).
		WithTarget(query(0, cells).Instant()).WithTarget(query(1, ranks).Instant()).WithTarget(query(2, none).Instant()).
		OverrideByName(empty.column().title, empty.column().properties(false)).
		OverrideByFieldType("number", number{title: "share", unit: units.PercentUnit, bar: blue}.properties()).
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
