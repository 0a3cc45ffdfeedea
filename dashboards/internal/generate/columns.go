package main

import (
	"cmp"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

type property = dashboard.DynamicConfigValue

// hidden is for the fields that only links and sorting use.
var hidden = []property{{Id: "custom.hideFrom.viz", Value: true}, {Id: "noValue", Value: ""}}

type dataLink struct {
	Title string `json:"title"`
	URL   string `json:"url"`
}

var linkToWorkload = property{Id: "links", Value: []dataLink{{"Open this workload", "/d/" + tag + "-workload?${__url_time_range}&${datasource:queryparam}" +
	"&var-cluster=${__data.fields.cluster:percentencode}&var-namespace=${__data.fields.namespace:percentencode}" +
	"&var-workload_type=${__data.fields.workload_type:percentencode}&var-workload=${__data.fields.workload:percentencode}"}}}

// cellOptions never has the type markdown, pill or image, so that text from a cluster stays text.
type cellOptions struct {
	Type             string `json:"type"`
	Mode             string `json:"mode,omitempty"`
	ValueDisplayMode string `json:"valueDisplayMode,omitempty"`
	// DynamicHeight lets the browser size the rows. Grafana's own estimate can cut off a line.
	DynamicHeight bool `json:"dynamicHeight,omitempty"`
}

// text is a column that shows a label. Columns without a width share what the others leave.
type text struct {
	label, title string
	width        int
	// looks are tried in order.
	looks []pattern
	// absent is for a row without the label.
	absent look
}

// pattern's text may use the groups of its regular expression.
type pattern struct {
	regexp string
	look
}

func (t text) properties(prose bool) []property {
	cell := cellOptions{Type: "auto", DynamicHeight: prose}
	properties := []property{{Id: "custom.wrapText", Value: true}, {Id: "noValue", Value: " "}, sized(t.width)}
	if prose {
		properties = append(properties, property{Id: "custom.styleField", Value: styleLabel})
	}
	if t.label != placeholderLabel {
		properties = append(properties, property{Id: "custom.filterable", Value: true})
	}
	var mappings []dashboard.ValueMapping
	for _, pattern := range t.looks {
		mappings = append(mappings, dashboard.ValueMapping{RegexMap: &dashboard.RegexMap{Type: dashboard.MappingTypeRegexToText,
			Options: dashboard.DashboardRegexMapOptions{Pattern: "^" + pattern.regexp + "$", Result: pattern.result()}}})
		if pattern.colour != "" {
			cell.Type, cell.Mode = "color-background", "basic"
		}
	}
	if t.absent.text != "" {
		mappings = append(mappings, whereAbsent(dashboard.SpecialValueMatchNull, t.absent))
	}
	if mappings != nil {
		properties = append(properties, property{Id: "mappings", Value: mappings})
	}
	return append(properties, property{Id: "custom.cellOptions", Value: cell})
}

func whereAbsent(match dashboard.SpecialValueMatch, shown look) dashboard.ValueMapping {
	return dashboard.ValueMapping{SpecialValueMap: &dashboard.SpecialValueMap{Type: dashboard.MappingTypeSpecialValue,
		Options: dashboard.DashboardSpecialValueMapOptions{Match: match, Result: shown.result()}}}
}

func sized(width int) property {
	if width == 0 {
		return property{Id: "custom.minWidth", Value: 100}
	}
	return property{Id: "custom.width", Value: width}
}

// number is a column that shows a query's values.
type number struct {
	// title is empty for a column that only picks and sorts the rows.
	title, expression, unit string
	// on is the labels that join it to a row, if not all of them.
	on    string
	width int
	looks map[string]look
	// bar is the colour of a bar that is drawn beside the value. The bars of one table share a scale.
	bar string
}

func (n number) name() string { return cmp.Or(n.title, "rank") }

func (n number) properties() []property {
	if n.title == "" {
		return hidden
	}
	mappings := []dashboard.ValueMapping{whereAbsent(dashboard.SpecialValueMatchNullAndNan, blank)}
	properties := []property{{Id: "unit", Value: cmp.Or(n.unit, units.Short)}, sized(n.width)}
	switch {
	case n.looks != nil:
		mappings = append(mappings, valueMap(n.looks))
		properties = append(properties, property{Id: "custom.cellOptions", Value: cellOptions{Type: "color-background", Mode: "basic"}}, property{Id: "custom.align", Value: "left"})
	case n.bar != "":
		properties = append(properties, property{Id: "custom.cellOptions", Value: cellOptions{Type: "gauge", Mode: "basic", ValueDisplayMode: "text"}},
			property{Id: "min", Value: 0}, fixedColour(n.bar))
	}
	if n.unit == units.PercentUnit {
		properties = append(properties, property{Id: "max", Value: 1}, property{Id: "decimals", Value: 0})
	}
	return append(properties, property{Id: "mappings", Value: mappings})
}
