package derive

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/placement"
)

// Topology is how a workload lies across failure domains.
type Topology struct {
	Skews   []Skew
	Layouts []Layout
	// MaxDisrupted is nil if the workload has no such limit.
	MaxDisrupted *int
	// OneNode is the node that has all of its two or more pods, although they could use others.
	OneNode string
}

// Layout is a workload's pods over the domains of one configured key.
type Layout struct {
	Key                  string
	Domains              []DomainPods
	Surviving, Disrupted int
	// Majority is the domain that has over half of a quorum's pods but not all, although there are domains enough to avoid that.
	Majority *DomainPods
}

// DomainPods is the ready pods in one domain.
type DomainPods struct {
	Name  string
	Ready int
}

// TopologyOf places a workload in its failure domains.
func TopologyOf(v *View, workload *cluster.Workload) Topology {
	if workload.Partial || workload.Incomplete || workload.Name == "" || !v.knows(cluster.KindNode) {
		return Topology{}
	}
	pods := lastingPods(workload.Pods)
	topology := Topology{Skews: constraintSkews(v, workload, pods)}
	if workload.Type == cluster.KindJob.Type() || workload.Type == cluster.KindCronJob.Type() {
		return topology
	}
	topology.MaxDisrupted = maxDisrupted(workload.Controller)
	if len(pods) == 0 {
		return topology
	}
	topology.OneNode = onlyNode(v, workload, pods)
	nodes := eligibleForAny(v, pods, new(cluster.NodeSetBuffer))
	for _, pod := range workload.Pods {
		nodes.Add(pod.Node)
	}
	for _, key := range v.Options.TopologyKeys {
		layout, skew := layoutOf(v, workload, key, nodes)
		if len(layout.Domains) == 0 {
			continue
		}
		layout.Majority = majority(workload, &layout)
		topology.Layouts = append(topology.Layouts, layout)
		constrained := slices.ContainsFunc(topology.Skews, func(skew Skew) bool { return skew.Key == key })
		if !constrained && workload.Type != cluster.KindDaemonSet.Type() {
			topology.Skews = append(topology.Skews, Skew{Key: key, Skew: skew})
		}
	}
	return topology
}

// lastingPods leaves out terminating pods, unless there are no others.
func lastingPods(pods []*cluster.PodInfo) []*cluster.PodInfo {
	terminating := func(pod *cluster.PodInfo) bool { return pod.Terminating() }
	if !slices.ContainsFunc(pods, terminating) {
		return pods
	}
	if lasting := slices.DeleteFunc(slices.Clone(pods), terminating); len(lasting) > 0 {
		return lasting
	}
	return pods
}

func maxDisrupted(controller *cluster.Controller) *int {
	switch {
	case controller == nil:
		return nil
	case controller.Settings != nil && controller.Settings.MaxDisruptedDomains != nil:
		return controller.Settings.MaxDisruptedDomains
	case controller.Kind == cluster.KindStatefulSet:
		return new(1)
	}
	return nil
}

// layoutOf also returns the skew of the workload's own placed pods.
func layoutOf(v *View, workload *cluster.Workload, key string, nodes cluster.NodeSet) (Layout, int) {
	type domainCount struct {
		placed, ready int
		disrupted     bool
	}
	domains := v.Nodes.FailureDomains(key)
	const few = 8 // so many fit on the stack
	counts := append(make([]domainCount, 0, few), make([]domainCount, len(domains.Names))...)
	layout := Layout{Key: key, Domains: make([]DomainPods, 0, domains.CountIn(nodes))}
	for _, pod := range workload.Pods {
		ready := pod.Ready && !pod.Terminating()
		if ready {
			layout.Surviving++
		}
		domain := domains.Of(pod.Node)
		if domain == cluster.NoDomain {
			continue
		}
		if !pod.Terminating() {
			counts[domain].placed++
		}
		if ready {
			counts[domain].ready++
		} else {
			counts[domain].disrupted = true
		}
	}
	most, fewest, mostReady := 0, len(workload.Pods), 0
	for domain, count := range counts {
		if !domains.Touches(nodes, int32(domain)) {
			continue
		}
		layout.Domains = append(layout.Domains, DomainPods{domains.Names[domain], count.ready})
		most, fewest, mostReady = max(most, count.placed), min(fewest, count.placed), max(mostReady, count.ready)
		if count.disrupted {
			layout.Disrupted++
		}
	}
	layout.Surviving -= mostReady
	return layout, most - fewest
}

// Ready returns the ready pods in all of the domains.
func (l *Layout) Ready() (pods int) {
	for _, domain := range l.Domains {
		pods += domain.Ready
	}
	return pods
}

// Fullest returns the first domain with the most ready pods.
func (l *Layout) Fullest() DomainPods {
	return slices.MaxFunc(l.Domains, func(a, b DomainPods) int { return a.Ready - b.Ready })
}

func majority(workload *cluster.Workload, layout *Layout) *DomainPods {
	const smallestQuorum = 3
	if !workload.Is(cluster.KindStatefulSet) && (!workload.Is(cluster.KindCustom) || len(workload.Children) > 0) {
		return nil
	}
	pods, domains, fullest := layout.Ready(), len(layout.Domains), layout.Fullest()
	// Three pods in two zones, for example, cannot do better than two and one.
	evenShare := (pods + domains - 1) / domains
	if pods < smallestQuorum || pods < workload.Controller.Desired() || 2*fullest.Ready <= pods || fullest.Ready == pods || 2*evenShare > pods {
		return nil
	}
	return new(fullest)
}

func onlyNode(v *View, workload *cluster.Workload, pods []*cluster.PodInfo) string {
	node := pods[0].Node
	if len(pods) < 2 || node == cluster.NoNode || workload.Controller == nil || workload.Is(cluster.KindDaemonSet) || workload.Controller.Desired() != len(pods) ||
		slices.ContainsFunc(pods, func(pod *cluster.PodInfo) bool { return pod.Node != node || !pod.Ready }) {
		return ""
	}
	canMove := func(pod *cluster.PodInfo) bool {
		others := v.Placement.OutlookOf(pod, workload.Pods).Usable().Keep(v.Nodes.Ready)
		others.Remove(node)
		sharesDisk := workload.Controller.StatefulSet == nil && slices.ContainsFunc(v.Placement.ClaimsOf(pod), placement.Claim.Exclusive)
		return !others.Empty() && !sharesDisk && v.Placement.UnmodelledIn(pod) == placement.AllModelled
	}
	if !slices.ContainsFunc(pods, canMove) {
		return ""
	}
	return pods[0].NodeName
}

// eligibleForAny returns the nodes that any of the pods may use.
func eligibleForAny(v *View, pods []*cluster.PodInfo, buffer *cluster.NodeSetBuffer) cluster.NodeSet {
	set := buffer.Copy(v.Nodes.All())
	clear(set)
	for i, pod := range pods {
		if i == 0 || pod.Placement != pods[i-1].Placement || pod.Pin != pods[i-1].Pin {
			v.Placement.AddEligible(set, &pod.PodSpec)
		}
	}
	return set
}
