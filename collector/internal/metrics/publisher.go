// Package metrics holds the gauges, judges the workloads for them, and writes their text.
package metrics

import (
	"fmt"
	"log/slog"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	versioncollector "github.com/prometheus/client_golang/prometheus/collectors/version"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Settings say which gauges to publish.
type Settings struct {
	// Gate keeps only the gauges that look ahead, for manifests.
	Gate                bool
	DisabledGroups      []string
	Allowlist, Denylist []string
	Shard, TotalShards  int
	Logger              *slog.Logger
}

// Publisher holds what lasts from one scrape to the next. It is safe for concurrent use.
type Publisher struct {
	// Needs holds the kinds to read, the optional ones too.
	Needs cluster.KindSet

	settings  Settings
	groups    []*gaugeGroup
	gauges    []*gauge
	filter    metricFilter
	runtime   *prometheus.Registry
	errors    errorCounts
	oversized oversizedWorkloads
}

// New checks the settings.
func New(settings Settings) (*Publisher, error) {
	for _, name := range settings.DisabledGroups {
		if !slices.ContainsFunc(gaugeGroups, func(group *gaugeGroup) bool { return group.name == name && group != &problemGauges }) {
			return nil, fmt.Errorf("there is no collector named %q", name)
		}
	}
	filter, err := newMetricFilter(settings.Allowlist, settings.Denylist)
	if err != nil {
		return nil, err
	}
	p := &Publisher{settings: settings, filter: filter, runtime: prometheus.NewRegistry()}
	p.runtime.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		versioncollector.NewCollector("workload_exporter"),
	)
	for _, group := range settings.applicableGroups() {
		if !slices.Contains(settings.DisabledGroups, group.name) {
			p.groups, p.Needs = append(p.groups, group), p.Needs|group.needs|group.uses
		}
	}
	p.gauges = slices.DeleteFunc(gaugesOf(p.groups), func(g *gauge) bool { return !filter.admits(g.name) })
	return p, nil
}

func (s *Settings) applicableGroups() []*gaugeGroup {
	if s.Gate {
		return []*gaugeGroup{&gateGauges, gatePortGauges, gateDrainGauges, &gateServingGauges, &problemGauges, &findingGauges}
	}
	return gaugeGroups
}

// HiddenGauges counts the gauges about workloads and nodes that the settings leave out.
func (p *Publisher) HiddenGauges() (hidden int) {
	for _, gauge := range gaugesOf(p.settings.applicableGroups()) {
		if !slices.Contains(healthGauges, gauge) && !slices.Contains(p.gauges, gauge) {
			hidden++
		}
	}
	return hidden
}
