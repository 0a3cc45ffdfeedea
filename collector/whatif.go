package collector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
	"github.com/workloadexporter/workload_exporter/collector/internal/metrics"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

// Scenario is what to play out. Each entry of Drain and Lose is a node's name, or a label selector if it has an "=".
type Scenario struct {
	Drain, Lose []string
	// Each takes the nodes to drain one at a time, and gives each back.
	Each bool
	// Progress, if set, is told how many of the steps are done.
	Progress func(done, total int)
}

// Outcome is what a Scenario would do.
type Outcome struct {
	At      time.Time `json:"evaluated_at"`
	Drained []string  `json:"drained"`
	Lost    []string  `json:"lost"`
	Each    bool      `json:"each"`
	// StuckNodes are those whose drain does not finish.
	StuckNodes []string           `json:"stuck_nodes"`
	Workloads  []AffectedWorkload `json:"workloads"`
	// Groups has the sums of each group that has a member among the workloads.
	Groups []AffectedWorkload `json:"groups,omitempty"`
	// NotSeen names the kinds and objects that could not be read.
	NotSeen []string `json:"not_seen,omitempty"`
	// Forbidden names the kinds that could change the answer but could not be read. The answer is then uncertain.
	Forbidden []string `json:"forbidden,omitempty"`
}

// AffectedWorkload is one that has a pod on the nodes, or loses one to preemption.
type AffectedWorkload struct {
	WorkloadID
	Desired         int `json:"desired"`
	AvailableBefore int `json:"available_before"`
	AvailableAfter  int `json:"available_after"`
	// LeastAvailable is the fewest that it has at any moment.
	LeastAvailable int `json:"least_available"`
	NotEvicted     int `json:"not_evicted"`
	Advice
	// UnlessNodesAreAdded is set if an autoscaler could mend the shortfall.
	UnlessNodesAreAdded bool `json:"unless_nodes_are_added,omitempty"`
	// DependsOnOrder is set if other choices by the scheduler give other counts.
	DependsOnOrder bool `json:"depends_on_order,omitempty"`
	// Group is set for a member of one.
	Group string `json:"group,omitempty"`
	// Doubt names a rule that bears on its pods but is not modelled.
	Doubt string `json:"doubt,omitempty"`
}

// FallsShort reports whether the workload blocks a drain or ends with fewer available pods.
func (w AffectedWorkload) FallsShort() bool {
	return w.NotEvicted > 0 || w.AvailableAfter < w.AvailableBefore
}

// WhatIf plays out a scenario on the records, and changes nothing.
func (x *Exporter) WhatIf(scenario Scenario) (*Outcome, error) {
	world := x.world(x.health())
	view := world.View
	if missing := (metrics.Ownership | cluster.Kinds(cluster.KindNode)) &^ view.Known; missing != 0 {
		return nil, fmt.Errorf("whatif needs nodes, pods and their controllers, but could not read %s", strings.Join(x.notSeen(view), ", "))
	}
	drain, drainErr := selectNodes(view, "--drain", scenario.Drain)
	lose, loseErr := selectNodes(view, "--lose", scenario.Lose)
	if err := cmp.Or(drainErr, loseErr); err != nil {
		return nil, err
	}
	result := world.WhatIf(simulate.Scenario{Drain: drain.Exclude(lose), Lose: lose, Each: scenario.Each, Progress: scenario.Progress})
	if !result.Finished {
		return nil, errors.New("the scenario takes more steps than a cluster of this size is given, so it has no answer; try fewer nodes at a time")
	}
	writer := finding.NewWriter(view, true)
	names := func(nodes cluster.NodeSet) []string {
		return append([]string{}, view.Nodes.Names(nodes, len(view.Nodes.List))...)
	}
	outcome := &Outcome{
		At: x.Now().UTC().Truncate(time.Second), Drained: names(drain), Lost: names(lose), Each: scenario.Each,
		StuckNodes: names(result.Stuck), Workloads: []AffectedWorkload{}, NotSeen: slices.DeleteFunc(append(x.notSeen(view), missingPods(view)...), func(name string) bool {
			return name == cluster.KindEvent.Resource() || name == cluster.KindService.Resource() || name == cluster.KindAutoscaler.Resource()
		}),
	}
	outcome.Forbidden = kindNames(x.forbiddenKinds(view) & decidingKinds(view, result, !drain.Empty()))
	for _, effect := range result.Effects {
		// A workload that stops the drain concerns every namespace.
		if x.config.reportsNamespace(effect.Workload.Namespace) || effect.NotEvicted > 0 {
			outcome.Workloads = append(outcome.Workloads, affected(writer, effect))
		}
	}
	for _, group := range result.Groups {
		if x.config.reportsNamespace(group.Workload.Namespace) {
			outcome.Groups = append(outcome.Groups, affected(writer, group))
		}
	}
	return outcome, nil
}

func affected(writer finding.Writer, effect *simulate.Effect) AffectedWorkload {
	return AffectedWorkload{
		WorkloadID: WorkloadID(effect.Workload.ID), Desired: effect.Desired, AvailableBefore: effect.Before, AvailableAfter: effect.After,
		LeastAvailable: effect.Least, NotEvicted: effect.NotEvicted, Advice: adviceOf(writer.Effect(effect)), Group: groupNameOf(effect.Workload),
		UnlessNodesAreAdded: effect.Shortage != nil && effect.Shortage.Growable, DependsOnOrder: effect.DependsOnOrder, Doubt: writer.Unmodelled(effect.Unmodelled),
	}
}

func groupNameOf(workload *cluster.Workload) string {
	if workload.Group == nil {
		return ""
	}
	return workload.Group.Name
}

// forbiddenKinds returns the kinds that are not known in full, except those that a dump merely has none of.
func (x *Exporter) forbiddenKinds(view *derive.View) cluster.KindSet {
	forbidden := cluster.AllKinds &^ view.Known
	if !x.config.live() {
		forbidden = forbidden&^x.needs | x.files.refused
	}
	if x.somePodsOnly {
		forbidden |= cluster.Kinds(cluster.KindPod)
	}
	return forbidden
}

// decidingKinds returns the kinds whose objects could change a result.
func decidingKinds(view *derive.View, result simulate.Result, drains bool) cluster.KindSet {
	kinds := metrics.Ownership | cluster.Kinds(cluster.KindNode)
	for _, effect := range result.Effects {
		kinds |= cluster.Kinds(cluster.KindDeployment, cluster.KindStatefulSet, cluster.KindQuota)
		if drains {
			kinds |= cluster.Kinds(cluster.KindDisruptionBudget)
		}
		if effect.Unmodelled == placement.UnknownNamespaces {
			kinds |= cluster.Kinds(cluster.KindNamespace)
		}
		for _, pod := range effect.Workload.Pods {
			for _, claim := range view.Placement.ClaimsOf(pod) {
				kinds |= cluster.Kinds(cluster.KindClaim, cluster.KindVolume, cluster.KindStorageClass)
				if view.Placement.DriverOf(claim) != "" {
					kinds |= cluster.Kinds(cluster.KindCSINode)
				}
			}
		}
	}
	return kinds
}

func selectNodes(view *derive.View, flag string, values []string) (cluster.NodeSet, error) {
	selected := view.Nodes.None()
	for _, value := range values {
		matching := view.Nodes.None()
		if !strings.Contains(value, "=") {
			matching.Add(view.Nodes.Index(strings.TrimPrefix(value, "node/")))
		} else {
			selector, err := labels.Parse(value)
			if err != nil {
				return nil, fmt.Errorf("%s %q is not a label selector: %w", flag, value, err)
			}
			for i, node := range view.Nodes.List {
				if selector.Matches(node.Labels) {
					matching.Add(int32(i))
				}
			}
		}
		if matching.Empty() {
			return nil, fmt.Errorf("%s %q matches no node", flag, value)
		}
		selected.Include(matching)
	}
	return selected, nil
}
