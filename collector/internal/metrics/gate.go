package metrics

import (
	"strconv"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

// These publish the state in which a release ends, in place of the present one.
var (
	gatePortGauges  = atReleaseEnd(portGauges, func(v *verdicts, end simulate.Outcome) { v.Ports, v.Deadlocks = end.Ports, end.Deadlocks })
	gateDrainGauges = atReleaseEnd(drainGauges, func(v *verdicts, end simulate.Outcome) { v.Drain = end.Drain })
)

func atReleaseEnd(group gaugeGroup, read func(*verdicts, simulate.Outcome)) *gaugeGroup {
	group.judge = func(world *simulate.World, v *verdicts) { read(v, world.OutcomeOf(v.Workload)) }
	return &group
}

// gateServingGauges leaves out autoscalers and pods that do not go, since a release does not cause those.
var gateServingGauges = gaugeGroup{
	name: servingGauges.name, needs: servingGauges.needs, uses: cluster.Kinds(cluster.KindService),
	judge: func(world *simulate.World, v *verdicts) {
		v.Serving = &derive.Serving{Unreachable: derive.Unreachable(world.View, v.Workload)}
	},
}

// gateGauges replaces the conditions for manifests, which have none yet.
var gateGauges = gaugeGroup{
	name: conditionGauges.name,
	uses: cluster.Kinds(cluster.KindClaim, cluster.KindVolume, cluster.KindStorageClass, cluster.KindQuota, cluster.KindCSINode,
		cluster.KindNamespace, cluster.KindLimitRange, cluster.KindPriorityClass, cluster.KindRuntimeClass),
	judge: func(world *simulate.World, v *verdicts) {
		status := derive.StatusOf(world.View, v.Workload)
		v.Status = derive.Status{Replicated: status.Replicated, Desired: status.Desired}
		v.PredictionSkipped = true // unless the release is played to its end
		outcome := world.OutcomeOf(v.Workload)
		v.Release, v.PredictionSkipped = &outcome, !outcome.Finished
	},
	gauges: []*gauge{
		&desiredGauge,
		{
			name:   "workload_will_not_fit",
			help:   `1 if not all of a manifest's pods can be placed or created. It has certain="false" where --nodes.add or --nodes.any counts on new nodes, for a DaemonSet that matches no node, and where a rule is not modelled.`,
			labels: []string{"cause", "certain"},
			perWorkload: func(v *verdicts, out *samples) {
				if v.Release != nil && v.Release.Shortfall != nil {
					out.add(1, v.Release.Shortfall.Reason(), strconv.FormatBool(v.Release.Shortfall.Certain))
				}
			},
		},
	},
}
