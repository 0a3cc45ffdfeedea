package generate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

const (
	maxRows   = 100
	allIsWell = "All is well"
)

// listing is a table. Its first column picks the rows and sorts them.
type listing struct {
	title, description string
	// labels name a row. They are the table's leading columns.
	labels  string
	columns []column
	// wellIfEmpty gives an empty table one row that says so, as long as the exporter sees everything.
	wellIfEmpty bool
	ascending   bool
}

type column struct {
	// title is empty for a column that only picks rows.
	title, expression, unit string
	// on is the labels that join it to a row, if not all of them.
	on    string
	looks map[string]look
}

type organizeOptions struct {
	Exclude map[string]bool   `json:"excludeByName"`
	Index   map[string]int    `json:"indexByName"`
	Rename  map[string]string `json:"renameByName"`
}

type dataLink struct {
	Title string `json:"title"`
	URL   string `json:"url"`
}

const workloadURL = "/d/" + tag + "-workload?${__url_time_range}&${datasource:queryparam}&var-cluster=${__data.fields.cluster}" +
	"&var-namespace=${__data.fields.namespace}&var-workload_type=${__data.fields.workload_type}&var-workload=${__data.fields.workload}"

func (l listing) Build() (dashboard.Panel, error) {
	panel := table.NewPanelBuilder().Title(l.title).Description(fmt.Sprintf("%s At most %d rows.", l.description, maxRows)).Filterable(true).
		Footer(common.NewTableFooterOptionsBuilder().Show(false).Reducer([]string{"sum"}))
	labels := strings.Split(l.labels, ", ")
	layout := organizeOptions{Exclude: map[string]bool{"Time": true}, Index: map[string]int{}, Rename: map[string]string{}}
	for i, label := range labels {
		layout.Index[label] = i
	}
	for i, column := range l.columns {
		panel.WithTarget(query(i, l.expression(i, labels)).Instant().Format("table"))
		// Grafana numbers the value fields only when more than one query answers.
		for _, field := range []string{"Value #" + refID(i), "Value"}[:max(1, 2-i)] {
			layout.Index[field], layout.Rename[field], layout.Exclude[field] = len(labels)+i, column.title, column.title == ""
		}
		if column.title != "" {
			panel.OverrideByName(column.title, column.properties())
		}
	}
	if first := l.columns[0].title; first != "" {
		panel.SortBy([]cog.Builder[common.TableSortByFieldState]{common.NewTableSortByFieldStateBuilder().DisplayName(first).Desc(!l.ascending)})
	}
	if strings.HasPrefix(l.labels, workloadLabels) {
		panel.OverrideByName("workload", []dashboard.DynamicConfigValue{{Id: "links", Value: []dataLink{{"Open this workload", workloadURL}}}})
	}
	return panel.
		WithTransformation(dashboard.DataTransformerConfig{Id: "merge", Options: struct{}{}}).
		WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: layout}).
		Build()
}

func (l listing) expression(index int, labels []string) string {
	pick := "topk"
	if l.ascending {
		pick = "bottomk"
	}
	rows := fmt.Sprintf("%s(%d, %s)", pick, maxRows, l.columns[0].expression)
	if column := l.columns[index]; index > 0 {
		rows = fmt.Sprintf("0 * %s + on (%s) group_left () (%s)", rows, cmp.Or(column.on, l.labels), column.expression)
	}
	// A link needs a value for the cluster variable. Where series have no such label, All is the one that matches.
	if labels[0] == "cluster" {
		rows = fmt.Sprintf(`label_replace(%s, "cluster", "All", "cluster", "")`, rows)
	}
	if index == 0 && l.wellIfEmpty {
		rows += " or on () " + setLabel(zeroIfSeeing, labels[len(labels)-1], allIsWell, "")
	}
	return rows
}

func (c column) properties() []dashboard.DynamicConfigValue {
	properties := []dashboard.DynamicConfigValue{{Id: "unit", Value: cmp.Or(c.unit, units.Short)}}
	if c.looks != nil {
		properties = append(properties,
			dashboard.DynamicConfigValue{Id: "mappings", Value: []dashboard.ValueMapping{valueMap(c.looks)}},
			dashboard.DynamicConfigValue{Id: "custom.cellOptions", Value: map[string]string{"type": "color-background"}})
	}
	return properties
}
