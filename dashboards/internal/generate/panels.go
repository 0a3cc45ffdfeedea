package generate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

const (
	red, orange, yellow, green, blue, grey = "red", "orange", "yellow", "green", "blue", "#8e8e8e"

	noData = "No data"
)

func query(index int, expression string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId(refID(index)).Datasource(dataSource).Expr(expression)
}

func refID(index int) string { return string(rune('A' + index)) }

// look is how a value is shown.
type look struct{ text, colour string }

func valueMap(looks map[string]look) dashboard.ValueMapping {
	options := map[string]dashboard.ValueMappingResult{}
	for i, value := range slices.Sorted(maps.Keys(looks)) {
		options[value] = dashboard.ValueMappingResult{Text: new(looks[value].text), Color: new(looks[value].colour), Index: new(int32(i))}
	}
	return dashboard.ValueMapping{ValueMap: &dashboard.ValueMap{Type: dashboard.MappingTypeValueToText, Options: options}}
}

// greyBelowZero also colours "No data", which takes the first step.
func greyBelowZero(steps ...dashboard.Threshold) *dashboard.ThresholdsConfigBuilder {
	return dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).Steps(append([]dashboard.Threshold{{Color: grey}}, steps...))
}

func from(value float64, colour string) dashboard.Threshold {
	return dashboard.Threshold{Value: &value, Color: colour}
}

// figure is one number.
func figure(title, description, expression, unit string, steps ...dashboard.Threshold) *stat.PanelBuilder {
	return stat.NewPanelBuilder().Title(title).Description(description).Unit(unit).NoValue(noData).
		WithTarget(query(0, expression).Instant()).Thresholds(greyBelowZero(steps...)).
		ColorMode(common.BigValueColorModeBackground).GraphMode(common.BigValueGraphModeNone).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"}))
}

// faults is a count that should be zero: a green "None" if it is, and grey if the exporter cannot tell.
func faults(title, description, count, colour string) *stat.PanelBuilder {
	return figure(title, description, count+" or "+zeroIfSeeing, units.Short, from(0, green), from(1, colour)).
		Mappings([]dashboard.ValueMapping{valueMap(map[string]look{"0": {"None", green}})})
}

// line is a query of a graph.
type line struct{ expression, legend string }

func graph(title, description, unit string, lines ...line) *timeseries.PanelBuilder {
	panel := timeseries.NewPanelBuilder().Title(title).Description(description).Unit(unit).NoValue(noData).Min(0).
		LineInterpolation(common.LineInterpolationStepAfter).FillOpacity(10).ShowPoints(common.VisibilityModeNever).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
	for i, line := range lines {
		panel.WithTarget(query(i, line.expression).Range().LegendFormat(line.legend))
	}
	return panel
}

// counts is a line for each value of a label, or a flat one named "none" while there are none.
func counts(label, expression string) line {
	return line{fmt.Sprintf("%s or on () %s", sumBy(label, expression), setLabel(zeroIfSeeing, label, "none", "")), "{{" + label + "}}"}
}
