package finding

import (
	"cmp"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

// Effect says why a workload blocks a drain, ends with fewer pods, or loses every pod for a while. It is empty for one that comes to no harm.
func (w Writer) Effect(effect *simulate.Effect) (found Finding) {
	switch blocked := effect.Blocked; {
	case blocked != nil && len(blocked.Budgets) == 0:
		found = Finding{
			Cause: cluster.CauseNodeNotReady.String(), Evidence: "Pod " + blocked.Pod.Name + " stays terminating, because node " + blocked.Pod.NodeName + " is not Ready.",
			Remedy: "Delete the node if the machine is gone, or drain with --skip-wait-for-delete-timeout.",
		}
	case blocked != nil && effect.Shortage == nil:
		found = blockedPod(w, blocked.Pod, "node "+blocked.Pod.NodeName, blocked.Budgets)
	case blocked != nil: // the drain stops halfway, and the shortage keeps the budget from recovering
		found = shortageFinding(w, effect.Workload, effect.Shortage)
		found.Evidence = sentences(notEvicted(blocked.Pod, "node "+blocked.Pod.NodeName)+": "+budgetRule(blocked.Budgets[0])+".", found.Evidence)
	case effect.Shortage != nil:
		found = shortageFinding(w, effect.Workload, effect.Shortage)
	case effect.LastAvailable != nil && effect.After >= effect.Before && !effect.GroupServes:
		found = losesAll(effect.Workload, effect.LastAvailable, effect.Before)
	}
	return found.bounded()
}

func shortageFinding(w Writer, workload *cluster.Workload, shortage *simulate.Shortage) Finding {
	pod := shortage.Pod
	switch {
	case shortage.Kind == simulate.NotReplaced:
		return notReplaced(workload, pod)
	case shortage.Kind == simulate.EvictionsHalted:
		return Finding{
			Cause:    cluster.CauseNodeNotReady.String(),
			Evidence: "Pod " + pod.Name + " stays on the lost node " + pod.NodeName + " and is not replaced. Kubernetes evicts no pod while every node is down, or most but not all of a zone of up to 50.",
			Remedy:   "Once the machines are known to be off, delete their nodes. Until then, the other pods must be enough.",
		}
	case shortage.Kind == simulate.JobFails:
		return jobFails(pod)
	case shortage.Kind == simulate.RefusedByQuota:
		return Finding{
			Cause: cluster.CauseQuota.String(), Evidence: "Its replacement cannot be created: " + quotaClause(shortage.Quota) + ". " +
				choose(shortage.Quota.CountsObjects(), "That counts a pod until its object is gone.", "The namespace is already over it."),
			Remedy: "Raise quota " + shortage.Quota.Quota.Name + " first.",
		}
	case shortage.Kind == simulate.HeldBack:
		return Finding{
			Cause: derive.ReasonPodsNotCreated, Evidence: "The StatefulSet does not create pod " + pod.Name + " again while a pod before it is not Ready.",
			Remedy: "Get the earlier pods Ready first, or use podManagementPolicy: Parallel.",
		}
	case shortage.Kind == simulate.Unschedulable:
		return noNodeFor(w, workload, shortage)
	case len(shortage.Obstacles) > 0:
		disk, _ := shortage.Obstacles[0].Reason.(placement.ClaimInUse)
		return Finding{
			Cause: cluster.CauseVolumeConflict.String(), Evidence: "The replacement of pod " + pod.Name + " cannot start: " + w.Clause(disk) + ".",
			Remedy: choose(shortage.HolderLost, outOfService(disk.Holder.NodeName), "Move all the pods that share the disk together, or use a ReadWriteMany volume."),
		}
	}
	return Finding{
		Cause: cluster.CauseNodeNotReady.String(), Evidence: "The replacement of pod " + pod.Name + " is placed on node " + pod.NodeName + ", which is not Ready.",
		Remedy: "Remove the toleration that lets it use such a node.",
	}
}

func noNodeFor(w Writer, workload *cluster.Workload, shortage *simulate.Shortage) Finding {
	subject := "The replacement of pod " + shortage.Pod.Name
	found := w.Unplaced(workload, subject, shortage.Pod, shortage.Obstacles)
	found.Cause, found.Evidence = shortage.Cause.String(), cmp.Or(found.Evidence, subject+" fits no node.")
	found.Remedy = cmp.Or(found.Remedy, generalRemedy(shortage.Cause, newNode{}))
	if shortage.Cause == cluster.CauseNoEligibleNode {
		node := newNodeFor(w.view, shortage.Pod)
		found.Remedy = sentences(node.or("Add a node"+node.in+" that it can use first, or widen", "Widen")+" its selector or tolerations.", node.whyNot)
	}
	if shortage.Preemptor != nil {
		found.Evidence = sentences(capitalised(shortage.Preemptor.String())+" has a higher priority and takes its room.", found.Evidence)
	}
	return found
}

func jobFails(pod *cluster.PodInfo) Finding {
	found := Finding{
		Cause: "JobFails", Evidence: "Job " + pod.Owner.Name + " fails for good when pod " + pod.Name + " is evicted, since its backoffLimit leaves no retry.",
		Remedy: "Let it finish first, or give such Jobs a podFailurePolicy that ignores the condition DisruptionTarget.",
	}
	if pod.Job().FailsByPolicy {
		found.Evidence = "Job " + pod.Owner.Name + " fails for good when pod " + pod.Name + " is evicted, since its podFailurePolicy says so."
	}
	return found
}

// notReplaced explains a pod that goes, or goes dark, without a successor.
func notReplaced(workload *cluster.Workload, pod *cluster.PodInfo) Finding {
	found := Finding{Cause: cluster.CauseNodeNotReady.String()}
	switch {
	case pod.IsLoneRun():
		found.Cause, found.Evidence = "RunLost", "Pod "+pod.Name+" is a run that no Job owns, so its work is lost and nothing is known to replace it."
		found.Remedy = "Let it finish first, or start the run again afterwards."
	case workload.Name == "":
		found.Cause, found.Evidence = "NoController", "Pod "+pod.Name+" has no controller, so nothing replaces it."
		found.Remedy = "Run it from a Deployment or a Job, or create it again by hand."
	case placement.StaysOnLostNode(pod):
		found.Evidence = "Pod " + pod.Name + " tolerates an unreachable node for ever, so it stays on " + pod.NodeName + " and is not replaced."
		found.Remedy = "Give that toleration a tolerationSeconds."
	default:
		found.Evidence = "Pod " + pod.Name + " stays terminating on the lost node " + pod.NodeName + ", and its " +
			choose(pod.Job() != nil, "Job replaces only a pod that has ended.", "controller does not replace a pod that may still be running.")
		found.Remedy = "Once the machine is known to be off, delete the node or taint it node.kubernetes.io/out-of-service. Until then, the other pods must be enough."
	}
	return found
}

// losesAll explains a workload whose last available pod goes before a replacement is ready.
func losesAll(workload *cluster.Workload, last *cluster.PodInfo, available int) Finding {
	if workload.HasJobs() {
		return Finding{Cause: "Interrupted", Evidence: "Pod " + last.Name + " is stopped, and its work starts again elsewhere.", Remedy: "Wait for the Job to finish if that matters."}
	}
	if available == 1 {
		return Finding{
			Cause: "SinglePod", Evidence: "Its only available pod, " + last.Name + ", goes before the replacement is ready.",
			Remedy: "Run two or more replicas on different nodes, with a PodDisruptionBudget.",
		}
	}
	return Finding{
		Cause: "AllPodsAtOnce", Evidence: "All of its available pods go before any replacement is ready.",
		Remedy: "Spread them over more nodes and zones, and give them a PodDisruptionBudget with maxUnavailable: 1.",
	}
}
