package metrics

import "github.com/workloadexporter/workload_exporter/collector/internal/cluster"

// LeftOutWithout tells people which gauges go when a kind is unknown.
var LeftOutWithout = [cluster.KindCount]string{
	cluster.KindNode: "workload_topology_*, workload_port_conflict_*, workload_rollout_*, workload_node_resource_*, " +
		"the causes that need a node, such as NodeNotReady, workload_condition and workload_replicas_* of DaemonSets unless a dump or one list has their status, " +
		"and workload_volume_* where a volume is tied to nodes",
	cluster.KindNamespace:             "workload_rollout_* where an anti-affinity term selects namespaces by label",
	cluster.KindPod:                   "every workload_* gauge",
	cluster.KindDeployment:            "workload_condition*, workload_replicas_* and workload_rollout_* of Deployments",
	cluster.KindReplicaSet:            "every workload_* gauge of Deployments, ReplicaSets and other owners of ReplicaSets",
	cluster.KindReplicationController: "every workload_* gauge of ReplicationControllers and their owners",
	cluster.KindStatefulSet:           "workload_condition*, workload_replicas_*, workload_volume_* and workload_topology_max_disrupted_domains of StatefulSets",
	cluster.KindDaemonSet:             "workload_condition*, workload_replicas_* and workload_rollout_* of DaemonSets",
	cluster.KindControllerRevision:    "workload_condition*, workload_replicas_* and workload_rollout_* of DaemonSets that have a pod of an earlier template",
	cluster.KindJob:                   "every workload_* gauge of Jobs and CronJobs",
	cluster.KindCronJob:               "workload_condition* and workload_replicas_available of CronJobs",
	cluster.KindClaim:                 "workload_volume_*, VolumesBound, and workload_unavailable_pods for unplaced pods that mount a claim",
	cluster.KindVolume:                "workload_volume_*, VolumesBound, and workload_unavailable_pods for unplaced pods, where a claim is bound",
	cluster.KindStorageClass:          "workload_volume_*, VolumesBound, and workload_unavailable_pods for unplaced pods, where a claim is pending",
	cluster.KindDisruptionBudget:      "workload_drain_*, and the budgets in whatif",
	cluster.KindQuota:                 "the cause Quota of workload_rollout_deadlock_predicted, and quotas in check --manifest",
	cluster.KindCSINode:               "the limit on a node's attached volumes, in findings, predictions and whatif",
	cluster.KindService:               "the problem Unreachable, and the workload behind a webhook that does not answer, so the webhook itself is the culprit",
	cluster.KindAutoscaler:            "the problem CannotScale",
	cluster.KindLimitRange:            "the defaults and bounds of LimitRanges in check --manifest",
	cluster.KindPriorityClass:         "the priority of a template whose class no running pod has",
	cluster.KindRuntimeClass:          "the overhead and the rules of placement that a template gets from its RuntimeClass",
	cluster.KindEvent:                 "the details of findings that only Events give, such as a failing probe or mount, the culprits that those name, and the early alert for a pod that gets no sandbox",
}
