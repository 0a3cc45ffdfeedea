package table

import "time"

// Groups holds the alerts about workloads. Mimir takes 20 rules in a group, records included.
var Groups = []Group{
	{File: "workloads.yaml", Name: "workloads", OverWhenComplete: true, Alerts: podAlerts},
	{File: "workloads.yaml", Name: "predictions", Alerts: predictionAlerts},
	{File: "workloads.yaml", Name: "jobs", Alerts: jobAlerts},
	{File: "workloads.yaml", Name: "serving", Alerts: servingAlerts},
	{File: "resources.yaml", Name: "resources", Alerts: resourceAlerts},
	{File: "topology.yaml", Name: "drain", Alerts: drainAlerts},
	{File: "topology.yaml", Name: "topology", Alerts: topologyAlerts},
}

const (
	plural = `{{ if ne $value 1.0 }}s{{ end }}`
	count  = `{{ printf "%.0f" $value }}`
	// The lowest count is the safe one where replicas, or clusters of one name, differ.
	availablePods    = `{{ range printf "min(workload_replicas_available{%s})" $w | query }}{{ .Value }} of ` + count + ` pod` + plural + ` available. {{ end }}`
	availableInGroup = `{{ range printf "min(workload_replicas_available{%s} or workload_group_replicas_available{%s})" $w $w | query }}{{ .Value }} of {{ $value }} pods available. {{ end }}`
	age              = `{{ humanizeDuration .Value | reReplaceAll "( 0h)?( 0m)? [0-9]+s$" "" }}`
)

var (
	podsFailing = []string{"PodsFailing"}
	deadlocks   = []string{"RolloutDeadlocked", "RolloutNeedsNode", "RolloutWillDeadlock"}
	// specificFaults are told before a deadline has passed, and name more than it would.
	specificFaults = []string{"WorkloadDown", "WorkloadMostlyDown", "WorkloadRolloutDeadlocked", "WorkloadPortConflict", "WorkloadVolumeClaimUnusable"}
)

var podAlerts = []Alert{
	{
		Name: "WorkloadDown", HasCulprit: true, Wait: 2 * time.Minute,
		Cases: []Case{{Problem: "Down", Severity: Critical, Inferences: []Inference{
			{
				Name: "latch", Why: "Once WorkloadDown fires, it holds until a pod is available or none is desired.",
				Expr: `workload_problem{problem=~"NoPodYet|NoPodComing"}
and on (W) ALERTS{alertstate="firing", alertname="WorkloadDown"}`,
			},
			{
				Name: "look-back", Why: "It served within ten minutes, was not scaled to zero, and has had no pod for two. Its replacement is not placed or not created.",
				Expr: `workload_problem{problem="NoPodComing"}
and on (W) ` + Known + `{problem=~"Down|NoPodYet|NoPodComing"} offset 2m
and on (W) (
  max_over_time(workload_replicas_available[10m]) > 0
  unless ignoring (instance, pod) min_over_time(workload_replicas_desired[10m]) == 0
  or max_over_time(workload_group_replicas_available[10m]) * min_over_time(workload_group_replicas_desired[10m]) > 0
)`,
			},
		}}},
		FiresWhen: "No pod is available, and this is not planned work",
		Summary:   "%s has no available pod.", Lead: "0 of " + count + " pod" + plural + " available. ", Findings: podsFailing,
	},
	{
		Name: "WorkloadMostlyDown", HasCulprit: true, Wait: 2 * time.Minute, HeldBackBy: []string{"WorkloadDown"},
		Cases: []Case{{Problem: "MostlyDown", Severity: Critical, Inferences: []Inference{{
			Name: "latch", Why: "The wait of WorkloadMostlyDown does not start without a pod, but once started it runs on.",
			Expr: `workload_problem{problem="BrokenWithNoneLeft"}
and on (W) ALERTS{alertname="WorkloadMostlyDown"}`,
		}}}},
		FiresWhen: "More than half of the pods are broken, or one is and under half are available after the deadline",
		Summary:   "%s has lost more than half of its pods.", Lead: availableInGroup, Findings: podsFailing,
	},
	{
		Name: "WorkloadRolloutDeadlocked", Wait: 2 * time.Minute,
		Cases: []Case{{Problem: "RolloutDeadlocked", Severity: Warning, Inferences: []Inference{{
			Name: "grace", Why: "An autoscaler gets five minutes to add the node, unless there is no history to tell when they began.",
			Expr: `workload_problem{problem="RolloutNeedsNode"}
and on (W) ` + Known + `{problem=~"RolloutNeedsNode|RolloutDeadlocked"} offset 5m
or
workload_problem{problem="RolloutNeedsNode"} unless on (cluster) ` + Down + ` offset 5m`,
		}}}},
		FiresWhen: "A rollout cannot finish",
		Summary:   "The rollout of %s cannot finish.", Lead: availablePods, Findings: deadlocks[:2],
	},
	{
		Name: "WorkloadPortConflict", Wait: 2 * time.Minute, HeldBackBy: []string{"WorkloadRolloutDeadlocked"},
		Cases:     []Case{{Problem: "PortConflict", Severity: Warning}},
		FiresWhen: "Pods cannot get their host port",
		Summary:   "%s has pods that cannot get their host port.", Lead: count + " pod" + plural + " cannot be placed. ",
	},
	{
		Name: "WorkloadVolumeClaimUnusable", HasCulprit: true, Wait: 2 * time.Minute,
		Cases:     []Case{{Problem: "VolumeClaimUnusable", Severity: Warning}},
		FiresWhen: "A StatefulSet, or a custom kind's own pod, cannot use a claim",
		Summary:   "%s has a volume claim that it cannot use.", Lead: count + " claim" + plural + " cannot be used. ",
	},
	{
		Name: "WorkloadRolloutFailed", HasCulprit: true, Wait: 2 * time.Minute, HeldBackBy: specificFaults,
		Cases:     []Case{{Problem: "RolloutFailed", Severity: Warning}},
		FiresWhen: "A rollout has passed its deadline",
		Summary:   "The rollout of %s has passed its deadline.", Lead: availablePods, Findings: podsFailing,
	},
	{
		Name: "WorkloadDegraded", HasCulprit: true, Wait: 2 * time.Minute, HeldBackBy: specificFaults,
		Cases:     []Case{{Problem: "Degraded", Severity: Warning}},
		FiresWhen: "Pods have been short for longer than the deadline",
		Summary:   "%s has been short of pods for longer than its deadline.", Lead: availablePods, Findings: podsFailing,
	},
	{
		Name: "WorkloadPodsUnavailable", HasCulprit: true, Wait: 15 * time.Minute, HeldBackBy: []string{"WorkloadDown", "WorkloadMostlyDown", "WorkloadVolumeClaimUnusable"},
		Cases:     []Case{{Problem: "PodsUnavailable", Severity: Warning}},
		FiresWhen: "Pods of a custom kind, or bare pods, are unavailable",
		Summary:   "%s has unavailable pods.", Lead: count + " pod" + plural + " unavailable. ", Findings: podsFailing,
	},
	{
		Name: "WorkloadRestarting", HasCulprit: true, Wait: 5 * time.Minute,
		HeldBackBy: []string{"WorkloadDown", "WorkloadMostlyDown", "WorkloadRolloutFailed", "WorkloadDegraded"},
		Cases:      []Case{{Problem: "Restarting", Severity: Warning}},
		FiresWhen:  "Pods keep restarting or being evicted",
		Summary:    "%s keeps restarting.",
	},
	{
		Name: "WorkloadDisruptedAcrossDomains", HasCulprit: true, Wait: 10 * time.Minute, HeldBackBy: []string{"WorkloadDown"}, PerTopologyKey: true,
		Cases:     []Case{{Problem: "DisruptedAcrossDomains", Severity: Warning}},
		FiresWhen: "Pods are down in more domains than it tolerates",
		Summary:   "%s is disrupted in too many failure domains at once.",
		Lead:      "It has unready or terminating pods in " + count + " of its {{ $labels.topology_key }} domains, more than it tolerates. Pause drains and rollouts. ",
		Findings:  podsFailing,
	},
}

var predictionAlerts = []Alert{
	{
		Name: "WorkloadRolloutWillDeadlock", Wait: 30 * time.Minute, HeldBackBy: []string{"WorkloadRolloutDeadlocked"},
		Cases:     []Case{{Problem: "RolloutWillDeadlock", Severity: Info}},
		FiresWhen: "The next rollout would not finish",
		Summary:   "The next rollout of %s would not finish.", Findings: deadlocks,
	},
	{
		Name: "WorkloadWillNotFit", Wait: 2 * time.Minute, HeldBackBy: []string{"WorkloadPortConflict"},
		Cases:     []Case{{Problem: "WillNotFit", Severity: Warning}, {Problem: "MayNotFit", Severity: Info, When: "if the flags count on nodes that would mend it"}},
		FiresWhen: "A manifest would not get all of its pods (`check --manifest` only)",
		Summary:   "%s would not get all of its pods.", Lead: "As the cluster stands, this release would not run in full. ",
	},
	{
		Name: "WorkloadWillPreempt", Wait: 2 * time.Minute,
		Cases:     []Case{{Problem: "WillPreempt", Severity: Info}},
		FiresWhen: "A manifest's pods would take the room of others (`check --manifest` only)",
		Summary:   "%s would preempt other pods.", Lead: count + " pod" + plural + " would be preempted. ",
	},
}

var jobAlerts = []Alert{
	{
		Name: "WorkloadJobWaiting", HasCulprit: true, Wait: time.Minute,
		Cases:     []Case{{Problem: "JobWaiting", Severity: Warning}},
		FiresWhen: "A Job has had no running pod for 15 minutes",
		Summary:   "%s is waiting to run.", Lead: since("Waiting", "No pod has run for "+age+". "), Findings: podsFailing,
	},
	{
		Name: "WorkloadJobStalled", HasCulprit: true, Wait: time.Minute, HeldBackBy: []string{"WorkloadJobWaiting"},
		Cases:     []Case{{Problem: "JobStalled", Severity: Warning}},
		FiresWhen: "A Job still runs, but for 15 minutes has been unable to finish",
		Summary:   "%s runs, but cannot finish.",
	},
	{
		Name: "WorkloadJobFailed", HasCulprit: true, Wait: time.Minute,
		Cases:     []Case{{Problem: "JobFailed", Severity: Warning}},
		FiresWhen: "A Job has failed, and no later run of its CronJob or other origin has succeeded",
		Summary:   "%s has failed{{ if gt $value 1.0 }} " + count + " times{{ end }}.", Lead: since("Failed", "Its latest run failed "+age+" ago. "),
	},
	{
		Name:      "WorkloadJobOverdue",
		Cases:     []Case{{Problem: "JobOverdue", Severity: Warning}},
		FiresWhen: "A Job has run for its `max-runtime`, or else its `activeDeadlineSeconds`, or else 12 hours",
		Summary:   "%s has run for too long.",
	},
	{
		Name: "WorkloadScheduleMissed", HasCulprit: true, Wait: time.Minute, HeldBackBy: []string{"WorkloadJobWaiting", "WorkloadJobStalled", "WorkloadJobFailed", "WorkloadJobOverdue"},
		Cases:     []Case{{Problem: "ScheduleMissed", Severity: Warning}},
		FiresWhen: "A CronJob does not run when it should",
		Summary:   "%s does not run on schedule.", Lead: "It has missed its schedule. ",
	},
}

// since gives a sentence the seconds for which a condition has held, as .Value.
func since(condition, sentence string) string {
	return `{{ range printf "max(time()-workload_condition_since_timestamp_seconds{%s,condition='` + condition + `'})" $w | query }}` + sentence + `{{ end }}`
}

var servingAlerts = []Alert{
	{
		Name: "WorkloadUnreachable", Wait: 5 * time.Minute,
		Cases:     []Case{{Problem: "Unreachable", Severity: Warning}},
		FiresWhen: "Pods are available, and none of the Services meant for them leads to them",
		Summary:   "%s runs, but no Service leads to it.", Lead: count + " Service" + plural + " cannot reach it. ",
	},
	{
		Name: "WorkloadCannotScale", Wait: 15 * time.Minute, HeldBackBy: []string{"WorkloadDown"},
		Cases:     []Case{{Problem: "CannotScale", Severity: Warning}},
		FiresWhen: "Its autoscaler wants more than its maximum, or cannot compute a count",
		Summary:   "%s cannot scale with its load.",
	},
	{
		Name: "WorkloadPodStuckTerminating", Wait: 5 * time.Minute,
		Cases:     []Case{{Problem: "PodStuckTerminating", Severity: Warning}},
		FiresWhen: "A pod on a live node has outlived its grace period by an hour",
		Summary:   "%s has a pod that does not finish terminating.", Lead: count + " pod" + plural + " should have gone an hour ago or more. ",
	},
}

var resourceAlerts = []Alert{
	{
		Name: "WorkloadResizeStuck", Wait: 5 * time.Minute,
		Cases:     []Case{{Problem: "ResizeStuck", Severity: Warning}},
		FiresWhen: "An in-place resize does not finish",
		Summary:   "%s has a pod whose in-place resize is stuck.", Lead: count + " pod" + plural + " cannot be resized. ",
	},
	{
		Name: "WorkloadVolumeResizeStuck", Wait: time.Hour,
		Cases:     []Case{{Problem: "VolumeResizeStuck", Severity: Warning}},
		FiresWhen: "A claim asks for more than it has",
		Summary:   "%s has a volume claim that does not grow.", Lead: count + " claim" + plural + " did not grow. ",
	},
	{
		Name: "WorkloadVolumeClaimOrphaned", Wait: time.Hour,
		Cases:     []Case{{Problem: "VolumeClaimOrphaned", Severity: Info}},
		FiresWhen: "Claims outlive a scale-down",
		Summary:   "%s has left volume claims behind.",
		Lead: `{{ range printf "sum(max by (template) (workload_volume_orphaned_bytes{%s}))" $w | query }}{{ humanize1024 .Value }}B is held by ` +
			count + " claim" + plural + ". {{ end }}",
	},
}

var drainAlerts = []Alert{
	{
		Name: "WorkloadBlocksDrain", Wait: 15 * time.Minute,
		Cases:     []Case{{Problem: "BlocksDrain", Severity: Warning}},
		FiresWhen: "A budget, or Karpenter's annotation, keeps a pod on a node that is being drained",
		Summary:   "%s blocks the draining of a node.",
		Lead: `{{ range printf "topk(1, workload_drain_blocked_pods{%s})" $w | query }}{{ or .Labels.poddisruptionbudget "An annotation" }} keeps ` +
			`{{ .Value }} pod{{ if ne .Value 1.0 }}s{{ end }} on draining nodes. {{ end }}`,
	},
	{
		Name: "WorkloadWillBlockDrain", Wait: 30 * time.Minute, HeldBackBy: []string{"WorkloadBlocksDrain"},
		Cases:     []Case{{Problem: "WillBlockDrain", Severity: Info}},
		FiresWhen: "The next drain would not finish",
		Summary:   "%s would block the draining of its nodes.", Lead: "The next drain of one of its nodes would not finish. ",
		Findings: []string{"BlocksDrain", "WillBlockDrain"},
	},
}

var topologyAlerts = []Alert{
	{
		Name: "WorkloadTopologySkewed", Wait: 15 * time.Minute, PerTopologyKey: true,
		Cases:     []Case{{Problem: "TopologySkewed", Severity: Warning}, {Problem: "PreferredSpreadSkewed", Severity: Info, When: "for `ScheduleAnyway`"}},
		FiresWhen: "It breaks its own spread constraint",
		Summary:   "%s breaks its spread constraint on {{ $labels.topology_key }}.",
		Lead:      "Its skew is " + count + `. {{ range printf "min(workload_topology_surviving_pods{%s})" $w | query }}Losing a domain can leave {{ .Value }} ready. {{ end }}`,
	},
	{
		Name: "WorkloadInOneFailureDomain", Wait: 15 * time.Minute, HeldBackBy: []string{"WorkloadTopologySkewed"}, PerTopologyKey: true,
		Cases:     []Case{{Problem: "InOneFailureDomain", Severity: Warning}, {Problem: "InOneDomainNoConstraint", Severity: Info, When: "without a spread constraint"}},
		FiresWhen: "All pods are in one domain",
		Summary:   "%s runs in a single {{ $labels.topology_key }}.", Lead: "0 of " + count + " pods survive the loss of one domain. ",
	},
	{
		Name: "WorkloadOnOneNode", Wait: 15 * time.Minute, HeldBackBy: []string{"WorkloadInOneFailureDomain"},
		Cases:     []Case{{Problem: "OnOneNode", Severity: Info}},
		FiresWhen: "All pods are on one node",
		Summary:   "%s runs on a single node.", Lead: "0 of " + count + " pods survive the loss of one node. ",
	},
	{
		Name: "WorkloadMajorityInOneDomain", Wait: 15 * time.Minute, PerTopologyKey: true,
		Cases:     []Case{{Problem: "MajorityInOneDomain", Severity: Info}},
		FiresWhen: "A quorum would go with one domain",
		Summary:   "%s has most of its pods in one {{ $labels.topology_key }}.", Lead: count + " of its pods are in one domain. ",
	},
}
