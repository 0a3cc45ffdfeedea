package metrics

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

// gauge describes one metric family and turns verdicts into its samples. One of its three functions is set.
type gauge struct {
	name, help string
	// labels are those beyond the workload's or the node's.
	labels  []string
	counter bool
	// always is set for a gauge with a few series that alerts need, even from a workload that is over maxSeries.
	always bool

	perWorkload func(*verdicts, *samples)
	perNode     func(derive.Totals, *samples)
	perScrape   func(*Scrape, *samples)
}

var (
	workloadLabels = []string{"namespace", "workload_type", "workload"}
	nodeLabels     = []string{"node"}
)

func (g *gauge) allLabels() []string {
	switch {
	case g.perWorkload != nil:
		return slices.Concat(workloadLabels, g.labels)
	case g.perNode != nil:
		return slices.Concat(nodeLabels, g.labels)
	}
	return g.labels
}

func (g *gauge) metricType() string {
	if g.counter {
		return "counter"
	}
	return "gauge"
}

// verdicts is all that one scrape has found about one workload.
type verdicts struct {
	subject
	finding.Verdicts
	findings  []finding.Finding
	incidents []finding.Incident
	shard     string
}

// gaugeGroup is what --[no-]collector.NAME switches.
type gaugeGroup struct {
	name, help string
	// needs holds the kinds without which the collector does not succeed. It also reads those in uses.
	needs, uses cluster.KindSet
	judge       func(*simulate.World, *verdicts)
	gauges      []*gauge
}

// Ownership is what it takes to find the workload of any pod.
var Ownership = cluster.Kinds(cluster.KindPod, cluster.KindReplicaSet, cluster.KindReplicationController, cluster.KindJob)

// gaugeGroups ends with the problems, which follow from the verdicts of the others, and their words.
var gaugeGroups = []*gaugeGroup{&conditionGauges, &topologyGauges, &portGauges, &resourceGauges, &volumeGauges, &drainGauges, &servingGauges, &problemGauges, &findingGauges}

// Groups yields the name and help of each group of gauges that can be disabled.
func Groups(yield func(name, help string) bool) {
	for _, group := range gaugeGroups {
		if group != &problemGauges && !yield(group.name, group.help) {
			return
		}
	}
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
