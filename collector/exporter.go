// Package collector reads a cluster, or a dump of one, and publishes what its workloads' objects mean together.
package collector

import (
	"time"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/metrics"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/watch"
)

// Exporter holds a cluster's records and evaluates them on each scrape. Call
// Load or Watch once; after that it is safe for concurrent use.
type Exporter struct {
	config    Config
	options   derive.Options
	publisher *metrics.Publisher
	// needs holds the kinds to read, the optional ones too.
	needs cluster.KindSet
	// customResources is Config.CustomWorkloads, parsed.
	customResources []convert.CustomResource

	sink convert.Sink
	// health is fixed for a dump or a single list.
	health func() watch.Health
	// clock gives the moment as of which verdicts are given.
	clock func() time.Time
	// unseen says in plain phrases what Load could not look at, beyond whole kinds.
	unseen []string
	// somePodsOnly is set if pods could be listed only in some namespaces, so that no node's total is known.
	somePodsOnly bool
	files        fileNotes
}

// New checks the configuration. It reads nothing yet.
func New(config Config) (*Exporter, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	publisher, err := metrics.New(config.metricSettings())
	if err != nil {
		return nil, err
	}
	x := &Exporter{
		config: config, options: config.deriveOptions(), publisher: publisher, needs: publisher.Needs, clock: time.Now,
		health: func() watch.Health { return watch.Health{} },
	}
	if x.customResources, err = convert.ParseCustomResources(config.CustomWorkloads); err != nil {
		return nil, err
	}
	x.sink = convert.Sink{Store: cluster.NewStore(), Logger: config.Logger, CountError: publisher.CountError}
	return x, nil
}

// Ready reports whether the first sync is done. Until then there are no verdicts.
func (x *Exporter) Ready() bool { return x.health().Ready }

// Now returns the moment as of which verdicts are given.
func (x *Exporter) Now() time.Time { return x.clock() }

// Objects returns how many records are kept. It may be called while Load runs.
func (x *Exporter) Objects() int {
	total := 0
	for kind := range cluster.KindCount {
		total += x.sink.Store.Count(kind)
	}
	return total
}
