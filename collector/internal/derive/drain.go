package derive

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Drain is what a workload does to the draining of its nodes.
type Drain struct {
	// Blocked holds the pods that may not be evicted from nodes that are being drained, oldest first.
	Blocked []*cluster.PodInfo
	// BlockedBy holds the budgets of the first. It is empty if that pod's annotation holds Karpenter off.
	BlockedBy []*Budget
	// Strict holds a budget that allows no eviction even at full health, or the several that cover one pod.
	Strict []*Budget
}

// movedByOperator reports whether the budget guards a CloudNativePG primary, whose role its operator gives to a replica when the node is cordoned.
func movedByOperator(budget *Budget, workload *cluster.Workload) bool {
	has := func(accept func(cluster.Requirement) bool) bool { return slices.ContainsFunc(budget.Selector, accept) }
	return len(workload.Pods) > 1 && has(func(term cluster.Requirement) bool { return term.Key == "cnpg.io/cluster" }) &&
		has(func(term cluster.Requirement) bool {
			return (term.Key == "cnpg.io/instanceRole" || term.Key == "role") && slices.Equal(term.Values, []string{"primary"})
		})
}

// DrainOf returns nil for a workload that stands in the way of no drain.
func DrainOf(v *View, workload *cluster.Workload) *Drain {
	if workload.Partial || workload.Incomplete || workload.StaysOnItsNodes() {
		return nil
	}
	var drain Drain
	consider := func(budgets []*Budget) {
		strict := len(budgets) > 1 || len(budgets) == 1 && budgets[0].Strict() && !movedByOperator(budgets[0], workload)
		if strict && (drain.Strict == nil || budgets[0].Name < drain.Strict[0].Name) {
			drain.Strict = budgets
		}
	}
	var budgets []*Budget
	drained := v.Placement.DrainedNodes()
	for i, pod := range workload.Pods {
		if i == 0 || pod.Labels != workload.Pods[i-1].Labels {
			budgets = BudgetsOf(v, pod)
		}
		if !pod.Terminating() {
			consider(budgets)
		}
		if drained.Has(pod.Node) && awaited(v, pod) && (holdsOffKarpenter(v, pod) || !MayEvict(pod, budgets)) {
			drain.Blocked = append(drain.Blocked, pod)
		}
	}
	if len(drain.Blocked)+len(drain.Strict) == 0 {
		return nil
	}
	if slices.SortFunc(drain.Blocked, cluster.CompareAge); len(drain.Blocked) > 0 && !holdsOffKarpenter(v, drain.Blocked[0]) {
		drain.BlockedBy = BudgetsOf(v, drain.Blocked[0])
	}
	return new(drain)
}

// awaited reports whether whoever drains the pod's node waits for it to go.
func awaited(v *View, pod *cluster.PodInfo) bool {
	return v.Placement.DrainerOf(pod.Node) != placement.ByKarpenter || !placement.LeftByKarpenter(pod) || v.Nodes.List[pod.Node].Unschedulable
}

// holdsOffKarpenter is false for a run, since waiting for its end is what the annotation is for.
func holdsOffKarpenter(v *View, pod *cluster.PodInfo) bool {
	return v.Now < pod.KeptUntil && v.Placement.DrainerOf(pod.Node) == placement.ByKarpenter && !placement.LeftByKarpenter(pod) &&
		!pod.Terminating() && !pod.Owner.Is(cluster.KindJob) && !pod.IsLoneRun()
}
