package finding

import (
	"cmp"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// NoNodeFor explains a replacement that no node takes. The workload that preempted its forerunner may be nil.
func (w Writer) NoNodeFor(workload *cluster.Workload, pod *cluster.PodInfo, cause cluster.Cause, obstacles []placement.Obstacle, preemptor *cluster.Workload) Finding {
	subject := "The replacement of pod " + pod.Name
	found := w.Unplaced(workload, subject, pod, obstacles)
	found.Cause, found.Evidence = cause.String(), cmp.Or(found.Evidence, subject+" fits no node.")
	found.Remedy = cmp.Or(found.Remedy, generalRemedies[cause])
	if cause == cluster.CauseNoEligibleNode {
		found.Remedy = "Add a node that it can use first, or widen its selector or tolerations."
	}
	if preemptor != nil {
		found.Evidence = sentences(capitalised(preemptor.String())+" has a higher priority and takes its room.", found.Evidence)
	}
	return found.bounded()
}

// NotReplaced explains a pod that goes, or goes dark, without a successor.
func (w Writer) NotReplaced(workload *cluster.Workload, pod *cluster.PodInfo) Finding {
	found := Finding{Cause: cluster.CauseNodeNotReady.String()}
	switch {
	case workload.Name == "":
		found.Cause, found.Evidence = "NoController", "Pod "+pod.Name+" has no controller, so nothing replaces it."
		found.Remedy = "Run it from a Deployment or a Job, or create it again by hand."
	case placement.StaysOnLostNode(pod):
		found.Evidence = "Pod " + pod.Name + " tolerates an unreachable node for ever, so it stays on " + pod.NodeName + " and is not replaced."
		found.Remedy = "Give that toleration a tolerationSeconds."
	default:
		found.Evidence = "Pod " + pod.Name + " stays terminating on the lost node " + pod.NodeName + ", and its controller does not replace a pod that may still be running."
		found.Remedy = "Once the machine is known to be off, delete the node or taint it node.kubernetes.io/out-of-service. Until then, the other pods must be enough."
	}
	return found.bounded()
}

// ReplacementRefused explains a replacement that a quota does not admit.
func (w Writer) ReplacementRefused(limit *derive.QuotaLimit) Finding {
	return Finding{
		Cause: cluster.CauseQuota.String(), Evidence: "Its replacement cannot be created: " + quotaClause(limit) + ". The namespace is already over it.",
		Remedy: "Raise quota " + limit.Quota.Name + " first.",
	}.bounded()
}

// HeldBack explains a pod that an ordered StatefulSet does not create.
func (w Writer) HeldBack(pod *cluster.PodInfo) Finding {
	return Finding{
		Cause: derive.ReasonPodsNotCreated, Evidence: "The StatefulSet does not create pod " + pod.Name + " again while a pod before it is not Ready.",
		Remedy: "Get the earlier pods Ready first, or use podManagementPolicy: Parallel.",
	}.bounded()
}

// Stranded explains a replacement that has a node but cannot start there.
func (w Writer) Stranded(pod *cluster.PodInfo) Finding {
	if disk, held := w.view.Placement.DiskHeld(pod); held {
		return Finding{
			Cause: cluster.CauseVolumeConflict.String(), Evidence: "The replacement of pod " + pod.Name + " cannot start: " + w.Clause(disk) + ".",
			Remedy: "Move all the pods that share the disk together, or use a ReadWriteMany volume.",
		}.bounded()
	}
	return Finding{
		Cause: cluster.CauseNodeNotReady.String(), Evidence: "The replacement of pod " + pod.Name + " is placed on node " + pod.NodeName + ", which is not Ready.",
		Remedy: "Remove the toleration that lets it use such a node.",
	}.bounded()
}

// NotEvicted explains a pod that a drain cannot evict.
func (w Writer) NotEvicted(pod *cluster.PodInfo, budgets []*derive.Budget) Finding {
	return blockedPod(w, pod, "node "+pod.NodeName, budgets).bounded()
}

// NeverGone explains a pod that is evicted from a node that is not Ready.
func (w Writer) NeverGone(pod *cluster.PodInfo) Finding {
	return Finding{
		Cause: cluster.CauseNodeNotReady.String(), Evidence: "Pod " + pod.Name + " stays terminating, because node " + pod.NodeName + " is not Ready.",
		Remedy: "Delete the node if the machine is gone, or drain with --skip-wait-for-delete-timeout.",
	}.bounded()
}

// StoppedBy explains a drain that stops halfway by what keeps its budget from recovering.
func StoppedBy(blocked, shortfall Finding) Finding {
	shortfall.Evidence = sentences(strings.Replace(blocked.Evidence, usedUp, ".", 1), shortfall.Evidence)
	return shortfall.bounded()
}

// LosesAll explains a workload whose last available pod goes before a replacement is ready.
func (w Writer) LosesAll(workload *cluster.Workload, last *cluster.PodInfo, available int) Finding {
	if workload.Controller != nil && workload.Controller.Job != nil {
		return Finding{Cause: "Interrupted", Evidence: "Pod " + last.Name + " is stopped, and its work starts again elsewhere.", Remedy: "Wait for the Job to finish if that matters."}.bounded()
	}
	if available == 1 {
		return Finding{
			Cause: "SinglePod", Evidence: "Its only available pod, " + last.Name + ", goes before the replacement is ready.",
			Remedy: "Run two or more replicas on different nodes, with a PodDisruptionBudget.",
		}.bounded()
	}
	return Finding{
		Cause: "AllPodsAtOnce", Evidence: "All of its available pods go before any replacement is ready.",
		Remedy: "Spread them over more nodes and zones, and give them a PodDisruptionBudget with maxUnavailable: 1.",
	}.bounded()
}
