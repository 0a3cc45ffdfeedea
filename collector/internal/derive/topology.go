package derive

import (
	"slices"
	"strings"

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
	// TooDisrupted is set if that is more domains than it tolerates.
	TooDisrupted bool
	// Unsure is set while the volumes that may tie a pod to a domain are stale, so that the counts may be too low.
	Unsure bool
	// SpreadByGroup is set for a member of a group that has ready pods in several domains.
	SpreadByGroup bool
	// Majority is the domain that has over half of a quorum's pods but not all, although there are domains enough to avoid that.
	Majority *DomainPods

	// waiting is set if a pod that should be serving has neither a node nor a domain.
	waiting bool
}

// DomainPods counts the pods that are in one domain, or that a volume ties to it.
type DomainPods struct {
	Name                               string
	Pods, Ready, Unavailable, Outdated int
	Disrupted                          bool
}

// TopologyOf places a workload in its failure domains.
func TopologyOf(v *View, workload *cluster.Workload) Topology {
	if workload.Members != nil {
		return Topology{Layouts: groupLayouts(v, workload)}
	}
	topology := ownTopology(v, workload)
	for _, ofGroup := range groupLayouts(v, workload.Group) {
		if at := slices.IndexFunc(topology.Layouts, func(own Layout) bool { return own.Key == ofGroup.Key }); at >= 0 {
			topology.Layouts[at].SpreadByGroup = ofGroup.Surviving > 0
		}
	}
	return topology
}

func ownTopology(v *View, workload *cluster.Workload) Topology {
	if workload.Partial || workload.Incomplete || workload.Name == "" || !v.knows(cluster.KindNode) {
		return Topology{}
	}
	pods := lastingPods(workload.Pods)
	topology := Topology{Skews: constraintSkews(v, workload, pods)}
	if workload.HasJobs() || workload.Type == cluster.KindJob.Type() || workload.Type == cluster.KindCronJob.Type() {
		return topology
	}
	topology.MaxDisrupted = maxDisrupted(workload)
	if len(pods) == 0 {
		return topology
	}
	topology.OneNode = onlyNode(v, workload, pods)
	nodes := eligibleForAny(v, pods, new(cluster.NodeSetBuffer))
	for _, pod := range workload.Pods {
		nodes.Add(pod.Node)
	}
	planned := plannedStarts(v, workload)
	for _, key := range v.Options.TopologyKeys {
		layout, skew := layoutOf(v, workload, key, nodes, planned)
		if len(layout.Domains) == 0 {
			continue
		}
		layout.Majority = majority(workload, &layout)
		layout.TooDisrupted = topology.MaxDisrupted != nil && layout.Disrupted > *topology.MaxDisrupted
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

// layoutOf also returns the skew of the workload's own placed pods.
func layoutOf(v *View, workload *cluster.Workload, key string, nodes cluster.NodeSet, planned map[*cluster.PodInfo]bool) (Layout, int) {
	type domainCount struct {
		DomainPods
		placed int
	}
	domains := v.Nodes.FailureDomains(key)
	const few = 8 // so many fit on the stack
	counts := append(make([]domainCount, 0, few), make([]domainCount, len(domains.Names))...)
	layout, tally := Layout{Key: key, Domains: make([]DomainPods, 0, domains.CountIn(nodes))}, newPodTally(v, workload, planned)
	for _, pod := range workload.Pods {
		if IsHealthy(pod) {
			layout.Surviving++
		}
		domain := int(domains.Of(pod.Node))
		if !pod.Placed() && !pod.Terminating() {
			layout.Unsure = layout.Unsure || pod.Claims != nil && v.Stale&cluster.Kinds(cluster.KindClaim, cluster.KindVolume) != 0
			name, _ := v.Placement.VolumeDomain(pod, key)
			if domain = int(domains.Find(name)); name == "" {
				domain, layout.waiting = cluster.NoDomain, layout.waiting || !planned[pod]
			} else if domain == cluster.NoDomain { // it has no node left
				if domain = slices.IndexFunc(counts, func(count domainCount) bool { return count.Name == name }); domain < 0 {
					domain, counts = len(counts), append(counts, domainCount{DomainPods: DomainPods{Name: name}})
				}
			}
		}
		if domain == cluster.NoDomain {
			continue
		}
		if counts[domain].DomainPods = tally.add(counts[domain].DomainPods, pod); pod.Placed() && !pod.Terminating() {
			counts[domain].placed++
		}
	}
	most, fewest := 0, len(workload.Pods)
	for domain, count := range counts {
		usable := false
		if domain < len(domains.Names) {
			count.Name, usable = domains.Names[domain], domains.Touches(nodes, int32(domain))
		}
		if usable {
			most, fewest = max(most, count.placed), min(fewest, count.placed)
		}
		if usable || count.Pods > 0 {
			layout.Domains = append(layout.Domains, count.DomainPods)
		}
	}
	if len(counts) > len(domains.Names) {
		slices.SortFunc(layout.Domains, func(a, b DomainPods) int { return strings.Compare(a.Name, b.Name) })
	}
	layout.conclude()
	return layout, max(0, most-fewest)
}

// podTally says what each of a workload's pods adds to its domain.
type podTally struct {
	now      cluster.Time
	minReady cluster.Seconds
	latest   latestTemplate
	planned  map[*cluster.PodInfo]bool
}

func newPodTally(v *View, workload *cluster.Workload, planned map[*cluster.PodInfo]bool) podTally {
	tally := podTally{now: v.Now, planned: planned}
	if workload.Controller != nil {
		tally.minReady = cluster.Seconds(workload.Controller.MinReady)
		if latest, known := latestTemplateOf(v, workload); known {
			tally.latest = latest
		}
	}
	return tally
}

func (t *podTally) add(domain DomainPods, pod *cluster.PodInfo) DomainPods {
	if domain.Pods++; IsHealthy(pod) {
		domain.Ready++
	}
	if !pod.Available(t.now, t.minReady) && !pod.PartlyDone {
		domain.Unavailable++
		domain.Disrupted = domain.Disrupted || !pod.Available(t.now, 0) && !t.planned[pod]
	}
	if t.latest.controller != nil && pod.Parent != nil && !pod.Terminating() && !t.latest.isCurrent(pod) {
		domain.Outdated++
	}
	return domain
}

// conclude expects Surviving to count every ready pod.
func (l *Layout) conclude() {
	mostReady := 0
	for _, domain := range l.Domains {
		if mostReady = max(mostReady, domain.Ready); domain.Disrupted {
			l.Disrupted++
		}
	}
	l.Surviving -= mostReady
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
