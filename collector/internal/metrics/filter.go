package metrics

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/kube-state-metrics/v2/pkg/allowdenylist"
)

// metricFilter applies --metric-allowlist and --metric-denylist as kube-state-metrics does, with two
// exceptions: a gauge's exact name matches only that gauge, and an allowlist keeps the exporter's own
// health and the problems, on which the shipped alerts rest.
type metricFilter struct {
	list      *allowdenylist.AllowDenyList
	allowOnly bool
}

func newMetricFilter(allow, deny []string) (metricFilter, error) {
	if len(allow) > 0 && len(deny) > 0 {
		return metricFilter{}, errors.New("--metric-allowlist and --metric-denylist cannot be used together")
	}
	list, err := allowdenylist.New(patterns(allow), patterns(deny))
	if err == nil {
		err = list.Parse()
	}
	if err != nil {
		return metricFilter{}, fmt.Errorf("--metric-allowlist and --metric-denylist take names or regular expressions: %w", err)
	}
	return metricFilter{list, len(allow) > 0}, nil
}

func patterns(entries []string) map[string]struct{} {
	set, gauges := map[string]struct{}{}, gaugesOf(append([]*gaugeGroup{&gateGauges}, gaugeGroups...))
	for _, entry := range entries {
		if slices.ContainsFunc(gauges, func(g *gauge) bool { return g.name == entry }) {
			entry = "^" + entry + "$"
		}
		set[entry] = struct{}{}
	}
	return set
}

func (f metricFilter) admits(name string) bool {
	if f.allowOnly && (strings.HasPrefix(name, healthPrefix) || name == problemGauge.name) {
		return true
	}
	included, err := f.list.IsIncluded(name)
	return included && err == nil
}

// gaugesOf returns the gauges of the groups, each once, and then the health gauges.
func gaugesOf(groups []*gaugeGroup) []*gauge {
	var gauges []*gauge
	for _, group := range groups {
		for _, gauge := range group.gauges {
			if !slices.Contains(gauges, gauge) {
				gauges = append(gauges, gauge)
			}
		}
	}
	return append(gauges, healthGauges...)
}
