package finding

import (
	"fmt"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

func drainFinding(w Writer, drain *derive.Drain) Finding {
	if len(drain.Blocked) == 0 {
		return eviction(w, choose(drain.Strict[0].Uncounted, "Its pods cannot be evicted", "Its pods could never be evicted"), drain.Strict)
	}
	pod := drain.Blocked[0]
	node := "the cordoned node " + pod.NodeName
	if drainer := w.view.Placement.DrainerOf(pod.Node); drainer != placement.ByCordon {
		node = "node " + pod.NodeName + ", which " + choose(drainer == placement.ByDeletion, "is being deleted", drainers[drainer]+" is draining")
	}
	if len(drain.BlockedBy) > 0 {
		return blockedPod(w, pod, node, drain.BlockedBy)
	}
	return Finding{
		Cause: "DoNotDisrupt", Pod: pod.Name, Node: pod.NodeName, Evidence: notEvicted(pod, node) + ": it has the annotation " + cluster.AnnotationDoNotDisrupt + ".",
		Remedy: "Once the pod may move, take the annotation off: " + kubectl(pod.Namespace, "annotate pod", pod.Name, cluster.AnnotationDoNotDisrupt+"-"),
	}
}

var drainers = map[placement.Drainer]string{placement.ByKarpenter: "Karpenter", placement.ByClusterAutoscaler: "cluster-autoscaler"}

func notEvicted(pod *cluster.PodInfo, node string) string {
	return "Pod " + pod.Name + " cannot be evicted from " + node
}

func blockedPod(w Writer, pod *cluster.PodInfo, node string, budgets []*derive.Budget) Finding {
	found := eviction(w, notEvicted(pod, node), budgets)
	if !pod.Ready && len(budgets) == 1 && !budgets[0].SyncFailed {
		found.Remedy = "The pod is not Ready, so set unhealthyPodEvictionPolicy: AlwaysAllow on the budget, or mend the pod."
	}
	found.Pod, found.Node = pod.Name, pod.NodeName
	return found
}

// eviction explains why the budgets that cover a pod allow no eviction.
func eviction(w Writer, statement string, budgets []*derive.Budget) Finding {
	if len(budgets) > 1 {
		var names []string
		for _, budget := range budgets {
			names = append(names, budget.Name)
		}
		return Finding{
			Cause: "OverlappingBudgets", Evidence: statement + ": the PodDisruptionBudgets " + list(names) + " cover the same pod, which the eviction API refuses.",
			Remedy: "Delete all but one of them, or narrow their selectors.",
		}
	}
	budget := budgets[0]
	subject := statement + ": " + budgetRule(budget)
	found := Finding{Cause: "BudgetTooStrict", Detail: w.detail(func() string {
		return fmt.Sprintf("It requires %s and has %d.", count(budget.Required, "healthy pod"), budget.Healthy)
	})}
	switch {
	case budget.Unscalable:
		found = unscalable(subject, budget)
	case budget.Strict() && budget.Uncounted:
		found.Evidence = subject + ", which allows no eviction with the pods that exist. Whether some are missing is not known."
		found.Remedy = "Bring back any pod that is missing, or else loosen the budget. The exporter can tell which if --custom-workload names this kind."
	case budget.Strict():
		found.Evidence = subject + ", which allows no eviction even when every pod is healthy."
		found.Remedy = "Set maxUnavailable: 1 on the budget in place of that."
		if minimum := budget.MinAvailable; minimum != nil && !minimum.Percent {
			found.Remedy = fmt.Sprintf("Run %d or more replicas, or set maxUnavailable: 1 on the budget in place of minAvailable.", minimum.Value+1)
		}
	default:
		found.Cause, found.Evidence = "BudgetUsedUp", subject+", and unavailable pods have used that up."
		found.Remedy = "Get the unavailable pods running, and the drain goes on by itself."
	}
	return found
}

func unscalable(subject string, budget *derive.Budget) Finding {
	found := Finding{
		Cause: "BudgetTooStrict", Evidence: subject + ", which Kubernetes cannot work out for the pods of a Job or a DaemonSet.",
		Remedy: "Give the budget a whole number as minAvailable, or narrow its selector.",
	}
	if holder := budget.WithoutScale; holder != nil {
		found.Evidence = subject + ", which Kubernetes cannot work out, since it also selects the pods of " + holder.String() + ", which has no scale."
		found.Remedy = sentences(found.Remedy, choose(holder.HasJobs(), "Pods that have finished count too, so deleting a finished Job may be enough.", ""))
	} else if budget.SyncFailed {
		found.Evidence = subject + ", and its controller reports SyncFailed, which allows no eviction."
		found.Remedy = "Narrow its selector to pods whose controller has a scale. Its condition names the one that has none: " + kubectl(budget.Namespace, "get pdb", budget.Name, "-o yaml")
	}
	return found
}

func budgetRule(budget *derive.Budget) string {
	name, value := "minAvailable", budget.MinAvailable
	if budget.MaxUnavailable != nil {
		name, value = "maxUnavailable", budget.MaxUnavailable
	}
	if value == nil {
		return "PodDisruptionBudget " + budget.Name + " sets neither minAvailable nor maxUnavailable"
	}
	return fmt.Sprintf("PodDisruptionBudget %s has %s: %d%s", budget.Name, name, value.Value, choose(value.Percent, "%", ""))
}
