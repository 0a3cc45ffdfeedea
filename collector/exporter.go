// Package collector reads a cluster, or a dump of one, and publishes what its workloads' objects mean together.
package collector

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	versioncollector "github.com/prometheus/client_golang/prometheus/collectors/version"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/watch"
)

// Exporter holds a cluster's records and evaluates them on each scrape. Call
// Load or Watch once; after that it is safe for concurrent use.
type Exporter struct {
	config  Config
	options derive.Options
	groups  []*gaugeGroup
	gauges  []*gauge
	filter  metricFilter
	// needs holds the kinds to read, the optional ones too.
	needs cluster.KindSet
	// customResources is Config.CustomWorkloads, parsed.
	customResources []convert.CustomResource
	runtime         *prometheus.Registry

	sink      convert.Sink
	errors    errorCounts
	oversized oversizedWorkloads
	// health is fixed for a dump or a single list.
	health func() watch.Health
	// dumpTime is zero for a live cluster.
	dumpTime time.Time
	// unseen says in plain phrases what Load could not look at, beyond whole kinds.
	unseen []string
	// somePodsOnly is set if pods could be listed only in some namespaces, so that no node's total is known.
	somePodsOnly bool
	files        fileNotes

	spareVerdicts cluster.Spare[verdicts]
}

// New checks the configuration. It reads nothing yet.
func New(config Config) (*Exporter, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	filter, err := newMetricFilter(config.MetricAllowlist, config.MetricDenylist)
	if err != nil {
		return nil, err
	}
	x := &Exporter{
		config: config, options: config.deriveOptions(), filter: filter, runtime: prometheus.NewRegistry(),
		health: func() watch.Health { return watch.Health{} },
	}
	if x.customResources, err = convert.ParseCustomResources(config.CustomWorkloads); err != nil {
		return nil, err
	}
	x.sink = convert.Sink{Store: cluster.NewStore(), Logger: config.Logger, CountError: x.errors.count}
	x.runtime.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		versioncollector.NewCollector("workload_exporter"),
	)
	for _, group := range config.applicableGroups() {
		if !slices.Contains(config.DisabledCollectors, group.name) {
			x.groups, x.needs = append(x.groups, group), x.needs|group.needs|group.uses
		}
	}
	x.gauges = slices.DeleteFunc(gaugesOf(x.groups), func(g *gauge) bool { return !filter.admits(g.name) })
	return x, nil
}

func (c *Config) applicableGroups() []*gaugeGroup {
	if len(c.Manifests) > 0 {
		return []*gaugeGroup{&gateGauges, &portGauges, &drainGauges, &findingGauges}
	}
	return gaugeGroups
}

// Ready reports whether the first sync is done. Until then there are no verdicts.
func (x *Exporter) Ready() bool { return x.health().Ready }

// Now returns the moment as of which verdicts are given.
func (x *Exporter) Now() time.Time {
	if x.dumpTime.IsZero() {
		return time.Now()
	}
	return x.dumpTime
}

// Objects returns how many records are kept. It may be called while Load runs.
func (x *Exporter) Objects() int {
	total := 0
	for kind := range cluster.KindCount {
		total += x.sink.Store.Count(kind)
	}
	return total
}
