package collector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
	"github.com/workloadexporter/workload_exporter/collector/internal/metrics"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

// Scenario is what to play out. Each entry of Drain and Lose is a node's name, or a label selector.
type Scenario struct {
	Drain, Lose []string
	// Each takes the nodes to drain one at a time, and gives each back.
	Each bool
	// AddNodes lets the cluster grow by copies of its nodes.
	AddNodes bool
	// Progress, if set, is told how many of the steps are done.
	Progress func(done, total int)
}

// WhatIf plays out a scenario on the records, and changes nothing.
func (x *Exporter) WhatIf(scenario Scenario) (*Outcome, error) {
	world, err := x.worldToPlay()
	if err != nil {
		return nil, err
	}
	drain, drainErr := selectNodes(world.View, "--drain", scenario.Drain)
	lose, loseErr := selectNodes(world.View, "--lose", scenario.Lose)
	if err := cmp.Or(drainErr, loseErr); err != nil {
		return nil, err
	}
	return x.play(world, simulate.Scenario{Drain: drain.Exclude(lose), Lose: lose, Each: scenario.Each, AddNodes: scenario.AddNodes, Progress: scenario.Progress}, x.unseenByWhatIf(world.View))
}

// LoseEach plays out the loss of each domain of a node label. progress may be nil.
func (x *Exporter) LoseEach(key string, addNodes bool, progress func(done, total int)) (*Review, error) {
	world, err := x.worldToPlay()
	if err != nil {
		return nil, err
	}
	review, domains, unseen := &Review{Key: key}, world.Nodes.FailureDomains(key), x.unseenByWhatIf(world.View)
	if len(domains.Names) == 0 {
		return nil, fmt.Errorf("no node has the label %q; --each needs --drain, or else --lose with a label's key", key)
	}
	for domain, name := range domains.Names {
		lose := world.Nodes.None()
		domains.AddTo(lose, int32(domain))
		outcome, err := x.play(world, simulate.Scenario{Drain: world.Nodes.None(), Lose: lose, AddNodes: addNodes}, unseen)
		if err != nil {
			return nil, err
		}
		if review.Domains = append(review.Domains, DomainOutcome{name, outcome}); progress != nil {
			progress(domain+1, len(domains.Names))
		}
	}
	return review, nil
}

func (x *Exporter) worldToPlay() (*simulate.World, error) {
	world := x.world(x.health())
	if missing := (metrics.Ownership | cluster.Kinds(cluster.KindNode)) &^ world.Known; missing != 0 {
		return nil, fmt.Errorf("whatif needs nodes, pods and their controllers, but could not read %s", strings.Join(x.notSeen(world.View), ", "))
	}
	return world, nil
}

func (x *Exporter) unseenByWhatIf(view *derive.View) []string {
	return slices.DeleteFunc(append(x.notSeen(view), missingPods(view)...), func(name string) bool {
		return name == cluster.KindEvent.Resource() || name == cluster.KindService.Resource() || name == cluster.KindAutoscaler.Resource() ||
			name == cluster.KindPriorityClass.Resource() || name == cluster.KindRuntimeClass.Resource()
	})
}

func (x *Exporter) play(world *simulate.World, scenario simulate.Scenario, unseen []string) (*Outcome, error) {
	result := world.WhatIf(scenario)
	if !result.Finished {
		return nil, errors.New("the scenario takes more steps than a cluster of this size is given, so it has no answer; try fewer nodes at a time")
	}
	names := func(nodes cluster.NodeSet) []string {
		return append([]string{}, result.View.Nodes.Names(nodes, len(result.View.Nodes.List))...)
	}
	outcome := &Outcome{
		At: x.Now().UTC().Truncate(time.Second), Drained: names(scenario.Drain), Lost: names(scenario.Lose), Each: scenario.Each,
		StuckNodes: names(result.Stuck), Workloads: []AffectedWorkload{}, NotSeen: unseen,
		Forbidden: kindNames(x.forbiddenKinds(world.View) & decidingKinds(world.View, result, !scenario.Drain.Empty())),
	}
	for _, effect := range result.Effects {
		// A workload that stops the drain concerns every namespace.
		if x.config.reportsNamespace(effect.Workload.Namespace) || effect.NotEvicted > 0 {
			outcome.Workloads = append(outcome.Workloads, affected(&result, effect))
		}
	}
	for _, group := range result.Groups {
		if x.config.reportsNamespace(group.Workload.Namespace) {
			outcome.Groups = append(outcome.Groups, affected(&result, group))
		}
	}
	if scenario.AddNodes {
		outcome.NodesAdded = likeNodes(world.View, result.Added)
	} else if slices.ContainsFunc(outcome.Workloads, func(workload AffectedWorkload) bool { return workload.UnlessNodesAreAdded }) {
		outcome.NodesNeeded = likeNodes(world.View, result.IfGrown.Added)
	}
	return outcome, nil
}

func likeNodes(view *derive.View, additions []simulate.Addition) []LikeNodes {
	listed, zones := []LikeNodes{}, view.Nodes.FailureDomains(corev1.LabelTopologyZone)
	for _, addition := range additions {
		added := LikeNodes{Like: view.Nodes.List[addition.Like].Name, Count: addition.Count}
		if zone := zones.Of(addition.Like); zone != cluster.NoDomain {
			added.Zone = zones.Names[zone]
		}
		listed = append(listed, added)
	}
	return listed
}

func affected(result *simulate.Result, effect *simulate.Effect) AffectedWorkload {
	writer := finding.NewWriter(result.View, true)
	workload := AffectedWorkload{
		WorkloadID: WorkloadID(effect.Workload.ID), Desired: effect.Desired, AvailableBefore: effect.Before, AvailableAfter: effect.After,
		LeastAvailable: effect.Least, NotEvicted: effect.NotEvicted, Group: groupNameOf(effect.Workload),
		DependsOnOrder: effect.DependsOnOrder, LosesEmptyDir: effect.LosesEmptyDir, Doubt: writer.Unmodelled(effect.Unmodelled),
	}
	if grown := result.IfGrown.EffectLike(effect); grown != nil && workload.FallsShort() {
		workload.UnlessNodesAreAdded = grown.After != effect.After || grown.NotEvicted != effect.NotEvicted
		if workload.MendedByNodes = grown.NotEvicted == 0 && grown.After >= grown.Before; !workload.UnlessNodesAreAdded { // the cause is the one that would remain
			writer, effect = finding.NewWriter(result.IfGrown.View, true), grown
		}
	}
	workload.Advice = adviceOf(writer.Effect(effect))
	return workload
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

// IsSelector tells a label selector from the name of a node, and from the key of a label.
func IsSelector(value string) bool { return strings.ContainsAny(value, "=!(,") }

func selectNodes(view *derive.View, flag string, values []string) (cluster.NodeSet, error) {
	selected := view.Nodes.None()
	for _, value := range values {
		matching := view.Nodes.None()
		if !IsSelector(value) {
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
