package metrics

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

// problemGauges is what the alerts select, so no flag turns it off and no allowlist leaves it out.
var problemGauges = gaugeGroup{
	name: "problems",
	judge: func(world *simulate.World, v *verdicts) {
		v.Routing, v.Problems = derive.RoutingOf(world.View, v.Workload), finding.ProblemsOf(world.View, &v.Verdicts)
	},
	gauges: []*gauge{&problemGauge, &skippedGauge},
}

var problemGauge = gauge{
	name: "workload_problem",
	help: "One series for each problem that a workload has now, whose value is the number of pods, claims or domains concerned. " +
		"The severity label is only a cap: the annotation workload-exporter/max-severity, or warning for a member of a group. " +
		"The resource label names an optional resource without which the problem would not be seen. " +
		"The labels culprit_kind and culprit name the one thing outside the workload that is at fault, if there is one. A healthy workload has none.",
	labels: []string{"problem", "topology_key", "team", "severity", "resource", "shard", "culprit_kind", "culprit"},
	always: true,
	perWorkload: func(v *verdicts, out *samples) {
		for _, problem := range v.Problems {
			kind, culprit := problem.Culprit.Labels()
			out.add(float64(problem.Count), string(problem.Kind), problem.TopologyKey, v.Routing.Team, v.Routing.Cap(), problem.Resource, v.shard, kind, culprit)
		}
	},
}

var skippedGauge = gauge{
	name:   "workload_prediction_skipped",
	help:   "1 for a workload whose simulation did not fit its share of steps, so that a prediction about it is left out. Other workloads have none.",
	always: true,
	perWorkload: func(v *verdicts, out *samples) {
		if v.PredictionSkipped {
			out.add(1)
		}
	},
}

var findingGauges = gaugeGroup{
	name: "findings",
	help: "the cause, evidence and remedy of each problem",
	uses: cluster.Kinds(cluster.KindEvent, cluster.KindNamespace, cluster.KindService),
	judge: func(world *simulate.World, v *verdicts) {
		writer := finding.NewWriter(world.View, false)
		v.findings, v.incidents = writer.Of(&v.Verdicts), writer.Incidents(&v.Verdicts)
	},
	gauges: []*gauge{
		{
			name:   "workload_finding_info",
			help:   "1 for each problem that has words of its own, which its alert shows. The problems of unavailable pods share those of PodsFailing. A healthy workload has none.",
			labels: []string{"problem", "topic", "topology_key", "cause", "evidence", "remedy", "pod", "container", "node", "culprit_kind", "culprit"},
			always: true,
			perWorkload: func(v *verdicts, out *samples) {
				for _, found := range v.findings {
					kind, culprit := found.Culprit.Labels()
					out.add(1, string(found.Problem), string(found.Topic), found.TopologyKey, found.Cause, found.Evidence, found.Remedy, found.Pod, found.Container, found.Node, kind, culprit)
				}
			},
		},
		{
			name:   "workload_culprit_info",
			help:   "1 for each culprit of a workload's problems, with the words that WorkloadIncident shows. They are about the culprit. A healthy workload has none.",
			labels: []string{"culprit_kind", "culprit", "evidence", "remedy"},
			always: true,
			perWorkload: func(v *verdicts, out *samples) {
				for _, incident := range v.incidents {
					kind, culprit := incident.Labels()
					out.add(1, kind, culprit, incident.Evidence, incident.Remedy)
				}
			},
		},
		{
			name:   "workload_routing_info",
			help:   "1 for a workload that has a team (--team.key) or the annotation workload-exporter/max-severity, whose value is the severity label.",
			labels: []string{"team", "severity"},
			always: true,
			perWorkload: func(v *verdicts, out *samples) {
				if v.Routing.Team != "" || v.Routing.MaxSeverity != "" {
					out.add(1, v.Routing.Team, v.Routing.MaxSeverity)
				}
			},
		},
	},
}
