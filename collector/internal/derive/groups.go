package derive

import (
	"maps"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Group is the sums of a group that serves.
type Group struct {
	Desired, Available, Broken int
	// Short is set if a member is not Operational.
	Short bool
	// Late is set if a member that has a broken pod is past its deadline.
	Late bool
	// Members has each one's status, in the order of the workload's Members.
	Members []Status
	// Leaders is the place among them of a LeaderWorkerSet's leaders, or -1.
	Leaders int

	layouts []Layout
	laidOut bool
}

// GroupOf returns nil for nil, and for a group with a member that cannot be counted.
func GroupOf(v *View, workload *cluster.Workload) *Group {
	if workload == nil {
		return nil
	}
	group, known := v.groups[workload]
	if !known {
		group = sumMembers(v, workload)
		v.groups[workload] = group
	}
	return group
}

func sumMembers(v *View, workload *cluster.Workload) *Group {
	group := &Group{Members: make([]Status, len(workload.Members)), Leaders: slices.IndexFunc(workload.Members, leads)}
	for i, member := range workload.Members {
		status := StatusOf(v, member)
		if group.Members[i] = status; !status.Replicated {
			return nil
		}
		group.Desired, group.Available = group.Desired+status.Desired, group.Available+status.Available
		group.Short = group.Short || !status.Holding.Has(Operational)
		if status.Evidence != nil {
			group.Broken += status.Evidence.Broken
			group.Late = group.Late || status.Evidence.Broken > 0 && status.Holding.Has(Failed)
		}
	}
	return group
}

func leads(member *cluster.Workload) bool {
	isLeader := func(labels *cluster.Labels) bool {
		return labels.Get("leaderworkerset.sigs.k8s.io/worker-index") == "0"
	}
	if controller := member.Controller; controller != nil && controller.Template != nil && isLeader(controller.Template.Labels) {
		return true
	}
	return len(member.Pods) > 0 && isLeader(member.Pods[0].Labels)
}

// groupLayouts adds up the members' layouts, once for each view.
func groupLayouts(v *View, workload *cluster.Workload) []Layout {
	group := GroupOf(v, workload)
	if group == nil {
		return nil
	}
	if !group.laidOut {
		byKey := map[string][]Layout{}
		for _, member := range workload.Members {
			for _, layout := range ownTopology(v, member).Layouts {
				byKey[layout.Key] = append(byKey[layout.Key], layout)
			}
		}
		for _, key := range slices.Sorted(maps.Keys(byKey)) {
			group.layouts = append(group.layouts, sumLayouts(byKey[key], toleratedByGroup(workload)))
		}
		group.laidOut = true
	}
	return group.layouts
}

// toleratedByGroup takes the annotation from the members, since it means nothing to one that keeps to a single domain.
func toleratedByGroup(workload *cluster.Workload) int {
	tolerated := -1
	for _, member := range workload.Members {
		if limit := annotatedMaxDisrupted(member.Controller); limit != nil && (tolerated < 0 || *limit < tolerated) {
			tolerated = *limit
		}
	}
	if tolerated < 0 {
		return 1
	}
	return tolerated
}

func sumLayouts(members []Layout, tolerated int) Layout {
	sum, byName, oneDomainEach := Layout{Key: members[0].Key}, map[string]DomainPods{}, true
	for _, member := range members {
		used := 0
		for _, domain := range member.Domains {
			total := byName[domain.Name]
			total.Name, total.Pods, total.Ready = domain.Name, total.Pods+domain.Pods, total.Ready+domain.Ready
			total.Unavailable, total.Outdated = total.Unavailable+domain.Unavailable, total.Outdated+domain.Outdated
			// A member that can use no other domain lacks its waiting pods in this one, whatever their volumes.
			total.Disrupted = total.Disrupted || domain.Disrupted || member.waiting && len(member.Domains) == 1
			if byName[domain.Name] = total; domain.Pods > 0 {
				used++
			}
		}
		oneDomainEach, sum.Unsure = oneDomainEach && used <= 1, sum.Unsure || member.Unsure
		sum.Surviving += member.Surviving + member.Fullest().Ready
	}
	sum.Domains = slices.SortedFunc(maps.Values(byName), func(a, b DomainPods) int { return strings.Compare(a.Name, b.Name) })
	sum.conclude()
	sum.TooDisrupted = oneDomainEach && sum.Disrupted > tolerated
	return sum
}
