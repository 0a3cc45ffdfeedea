package metrics

import (
	"fmt"
	"sync"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/source/convert"
)

// Limits on what one workload may publish. They lie above what real users bring.
const (
	maxLabelBytes = 1024
	// maxSeries leaves room for a workload on each of 5,000 nodes under --topology.key=kubernetes.io/hostname.
	maxSeries = 10_000
)

// oversizedWorkloads holds those that were over maxSeries in the last scrape, so that each is named once.
type oversizedWorkloads struct {
	mutex sync.Mutex
	known map[cluster.ID]bool
}

func (p *Publisher) reportOversized(workloads []verdicts) {
	p.oversized.mutex.Lock()
	defer p.oversized.mutex.Unlock()
	over := map[cluster.ID]bool{}
	for i := range workloads {
		if workloads[i].series <= maxSeries {
			continue
		}
		workload := workloads[i].Workload
		if over[workload.ID] = true; !p.oversized.known[workload.ID] {
			p.CountError(errorKind(workload), convert.ReasonOverLimit)
			p.settings.Logger.Warn("Cutting short a workload that is over a limit", "workload", workload.ID, "limit", fmt.Sprint(maxSeries, " series"))
		}
	}
	p.oversized.known = over
}
