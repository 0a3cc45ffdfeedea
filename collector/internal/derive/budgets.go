package derive

import (
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Budget is a PodDisruptionBudget with its counts, worked out as the disruption controller does.
// It is counted once it is found to be the only budget of some pod, since two on one pod refuse every eviction.
type Budget struct {
	*cluster.DisruptionBudget
	// Expected is how many pods it should cover, Required how many must stay healthy, and Healthy how many are.
	Expected, Required, Healthy int
	// AtFullHealth is what Healthy would be if every workload had all of its pods.
	AtFullHealth int
	// Unscalable is set if it needs a replica count from a Job or a DaemonSet. The controller then allows no eviction.
	Unscalable bool
	// Uncounted is set if AtFullHealth is only the pods that exist, since nothing says how many a workload wants.
	Uncounted bool

	counted bool
}

func (b *Budget) allows(healthy int) bool {
	return !b.Unscalable && b.Expected > 0 && healthy > b.Required
}

// Strict reports whether the budget would allow no eviction even at full health.
func (b *Budget) Strict() bool { return !b.allows(b.AtFullHealth) }

// IsHealthy reports whether a budget counts the pod as healthy.
func IsHealthy(pod *cluster.PodInfo) bool { return pod.Ready && !pod.Terminating() && !pod.Gone }

// MayEvict applies the eviction API's rules to a pod and the budgets that cover it.
func MayEvict(pod *cluster.PodInfo, budgets []*Budget) bool {
	switch {
	case pod.Phase == cluster.PhasePending || pod.Terminating() || len(budgets) == 0:
		return true
	case len(budgets) > 1:
		return false
	}
	budget := budgets[0]
	if !pod.Ready && (budget.EvictsUnhealthy || !budget.Unscalable && budget.Required > 0 && budget.Healthy >= budget.Required) {
		return true
	}
	return budget.allows(budget.Healthy)
}

// budgetIndex holds the budgets of a namespace.
type budgetIndex struct {
	all, counted cluster.SelectorIndex[*Budget]
}

// namedBudgets bounds how many of a pod's budgets are sought. A thousand may select it.
const namedBudgets = 4

// BudgetsOf returns the budgets that cover a pod, or the first few by name.
func BudgetsOf(v *View, pod *cluster.PodInfo) (covering []*Budget) {
	records := v.Budgets[pod.Namespace]
	if len(records) == 0 {
		return nil
	}
	index := v.budgets[pod.Namespace]
	if index == nil {
		index = &budgetIndex{}
		for _, record := range records {
			index.all.Add(record.Selector, &Budget{DisruptionBudget: record})
		}
		v.budgets[pod.Namespace] = index
	}
	for candidates := range index.all.Candidates(*pod.Labels) {
		for i, enough := 0, len(covering)+namedBudgets; i < len(candidates) && len(covering) < enough; i++ {
			if candidates[i].Selector.Matches(*pod.Labels) {
				covering = append(covering, candidates[i])
			}
		}
	}
	if len(covering) == 1 && !covering[0].counted {
		countBudget(v, covering[0])
		index.counted.Add(covering[0].Selector, covering[0])
	}
	slices.SortFunc(covering, func(a, b *Budget) int { return strings.Compare(a.Name, b.Name) })
	return covering[:min(len(covering), namedBudgets)]
}

// VisitCountedBudgets visits the budgets whose Healthy must follow a change to the pod.
func VisitCountedBudgets(v *View, pod *cluster.PodInfo, visit func(*Budget)) {
	if index := v.budgets[pod.Namespace]; index != nil {
		for candidates := range index.counted.Candidates(*pod.Labels) {
			for _, budget := range candidates {
				if budget.Selector.Matches(*pod.Labels) {
					visit(budget)
				}
			}
		}
	}
}

func countBudget(v *View, budget *Budget) {
	budget.counted = true
	record, lasting, pods := budget.DisruptionBudget, map[*cluster.Workload]int{}, 0
	v.Placement.VisitMatching(record.Namespace, record.Selector, func(pod *cluster.PodInfo) {
		if pod.Gone {
			return
		}
		pods++
		matched := lasting[pod.Workload]
		if !pod.Terminating() {
			matched++
		}
		if lasting[pod.Workload] = matched; IsHealthy(pod) {
			budget.Healthy++
		}
	})
	for workload, matched := range lasting {
		budget.addWorkload(workload, matched)
	}
	switch minimum := record.MinAvailable; {
	case record.MaxUnavailable != nil:
		budget.Required = max(0, budget.Expected-record.MaxUnavailable.Ceil(budget.Expected))
	case minimum == nil:
		budget.Expected, budget.Unscalable = 0, false
	case minimum.Percent:
		budget.Required = minimum.Ceil(budget.Expected)
	default:
		budget.Expected, budget.Required, budget.Unscalable = max(pods, budget.AtFullHealth), int(minimum.Value), false
	}
}

func (b *Budget) addWorkload(workload *cluster.Workload, matched int) {
	switch {
	case workload != nil && workload.Name == "": // the controller passes over pods that have no owner
		b.AtFullHealth += matched
	case workload == nil || workload.Controller == nil:
		b.Expected, b.AtFullHealth = b.Expected+matched, b.AtFullHealth+matched
	case workload.HasJobs() || workload.Is(cluster.KindDaemonSet):
		b.Unscalable, b.AtFullHealth = true, b.AtFullHealth+matched
	default:
		desired := workload.Controller.Desired()
		b.Expected, b.Uncounted = b.Expected+desired, b.Uncounted || workload.CountsItsPods()
		// A budget may pick only some of a workload's pods, such as a database's primary.
		if matched < desired && slices.ContainsFunc(workload.Pods, func(pod *cluster.PodInfo) bool { return !b.Selector.Matches(*pod.Labels) }) {
			desired = matched
		}
		b.AtFullHealth += desired
	}
}

// Drain is what a workload's budgets do to the draining of its nodes.
type Drain struct {
	// Blocked holds the pods on cordoned nodes that may not be evicted, oldest first, and BlockedBy the budgets of the first.
	Blocked   []*cluster.PodInfo
	BlockedBy []*Budget
	// Strict holds a budget that allows no eviction even at full health, or the several that cover one pod.
	Strict []*Budget
}

// Drained reports whether a drain evicts the workload's pods.
func Drained(workload *cluster.Workload) bool {
	return workload.Type != cluster.KindDaemonSet.Type() && workload.Type != cluster.TypeStaticPod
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
	if len(v.Budgets[workload.Namespace]) == 0 || workload.Partial || workload.Incomplete || !Drained(workload) {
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
	for i, pod := range workload.Pods {
		if i == 0 || pod.Labels != workload.Pods[i-1].Labels {
			budgets = BudgetsOf(v, pod)
		}
		if !pod.Terminating() {
			consider(budgets)
		}
		if v.Placement.CordonedNodes().Has(pod.Node) && !MayEvict(pod, budgets) {
			drain.Blocked = append(drain.Blocked, pod)
		}
	}
	if len(drain.Blocked)+len(drain.Strict) == 0 {
		return nil
	}
	if slices.SortFunc(drain.Blocked, cluster.CompareAge); len(drain.Blocked) > 0 {
		drain.BlockedBy = BudgetsOf(v, drain.Blocked[0])
	}
	return new(drain)
}
