package derive

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Topology is how a workload lies across failure domains.
type Topology struct {
	Skews   []Skew
	Layouts []Layout
	// MaxDisrupted is nil if the workload has no such limit.
	MaxDisrupted *int
}

// Layout is a workload's pods over the domains of one configured key.
type Layout struct {
	Key                  string
	Domains              []DomainPods
	Surviving, Disrupted int
}

// DomainPods is the ready pods in one domain.
type DomainPods struct {
	Name  string
	Ready int
}

// Topology places a workload in its failure domains.
func (e *Evaluation) Topology(group *cluster.Group) Topology {
	if group.Partial || group.Name == "" || !e.knows(cluster.KindNode) {
		return Topology{}
	}
	pods := lastingPods(group.Pods)
	topology := Topology{Skews: e.constraintSkews(group, pods)}
	if group.Type == cluster.KindJob.Type() || group.Type == cluster.KindCronJob.Type() {
		return topology
	}
	topology.MaxDisrupted = maxDisrupted(group.Object)
	if len(pods) == 0 {
		return topology
	}
	nodes := e.eligibleForAny(pods)
	for _, pod := range group.Pods {
		nodes.Add(pod.Node)
	}
	for _, key := range e.options.TopologyKeys {
		layout, skew := e.layout(group, key, nodes)
		if len(layout.Domains) == 0 {
			continue
		}
		topology.Layouts = append(topology.Layouts, layout)
		constrained := slices.ContainsFunc(topology.Skews, func(skew Skew) bool { return skew.Key == key })
		if !constrained && group.Type != cluster.KindDaemonSet.Type() {
			topology.Skews = append(topology.Skews, Skew{Key: key, Skew: skew})
		}
	}
	return topology
}

// lastingPods leaves out terminating pods, unless there are no others.
func lastingPods(pods []*cluster.Member) []*cluster.Member {
	terminating := func(pod *cluster.Member) bool { return pod.Terminating() }
	if !slices.ContainsFunc(pods, terminating) {
		return pods
	}
	if lasting := slices.DeleteFunc(slices.Clone(pods), terminating); len(lasting) > 0 {
		return lasting
	}
	return pods
}

func maxDisrupted(workload *cluster.Workload) *int {
	switch {
	case workload == nil:
		return nil
	case workload.Settings != nil && workload.Settings.MaxDisruptedDomains != nil:
		return workload.Settings.MaxDisruptedDomains
	case workload.Kind == cluster.KindStatefulSet:
		return new(1)
	}
	return nil
}

// layout also returns the skew of the workload's own placed pods.
func (e *Evaluation) layout(group *cluster.Group, key string, nodes cluster.NodeSet) (Layout, int) {
	type domainCount struct {
		placed, ready int
		disrupted     bool
	}
	domains := e.nodes.FailureDomains(key)
	counts := make([]domainCount, len(domains.Names))
	layout := Layout{Key: key, Domains: make([]DomainPods, 0, domains.CountIn(nodes))}
	for _, pod := range group.Pods {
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
	most, fewest, mostReady := 0, len(group.Pods), 0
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
