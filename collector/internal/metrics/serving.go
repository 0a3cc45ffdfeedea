package metrics

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

// servingGauges has no gauge of its own. Its verdicts are published as problems and findings.
var servingGauges = gaugeGroup{
	name:  "serving",
	help:  "Services that lead nowhere, autoscalers that cannot scale, and pods that do not go",
	needs: Ownership | cluster.WorkloadKinds | cluster.Kinds(cluster.KindNode),
	uses:  cluster.Kinds(cluster.KindService, cluster.KindAutoscaler),
	judge: func(world *simulate.World, v *verdicts) { v.Serving = derive.ServingOf(world.View, v.Workload) },
}
