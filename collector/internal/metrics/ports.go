package metrics

import (
	"strconv"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

var portGauges = gaugeGroup{
	name:  "ports",
	help:  "host-port conflicts and rollouts that cannot finish",
	needs: cluster.WorkloadKinds | cluster.Kinds(cluster.KindPod, cluster.KindNode, cluster.KindNamespace, cluster.KindControllerRevision),
	uses:  cluster.Kinds(cluster.KindQuota, cluster.KindCSINode, cluster.KindPriorityClass, cluster.KindRuntimeClass),
	judge: func(world *simulate.World, v *verdicts) {
		deadlocks, finished := world.Deadlocks(v.Workload)
		v.Ports, v.Deadlocks, v.PredictionSkipped = derive.PortConflictsOf(world.View, v.Workload), deadlocks, !finished
	},
	gauges: []*gauge{
		{
			name: "workload_port_conflict_pending_pods",
			help: "Pods to which a host port closes every eligible node. Present for each workload that uses a host port.",
			perWorkload: func(v *verdicts, out *samples) {
				if v.Ports != nil {
					out.add(float64(v.Ports.Pending))
				}
			},
		},
		{
			name:   "workload_port_conflict_nodes",
			help:   "Eligible nodes that this holder closes to the workload's unplaced pods.",
			labels: []string{"port", "protocol", "holder_namespace", "holder_workload_type", "holder_workload"},
			perWorkload: func(v *verdicts, out *samples) {
				if v.Ports == nil {
					return
				}
				for _, closure := range v.Ports.Closures {
					holder := closure.Holder
					out.add(float64(closure.Nodes), strconv.Itoa(int(closure.Port.Number)), closure.Port.Protocol, holder.Namespace, holder.Type, holder.Name)
				}
			},
		},
		deadlockGauge("workload_rollout_deadlock",
			"1 if the rollout under way cannot replace its remaining old pods on today's nodes. Only PortConflict and AntiAffinity are published at 0.",
			func(d simulate.Deadlock) (float64, bool) { return flag(d.Present), d.Present || d.Excludes() }),
		deadlockGauge("workload_rollout_deadlock_predicted",
			"1 if the next rollout, changing only the image, would deadlock on today's nodes. Without --nodes.fixed, it leaves out the shortages that more nodes could mend.",
			func(d simulate.Deadlock) (float64, bool) { return flag(d.Predicted), d.Predicted || d.Excludes() }),
		deadlockGauge("workload_rollout_slots",
			"How many of the Deployment's pods can run at once, where a port or anti-affinity keeps them apart.",
			func(d simulate.Deadlock) (float64, bool) { return float64(d.Slots), d.HasSlots }),
		deadlockGauge("workload_rollout_required_max_unavailable",
			"The smallest maxUnavailable that lets the Deployment replace its pods. Present only with a deadlock, present or predicted, that this setting would mend.",
			func(d simulate.Deadlock) (float64, bool) {
				return float64(d.RequiredMaxUnavailable), d.RequiredMaxUnavailable > 0
			}),
	},
}

func deadlockGauge(name, help string, read func(simulate.Deadlock) (value float64, present bool)) *gauge {
	return &gauge{name: name, help: help, labels: []string{"cause"}, perWorkload: func(v *verdicts, out *samples) {
		for _, deadlock := range v.Deadlocks {
			if value, present := read(deadlock); present {
				out.add(value, deadlock.Cause.String())
			}
		}
	}}
}
