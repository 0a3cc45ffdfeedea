package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/table"
)

const (
	maxRows = 100

	// Labels that the queries add.
	subjectLabel, placeholderLabel = "subject", "result"
)

// listing is a table. Its columns are the subject, texts and numbers. The first number picks the rows and sorts them.
type listing struct {
	title, description string
	subject            subject
	subjectWidth       int
	texts              []text
	numbers            []number
	ascending          bool
	// prose makes each row as high as its texts.
	prose bool
	empty placeholder
	// hasRows may be set to a shorter expression that has series whenever the first number has.
	hasRows string
}

// subject is the column that names a row. It starts with the cluster, where series have that label.
type subject struct{ title, label string }

var workloads = subject{"Workload", "workload"}

// placeholder is the one row of a table that has no others. Without it too, the table says that data is missing.
type placeholder struct {
	look
	looked string
}

func allClear(text, looked string) placeholder { return placeholder{look{text, green}, looked} }
func neutral(text, looked string) placeholder  { return placeholder{look{text, slate}, looked} }

func (p placeholder) row(hasRows string) string {
	return setLabel(fmt.Sprintf("NaN * %s unless on () (%s)", p.looked, hasRows), placeholderLabel, p.text)
}

func (p placeholder) column() text {
	return text{label: placeholderLabel, title: "Result", looks: []pattern{{p.text, p.look}, {"(.+)", look{"$1", slate}}}}
}

// layout holds the options of Grafana's organize transformation, and gives each column its overrides.
type layout struct {
	Include map[string]bool   `json:"includeByName"`
	Index   map[string]int    `json:"indexByName"`
	Rename  map[string]string `json:"renameByName"`

	panel *table.PanelBuilder
	// prose makes each row as high as its text. Grafana cannot draw bars in such a table.
	prose bool
}

func newLayout(panel *table.PanelBuilder, prose bool) layout {
	return layout{map[string]bool{}, map[string]int{}, map[string]string{}, panel, prose}
}

// add keeps a field as the next column.
func (l layout) add(field, title string) {
	l.Include[field], l.Index[field], l.Rename[field] = true, len(l.Index), title
}

func (l layout) show(column text, more ...property) {
	l.add(column.label, column.title)
	l.panel.OverrideByName(column.title, slices.Concat(column.properties(l.prose), more))
}

func (l layout) hide(fields ...string) {
	for _, field := range fields {
		l.add(field, field)
		l.panel.OverrideByName(field, hidden)
	}
}

func (l layout) showSubject(s subject, width int) {
	if s != workloads {
		l.show(s.column(width))
		return
	}
	l.show(s.column(width), linkToWorkload)
	l.hide(strings.Split(workloadLabels, ", ")...)
}

func (l layout) organize() dashboard.DataTransformerConfig {
	return dashboard.DataTransformerConfig{Id: "organize", Options: l}
}

// merge joins the rows of all queries that differ in no label.
var merge = dashboard.DataTransformerConfig{Id: "merge", Options: struct{}{}}

func sortRows(title string, descending bool) dashboard.DataTransformerConfig {
	type key struct {
		Field string `json:"field"`
		Desc  bool   `json:"desc"`
	}
	return dashboard.DataTransformerConfig{Id: "sortBy", Options: map[string][]key{"sort": {{title, descending}}}}
}

func newTable(title, description string, limit int) *table.PanelBuilder {
	// The schema requires a list of reducers even for a footer that is not shown.
	return table.NewPanelBuilder().Title(title).Description(fmt.Sprintf("%s At most %d rows.", description, limit)).NoValue(noData).
		Footer(common.NewTableFooterOptionsBuilder().Reducer([]string{}))
}

func (l listing) Build() (dashboard.Panel, error) {
	panel := newTable(l.title, l.description, maxRows)
	layout := newLayout(panel, l.prose)
	layout.show(l.empty.column())
	layout.showSubject(l.subject, l.subjectWidth)
	for _, column := range l.texts {
		layout.show(column)
	}
	if l.prose {
		layout.hide(styleLabel)
	}
	for i, column := range l.numbers {
		panel.WithTarget(query(i, l.expression(i)).Instant().Format("table"))
		// Grafana numbers the value fields only when more than one query answers.
		for _, field := range []string{"Value #" + refID(i), "Value"}[:max(1, 2-i)] {
			layout.add(field, column.name())
		}
		panel.OverrideByName(column.name(), column.properties())
	}
	return panel.
		WithTarget(query(len(l.numbers), l.empty.row(cmp.Or(l.hasRows, l.numbers[0].expression))).Instant().Format("table")).
		WithTransformation(merge).
		WithTransformation(layout.organize()).
		WithTransformation(sortRows(l.subject.title, false)).
		WithTransformation(sortRows(l.numbers[0].name(), !l.ascending)).
		Build()
}

func (l listing) expression(index int) string {
	pick := "topk"
	if l.ascending {
		pick = "bottomk"
	}
	rows := fmt.Sprintf("%s(%d, %s)", pick, maxRows, l.numbers[0].expression)
	if column := l.numbers[index]; index > 0 {
		rows = fmt.Sprintf("0 * %s + on (%s) group_left () (%s)", rows, cmp.Or(column.on, l.keys()), column.expression)
	}
	if l.prose {
		rows = setLabel(rows, styleLabel, style)
	}
	return l.subject.name(rows)
}

// keys are the labels that tell the rows apart.
func (l listing) keys() string {
	keys := "cluster, " + l.subject.label
	if l.subject == workloads {
		keys = workloadLabels
	}
	for _, column := range l.texts {
		keys += ", " + column.label
	}
	return keys
}

// workloadPath splits "eu/shop/web/deployment" before the type. The cluster may be empty, and so is the name of bare pods.
var workloadPath = pattern{"/*(.+?)/+([^/]+)", look{text: "$1 ($2)"}}

// name adds the subject's label, as a path.
func (s subject) name(rows string) string {
	if s != workloads {
		return joinLabels(rows, subjectLabel, "/", "cluster", s.label)
	}
	// A link needs a value for the cluster variable. Where series have no such label, All is the one that matches.
	return replaceLabel(joinLabels(rows, subjectLabel, "/", "cluster", "namespace", "workload", "workload_type"), "cluster", "All", "cluster", "")
}

// column shows the path as in "eu/shop/web (deployment)" or "zone-a".
func (s subject) column(width int) text {
	shown := pattern{"/(.*)", look{text: "$1"}}
	if s == workloads {
		shown = workloadPath
	}
	return text{label: subjectLabel, title: s.title, width: width, looks: []pattern{shown}}
}
