package collector

import (
	"io"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/metrics"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/watch"
)

// WriteText evaluates the cluster and writes all metrics in Prometheus's text format.
func (x *Exporter) WriteText(destination io.Writer) error { return x.scrape().WriteText(destination) }

// Describe implements prometheus.Collector.
func (x *Exporter) Describe(descriptors chan<- *prometheus.Desc) { x.publisher.Describe(descriptors) }

// Collect implements prometheus.Collector. It leaves the Go, process and build metrics to the registry's owner.
func (x *Exporter) Collect(samples chan<- prometheus.Metric) { x.scrape().Collect(samples) }

// world returns the cluster as it stands, with only the kinds that can be trusted.
func (x *Exporter) world(health watch.Health) *simulate.World {
	known := health.Synced
	if !health.Ready {
		known = 0
	}
	snapshot, released := x.snapshot(known)
	return simulate.NewWorld(derive.NewView(snapshot, cluster.Time(x.Now().Unix()), x.options), released...)
}

// snapshot applies the manifests, if there are any, and also returns the workloads that they concern.
func (x *Exporter) snapshot(known cluster.KindSet) (snapshot *cluster.Snapshot, released []*cluster.Workload) {
	if snapshot = x.sink.Store.Snapshot(known, x.config.GroupKeys...); x.files.release != nil {
		released = x.files.release.Apply(snapshot, !x.config.live())
	}
	return snapshot, released
}

func (x *Exporter) reports(workload *cluster.Workload) bool {
	return (x.files.release == nil || workload.Released) && x.config.reportsNamespace(workload.Namespace)
}

func (x *Exporter) scrape() *metrics.Scrape {
	health := x.health()
	input := metrics.Input{World: x.world(health), Health: health, Store: x.sink.Store, Reports: x.reports, ReportsNamespace: x.config.reportsNamespace}
	if !x.somePodsOnly {
		input.InShard = x.config.ownsShardOf
	}
	input.Health.CustomSynced = map[string]bool{}
	for _, resource := range x.customResources {
		if !slices.Contains(health.NotInstalled, resource.String()) {
			input.Health.CustomSynced[resource.String()] = x.customSynced(health, resource.String())
		}
	}
	return x.publisher.Scrape(input)
}

func (x *Exporter) customSynced(health watch.Health, resource string) bool {
	if synced, watched := health.CustomSynced[resource]; watched {
		return synced
	}
	if x.config.live() {
		return health.Ready && !slices.Contains(x.unseen, resource)
	}
	// A dump shows that a resource was asked for only by holding one of its objects.
	return slices.ContainsFunc(x.sink.Store.Records(cluster.KindCustom), func(record cluster.Record) bool {
		return record.(*cluster.CustomWorkload).Resource == resource
	})
}
