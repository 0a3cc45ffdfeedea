package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

const (
	// Grafana writes in white on most colours, which only the dark ones can carry.
	red, paleRed, orange, yellow, green, blue = "dark-red", "super-light-red", "#c75300", "yellow", "dark-green", "semi-dark-blue"
	// Purple is for data that cannot be trusted, grey for none, and slate for what is neither good nor bad.
	purple, grey, slate = "dark-purple", "#8e8e8e", "#4d5666"

	noData = "No data"
	// allIsWell is only for a panel that has looked at every topic.
	allIsWell = "All is well"

	tileHeight, tileTextSize = 3, 20
)

func query(index int, expression string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId(refID(index)).Datasource(dataSource).Expr(expression)
}

func refID(index int) string { return string(rune('A' + index)) }

// look is how a value is shown.
type look struct{ text, colour string }

var blank = look{" ", "transparent"}

func (l look) result() dashboard.ValueMappingResult {
	if l.colour == "" {
		return dashboard.ValueMappingResult{Text: &l.text}
	}
	return dashboard.ValueMappingResult{Text: &l.text, Color: &l.colour}
}

func valueMap(looks map[string]look) dashboard.ValueMapping {
	options := map[string]dashboard.ValueMappingResult{}
	for value, look := range looks {
		options[value] = look.result()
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
		Text(common.NewVizTextDisplayOptionsBuilder().ValueSize(tileTextSize)).ColorMode(common.BigValueColorModeBackgroundSolid).GraphMode(common.BigValueGraphModeNone).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"}))
}

// faults is a count that should be zero: a green "None" if it is, and grey if the exporter has not looked.
func faults(title, description, count, colour, looked string) *stat.PanelBuilder {
	return figure(title, description, firstOf(count, looked), units.Short, from(0, green), from(0.001, colour)).
		Mappings([]dashboard.ValueMapping{valueMap(map[string]look{"0": {"None", green}})})
}

// outcome is what a verdict shows while an expression has any series.
type outcome struct {
	when string
	look
}

// verdict shows the first outcome that holds.
func verdict(title, description string, outcomes ...outcome) *stat.PanelBuilder {
	var codes []string
	looks := map[string]look{}
	for i, outcome := range outcomes {
		codes = append(codes, coded(i+1, outcome.when))
		looks[fmt.Sprint(i+1)] = outcome.look
	}
	return figure(title, description, anyOfThese(codes...), units.NoUnit).Mappings([]dashboard.ValueMapping{valueMap(looks)})
}

// coloured shows the look of an expression's value, or the placeholder if it has none.
func coloured(title, description, expression string, looks map[string]look, empty placeholder) *stat.PanelBuilder {
	looks = maps.Clone(looks)
	looks["0"] = empty.look
	return figure(title, description, firstOf(expression, empty.looked), units.NoUnit).Mappings([]dashboard.ValueMapping{valueMap(looks)})
}

// line is a query of a graph.
type line struct{ expression, legend string }

func graph(title, description, unit string, lines ...line) *timeseries.PanelBuilder {
	panel := timeseries.NewPanelBuilder().Title(title).Description(description).Unit(unit).NoValue(noData).Min(0).
		LineInterpolation(common.LineInterpolationStepAfter).LineWidth(2).ShowPoints(common.VisibilityModeNever).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
	for i, line := range lines {
		panel.WithTarget(query(i, line.expression).Range().LegendFormat(line.legend))
	}
	return panel
}

// stack is a graph of counts that add up. Equal counts would hide each other as lines.
func stack(title, description string, parts line) *timeseries.PanelBuilder {
	return graph(title, description, units.NoUnit, parts).Decimals(0).LineWidth(1).FillOpacity(50).
		Stacking(common.NewStackingConfigBuilder().Mode(common.StackingModeNormal))
}

// lineColours fixes the colours of the lines with these names.
func lineColours(colours map[string]string) (overrides []cog.Builder[dashboard.DashboardFieldConfigSourceOverrides]) {
	for _, name := range slices.Sorted(maps.Keys(colours)) {
		overrides = append(overrides, dashboard.NewDashboardFieldConfigSourceOverridesBuilder().
			Matcher(dashboard.MatcherConfig{Id: "byName", Options: name}).Properties([]property{fixedColour(colours[name])}))
	}
	return overrides
}

func fixedColour(colour string) property {
	return property{Id: "color", Value: dashboard.FieldColor{Mode: dashboard.FieldColorModeIdFixed, FixedColor: &colour}}
}

// counts is a line for each value of a label, or a flat one named "none" while there are none.
func counts(label, expression, looked string) line {
	return line{firstOf(sumBy(label, expression), setLabel(looked, label, "none")), "{{" + label + "}}"}
}

// timeline has a row for each series, coloured by its value.
func timeline(title, description string, looks map[string]look, rows line) *statetimeline.PanelBuilder {
	return statetimeline.NewPanelBuilder().Title(title).Description(description).
		Unit(units.NoUnit).NoValue(noData).Mappings([]dashboard.ValueMapping{valueMap(looks)}).Thresholds(greyBelowZero()).
		ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdFixed).FixedColor(grey)).
		MergeValues(true).ShowValue(common.VisibilityModeNever).Legend(common.NewVizLegendOptionsBuilder().ShowLegend(false)).
		WithTarget(query(0, rows.expression).Range().LegendFormat(rows.legend))
}
