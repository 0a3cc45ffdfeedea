package metrics

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

var drainGauges = gaugeGroup{
	name:  "drain",
	help:  "PodDisruptionBudgets that block the draining of nodes",
	needs: Ownership | cluster.Kinds(cluster.KindNode),
	uses:  cluster.Kinds(cluster.KindDisruptionBudget, cluster.KindDeployment, cluster.KindStatefulSet, cluster.KindDaemonSet),
	judge: func(world *simulate.World, v *verdicts) { v.Drain = derive.DrainOf(world.View, v.Workload) },
	gauges: []*gauge{
		{
			name:   "workload_drain_blocked_pods",
			help:   "Pods that may not be evicted from nodes that are being drained. The label names the budget of the oldest, and is empty if its annotation holds Karpenter off. Present only when above 0.",
			labels: []string{"poddisruptionbudget"},
			always: true,
			perWorkload: func(v *verdicts, out *samples) {
				if v.Drain == nil || len(v.Drain.Blocked) == 0 {
					return
				}
				budget := ""
				if len(v.Drain.BlockedBy) > 0 {
					budget = v.Drain.BlockedBy[0].Name
				}
				out.add(float64(len(v.Drain.Blocked)), budget)
			},
		},
		{
			name:   "workload_drain_block_predicted",
			help:   "1 if the budget allows no eviction even at full health, or is the first of several that cover one pod.",
			labels: []string{"poddisruptionbudget"},
			always: true,
			perWorkload: func(v *verdicts, out *samples) {
				if v.Drain != nil && len(v.Drain.Strict) > 0 {
					out.add(1, v.Drain.Strict[0].Name)
				}
			},
		},
	},
}
