package finding

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

func leaderless(group *derive.Group) bool {
	return group.Leaders >= 0 && group.Members[group.Leaders].Desired > 0 && group.Members[group.Leaders].Available == 0
}

// addGroup adds the problems that page for a group. Its members tell the rest.
func (p *problems) addGroup(verdicts *Verdicts) {
	group := verdicts.Status.Group
	switch {
	case group.Desired > 0 && group.Available == 0:
		p.add(Problem{Kind: kindOfOutage(group.Members...), Count: group.Desired})
	case leaderless(group):
		leaders := group.Members[group.Leaders]
		p.add(Problem{Kind: kindOfOutage(leaders), Count: leaders.Desired})
	}
	onlyDaemons := !slices.ContainsFunc(verdicts.Workload.Members, func(member *cluster.Workload) bool { return !member.Is(cluster.KindDaemonSet) })
	if mostlyDown(group.Broken, group.Available, group.Desired, group.Late) && group.Short && !onlyDaemons {
		p.addMostlyBroken(group.Available, group.Desired)
	}
}

func failing(status derive.Status) bool { return status.Evidence != nil && status.Evidence.Failing }

// memberToTell returns the place of the leaders if they are down, and otherwise of the first member that fails.
func memberToTell(group *derive.Group) int {
	if leaderless(group) && failing(group.Members[group.Leaders]) {
		return group.Leaders
	}
	return slices.IndexFunc(group.Members, failing)
}

// groupFinding names the members that fail, and tells the story of one.
func groupFinding(w Writer, workload *cluster.Workload, group *derive.Group) Finding {
	told := memberToTell(group)
	opening := choose(told == group.Leaders && leaderless(group), "No leader is available.", "")
	var names []string
	for i := 0; i < len(group.Members) && len(names) <= named; i++ {
		if failing(group.Members[i]) {
			names = append(names, workload.Members[i].Name)
		}
	}
	found := podsFinding(w, workload.Members[told], &group.Members[told])
	found.Evidence = sentences(opening, "Pods fail in "+list(names)+".", found.Evidence)
	return found
}
