package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector"
)

// headline answers in a line each: does it finish, how many more nodes does it take, and who is hurt.
func (p *page) headline(outcome *collector.Outcome, uncertain int) {
	var fewer, outages []string
	for _, workload := range outcome.Workloads {
		if workload.AvailableAfter < workload.AvailableBefore {
			fewer = append(fewer, shortName(workload))
		}
	}
	for _, workload := range slices.Concat(outcome.Workloads, outcome.Groups) {
		if workload.LeastAvailable == 0 && workload.AvailableBefore > 0 && workload.Group == "" {
			outages = append(outages, shortName(workload))
		}
	}
	colour, result := green, "No workload ends with fewer available pods."
	switch {
	case len(fewer)+len(outcome.StuckNodes) > 0:
		colour = red
	case len(outages)+uncertain+len(outcome.NotSeen)+len(outcome.Forbidden) > 0:
		colour = yellow
	}
	if len(fewer) > 0 {
		result = counted(len(fewer), "workload") + " would end with fewer available pods: " + someOf(fewer) + "."
	}
	if len(outcome.Lost) > 0 {
		result = "With " + someOf(outcome.Lost) + " lost, " + strings.ToLower(result[:1]) + result[1:]
	}
	p.line(0, colour, strings.Join(slices.DeleteFunc([]string{uncertainWithout(outcome.Forbidden), drainAnswer(outcome), result}, func(part string) bool { return part == "" }), " "))
	p.line(0, colour, nodesAnswer(outcome))
	if len(outages) > 0 {
		p.line(0, colour, counted(len(outages), "workload")+" would lose every pod, at least for a while: "+someOf(outages)+".")
	}
	if uncertain > 0 {
		p.line(0, colour, "For "+counted(uncertain, "workload")+" the result is not certain.")
	}
	if len(outcome.Forbidden) == 0 && slices.Contains(outcome.NotSeen, "poddisruptionbudgets") && len(outcome.Drained) > 0 {
		p.line(0, colour, "PodDisruptionBudgets could not be seen, and any of them may stop the drain.")
	}
}

func shortName(workload collector.AffectedWorkload) string {
	return workload.Namespace + "/" + cmp.Or(workload.Name, "("+workload.Type+")")
}

func uncertainWithout(kinds []string) string {
	if len(kinds) == 0 {
		return ""
	}
	return "Uncertain: " + strings.Join(kinds, ", ") + " objects could not be read, and could change this answer."
}

func drainAnswer(outcome *collector.Outcome) string {
	drain := "Draining " + someOf(outcome.Drained)
	if outcome.Each {
		drain += ", one at a time,"
	}
	switch {
	case len(outcome.Drained) == 0:
		return ""
	case len(outcome.StuckNodes) > 0:
		return drain + " does not finish: pods stay on " + someOf(outcome.StuckNodes) + "."
	}
	return drain + " finishes."
}

func nodesAnswer(outcome *collector.Outcome) string {
	var short, mended int
	for _, workload := range outcome.Workloads {
		if workload.FallsShort() {
			short++
		}
		if workload.MendedByNodes {
			mended++
		}
	}
	switch {
	case len(outcome.NodesAdded) > 0:
		return "It takes " + moreNodes(outcome.NodesAdded) + "."
	case outcome.NodesAdded != nil:
		return "No node is added."
	case len(outcome.NodesNeeded) == 0:
		return ""
	case mended == short:
		return "That is so unless nodes are added. It takes " + moreNodes(outcome.NodesNeeded) + ". --nodes.add plays that out."
	}
	return fmt.Sprintf("More nodes would mend %d of the %s that fall short. That takes %s. --nodes.add plays it out.", mended, counted(short, "workload"), moreNodes(outcome.NodesNeeded))
}

// moreNodes is as in "3 more nodes: 2 in zone-a like a1; 1 in zone-b like b1".
func moreNodes(additions []collector.LikeNodes) string {
	total, inZone, models := 0, map[string]int{}, map[string][]string{}
	for _, added := range additions {
		total, inZone[added.Zone], models[added.Zone] = total+added.Count, inZone[added.Zone]+added.Count, append(models[added.Zone], added.Like)
	}
	var parts []string
	for _, zone := range slices.Sorted(maps.Keys(inZone)) {
		where := ""
		if zone != "" {
			where = " in " + zone
		}
		parts = append(parts, fmt.Sprintf("%d%s like %s", inZone[zone], where, someOf(models[zone])))
	}
	return counted(total, "more node") + ": " + strings.Join(parts, "; ")
}
