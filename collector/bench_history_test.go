//go:build unix

package collector

import (
	"io"
	"testing"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// BenchmarkScrapeOfSmallDeployments shows what Deployments of two pods cost, and what their old ReplicaSets add.
func BenchmarkScrapeOfSmallDeployments(b *testing.B) {
	for _, shape := range []struct {
		name           string
		oldReplicaSets int
	}{{"pairs", 0}, {"history", 10}} {
		b.Run(shape.name, func(b *testing.B) {
			w, records := atTheLimit(b, Scale{Replicas: 2, OldReplicaSets: &shape.oldReplicaSets})
			measure(b, func() { testkit.Must(w.WriteText(io.Discard)) })
			b.ReportMetric(float64(records)/(1<<20), "MiB-records")
		})
	}
}
