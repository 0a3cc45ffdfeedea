package metrics

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

// conditionGauge is in the volumes group too, for VolumesBound.
var conditionGauge = gauge{
	name:   "workload_condition",
	help:   "Whether the workload is in this condition (1) or not (0).",
	labels: []string{"condition"},
	perWorkload: func(v *verdicts, out *samples) {
		for condition := range derive.ConditionCount {
			if v.Status.Defined.Has(condition) {
				out.add(flag(v.Status.Holding.Has(condition)), condition.String())
			}
		}
		if v.Volumes != nil {
			out.add(flag(v.Volumes.AllBound), "VolumesBound")
		}
	},
}

var desiredGauge = gauge{
	name: "workload_replicas_desired",
	help: "Pods that the workload should have.",
	perWorkload: func(v *verdicts, out *samples) {
		if v.Status.Replicated {
			out.add(float64(v.Status.Desired))
		}
	},
}

var conditionGauges = gaugeGroup{
	name: "conditions",
	help: "conditions, replica counts and the causes of unavailable pods",
	// Volumes are among the causes. Namespaces matter to anti-affinity alone.
	needs: cluster.AllKinds &^ cluster.Kinds(cluster.KindNamespace) &^ cluster.OptionalKinds,
	judge: func(world *simulate.World, v *verdicts) { v.Status = derive.StatusOf(world.View, v.Workload) },
	gauges: []*gauge{
		&conditionGauge,
		{
			name:   "workload_condition_reason",
			help:   "Why the workload is Failed, Suspended or Waiting. Always 1, and present only while that condition is.",
			labels: []string{"condition", "reason"},
			perWorkload: func(v *verdicts, out *samples) {
				for _, detail := range v.Status.Details {
					if detail.Reason != "" {
						out.add(1, detail.Condition.String(), detail.Reason)
					}
				}
			},
		},
		{
			name:   "workload_condition_since_timestamp_seconds",
			help:   "While Progressing, Failed or Waiting: the moment from which the deadline runs, or when the Job began to run, began to wait, or failed.",
			labels: []string{"condition"},
			perWorkload: func(v *verdicts, out *samples) {
				for _, detail := range v.Status.Details {
					if detail.Since != 0 {
						out.add(float64(detail.Since), detail.Condition.String())
					}
				}
			},
		},
		&desiredGauge,
		{
			name: "workload_replicas_available",
			help: "Pods that are ready, past minReadySeconds, and neither terminating nor crash-looping.",
			perWorkload: func(v *verdicts, out *samples) {
				if v.Status.Counted {
					out.add(float64(v.Status.Available))
				}
			},
		},
		{
			name: "workload_replicas_outdated",
			help: "Pods that are not of the latest template.",
			perWorkload: func(v *verdicts, out *samples) {
				if v.Status.Replicated {
					out.add(float64(v.Status.Outdated))
				}
			},
		},
		groupGauge("workload_group_replicas_desired", "Pods that the members of a group should have.", func(group *derive.Group) int { return group.Desired }),
		groupGauge("workload_group_replicas_available", "Available pods of the members of a group.", func(group *derive.Group) int { return group.Available }),
		{
			name:   "workload_unavailable_pods",
			help:   "Pods that are not available, by cause. Present only when above 0.",
			labels: []string{"cause"},
			perWorkload: func(v *verdicts, out *samples) {
				if v.Status.Unavailable == nil {
					return
				}
				for cause := range cluster.CauseUnknown {
					if pods := v.Status.Unavailable[cause]; pods > 0 {
						out.add(float64(pods), cause.String())
					}
				}
			},
		},
		evidenceGauge("workload_replicas_broken", "Desired pods that are unavailable with a fault of their own, or after having served. Present only when above 0.", nil,
			func(evidence *derive.Evidence, out *samples) { out.addPositive(evidence.Broken) }),
		evidenceGauge("workload_unattended_pods", "Pods that are in trouble, or have been starting or queueing for longer than the deadline, in a workload that is judged pod by pod: a custom kind, pods with no controller, or a controller that is missing. Present only when above 0.", nil,
			func(evidence *derive.Evidence, out *samples) { out.addPositive(evidence.Unattended) }),
		evidenceGauge("workload_restarting", "1 while a container restarts in a loop of runs from ten minutes to an hour (Restarting), or after three evictions by the kubelet in an hour (Evicted).", []string{"cause"},
			func(evidence *derive.Evidence, out *samples) {
				if evidence.Restarting != nil {
					out.add(1, evidence.Restarting.Cause())
				}
			}),
		evidenceGauge("workload_job_overdue", "1 while a Job has run for longer than the annotation workload-exporter/max-runtime allows, or else its activeDeadlineSeconds, or else 12 hours.", nil,
			func(evidence *derive.Evidence, out *samples) {
				if evidence.OverdueRun != nil {
					out.add(1)
				}
			}),
		evidenceGauge("workload_schedule_missed", "1 while a CronJob does not run when it should: NotStarted, HeldUp, Replaced or InvalidSchedule.", []string{"cause"},
			func(evidence *derive.Evidence, out *samples) {
				if evidence.MissedSchedule != nil {
					out.add(1, evidence.MissedSchedule.Cause)
				}
			}),
	},
}

func groupGauge(name, help string, read func(*derive.Group) int) *gauge {
	return &gauge{name: name, help: help, perWorkload: func(v *verdicts, out *samples) {
		if v.Status.Group != nil {
			out.add(float64(read(v.Status.Group)))
		}
	}}
}

func evidenceGauge(name, help string, labels []string, add func(*derive.Evidence, *samples)) *gauge {
	return &gauge{name: name, help: help, labels: labels, perWorkload: func(v *verdicts, out *samples) {
		if v.Status.Evidence != nil {
			add(v.Status.Evidence, out)
		}
	}}
}
