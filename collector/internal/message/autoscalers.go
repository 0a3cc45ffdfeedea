package message

// These are the known forms of what the node autoscalers write on a pod that has no node.

const (
	karpenterScheduling = "karpenter pkg/controllers/provisioning/scheduling/"
	scaleUpStatus       = "cluster-autoscaler processors/status/eventing_scale_up_processor.go"
	skippedGroups       = "cluster-autoscaler core/scaleup/orchestrator/skippedreasons.go"

	awaitNodeClaim = "Wait for it. If it does not come, see how far it has got: kubectl describe nodeclaim $1"
	raisePoolLimit = "Raise spec.limits of NodePool $1, or free room in that pool."
	noSuitablePool = "Correct the pod's selector, affinity or tolerations, or make a NodePool that suits them."
	showStatus     = "kubectl -n kube-system describe configmap cluster-autoscaler-status"
)

// Karpenter names a NodeClaim, or lists a reason for each NodePool.
var Karpenter = &Source{Name: "Karpenter", component: "Karpenter", wrapper: layers(`Failed to schedule pod, `), separator: pattern(`; `), forms: []form{
	{upstream: karpenterScheduling + "events.go", pattern: pattern(`^Pod should schedule on: nodeclaim/<name>`), phrase: "NodeClaim $1", remedy: awaitNodeClaim},
	{upstream: karpenterScheduling + "events.go", pattern: pattern(`^Pod should schedule on: node/<name>`),
		phrase: "node $1", remedy: "Wait for it. If the pod stays Pending, see what keeps that node closed: kubectl describe node $1"},
	{upstream: karpenterScheduling + "scheduler.go", pattern: pattern(`^all available instance types exceed limits for nodepool(?: \(NodePool=|: ")<name>`), alone: true,
		phrase: "every instance type would exceed the limits of its pool (NodePool=$1)", remedy: raisePoolLimit},
	{upstream: karpenterScheduling + "scheduler.go", pattern: pattern(`^node limits have been exhausted for nodepool \(NodePool=<name>`), alone: true,
		phrase: "its pool has reached its limit on nodes (NodePool=$1)", remedy: raisePoolLimit},
	{upstream: karpenterScheduling + "nodeclaim.go", pattern: pattern(`no instance type (?:has the required offering|which met the scheduling requirements and had enough resources, had a required offering)`), partial: true,
		phrase: "no instance type that would do is on offer", remedy: "Let the NodePool use more instance types, zones or capacity types."},
	{upstream: karpenterScheduling + "topology.go", pattern: pattern(`unsatisfiable topology constraint`), partial: true,
		phrase: "a new node could not meet its spread constraint or affinity", remedy: "Let the NodePool use the domain that the pod needs, or relax that rule."},
	{upstream: "karpenter pkg/controllers/provisioning/provisioner.go", pattern: pattern(`no (?:dynamic )?nodepools found|nodepool requirements filtered out`),
		phrase: "no NodePool is ready and has an instance type", remedy: "Check the NodePools and their node classes: kubectl get nodepools"},
	{upstream: karpenterScheduling + "nodeclaim.go", pattern: pattern(`no instance type `), general: true, partial: true,
		phrase: "no instance type is large enough and meets its requirements", remedy: "Lower the pod's requests, or let the NodePool use other instance types."},
	{upstream: karpenterScheduling + "nodeclaim.go", pattern: pattern(`incompatible (?:volume )?requirements`), general: true, partial: true,
		phrase: "a NodePool does not meet its requirements", remedy: noSuitablePool},
	{upstream: "karpenter pkg/scheduling/taints.go", pattern: pattern(`did not tolerate`), general: true, partial: true, phrase: "a NodePool has a taint that keeps it off", remedy: noSuitablePool},
}}

// ClusterAutoscaler names a node group, or lists the reasons of all groups.
var ClusterAutoscaler = &Source{Name: "ClusterAutoscaler", component: "cluster-autoscaler", wrapper: layers(), separator: pattern(`, `), forms: []form{
	{upstream: scaleUpStatus, pattern: pattern(`^[Pp]od triggered scale-up: \[\{(?:https://[\w./-]+/)?<key> \d+->`),
		phrase: "node group $1 is growing", remedy: "Wait for it. If it does not come, check that group with your provider: " + showStatus},
	{upstream: skippedGroups, pattern: pattern(`max node group size reached`), alone: true,
		phrase: "max node group size reached", remedy: "Raise the maximum size of a node group that the pod can use, or free room in it."},
	{upstream: skippedGroups, pattern: pattern(`max cluster .*limit reached|max total nodes in cluster reached|exceeded quota`), alone: true, partial: true,
		phrase: "a limit on the cluster's size is reached", remedy: "Raise that limit of the autoscaler, or scale down other workloads."},
	{upstream: skippedGroups, pattern: pattern(`in backoff after failed scale-up`), alone: true,
		phrase: "it is backing off after a failed scale-up", remedy: "Look for a quota or a shortage at your provider: " + showStatus},
	{upstream: skippedGroups, pattern: pattern(`not ready for scale-up`), alone: true,
		phrase: "a node group is not ready for scale-up", remedy: "Repair or remove that group's nodes that are not Ready: " + showStatus},
	{upstream: scaleUpStatus, pattern: pattern(`Insufficient `),
		phrase: "a new node would be too small for it", remedy: "Lower the pod's requests, or make a node group with larger machines."},
	{upstream: scaleUpStatus, pattern: pattern(`node\(s\) (?:had|didn't)`), partial: true,
		phrase: "the rules of scheduling would keep it off a new node", remedy: "Correct the pod's rules of placement, or make a node group that suits them."},
}}
