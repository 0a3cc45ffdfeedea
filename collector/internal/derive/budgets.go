package derive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Budget is a PodDisruptionBudget with its counts, worked out as the disruption controller does.
// It is counted once it is found to be the only budget of some pod, since two on one pod refuse every eviction.
type Budget struct {
	*cluster.DisruptionBudget
	// Expected is how many pods it should cover, Required how many must stay healthy, and Healthy how many are.
	Expected, Required, Healthy int
	// AtFullHealth is what Healthy would be if every workload had all of its pods.
	AtFullHealth int
	// Unscalable is set if it needs a replica count from a Job or a DaemonSet, or if its controller says that it fails. That allows no eviction.
	Unscalable bool
	// WithoutScale is the first of those Jobs and DaemonSets, if it is known.
	WithoutScale *cluster.Workload
	// FinishedOn is set if all that makes it fail is the finished pods of Jobs, and holds their nodes.
	FinishedOn []int32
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

// NewGuard counts what the scheduler would take from each budget, were it to preempt the pods that it asks about.
func (v *View) NewGuard() placement.Guard {
	var taken map[*Budget]int
	return func(pod *cluster.PodInfo) bool {
		budgets := BudgetsOf(v, pod)
		if len(budgets) != 1 {
			return len(budgets) > 1
		}
		if taken == nil {
			taken = map[*Budget]int{}
		}
		taken[budgets[0]]++
		return !budgets[0].allows(budgets[0].Healthy - taken[budgets[0]] + 1)
	}
}

// noteUnscalable seeks the pods by their templates, since a finished pod's labels are not kept.
func (b *Budget) noteUnscalable(v *View) {
	first, _ := slices.BinarySearchFunc(v.Workloads, b.Namespace, func(workload *cluster.Workload, namespace string) int {
		return strings.Compare(workload.Namespace, namespace)
	})
	note := func(workload *cluster.Workload, controller *cluster.Controller) {
		if controller == nil || controller.Kind != cluster.KindJob && controller.Kind != cluster.KindDaemonSet ||
			controller.Template == nil || !b.Selector.Matches(*controller.Template.Labels) {
			return
		}
		b.WithoutScale = cmp.Or(b.WithoutScale, workload)
		if !b.Unscalable {
			for _, pod := range v.FinishedPodsOf(controller.Key) {
				b.FinishedOn = append(b.FinishedOn, v.Nodes.Index(pod.NodeName))
			}
		}
	}
	for _, workload := range v.Workloads[first:] {
		if workload.Namespace != b.Namespace {
			break
		}
		note(workload, workload.Controller)
		for _, child := range workload.Children {
			note(workload, child)
		}
	}
	b.Unscalable = true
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
	if budget.Unscalable || record.SyncFailed {
		budget.noteUnscalable(v)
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
