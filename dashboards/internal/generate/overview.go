package main

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/units"
)

func overview() board {
	in := inTeams
	looked := in.looked()
	firing := func(severity string) string { return count(in.alerts(isFiring, severity)) }
	lateRuns := in.problems(raising("WorkloadScheduleMissed", "WorkloadJobOverdue"))
	return board{
		name: "overview", title: "Overview", description: "What is wrong now, worst first, with the evidence and the remedy.", variables: anyNamespaceAndTeam(),
		rows: []row{
			rowOf(tileHeight,
				faults("Critical alerts", "Critical alerts that are firing.", firing(isCritical), red, looked),
				faults("Warnings", "Warnings that are firing.", firing(isWarning), orange, looked),
				faults("With a finding", "Workloads that have a finding, whether or not an alert fires for it.", count(in.gauge("workload_finding_info", "")), yellow, in.looked(off("findings"))),
				faults("Restarting", "Workloads whose containers crash-loop or keep restarting, or whose pods keep being evicted.", count(in.worst(restarts(in))), orange, looked),
				faults("Late runs", "CronJobs that have missed their schedule, and Jobs that have run for too long.", count(lateRuns), orange, looked),
				dataTile()),
			rowOf(8, culpritsListing(in), victimsListing(in)),
			rowOf(22, allFindings(in, "What is wrong now", "Every alert and finding, worst first. A workload's name opens its dashboard.")),
			rowOf(8,
				stack("Firing alerts", "When alerts began and ended, by severity.", counts("severity", in.alerts(isFiring), looked)).
					Overrides(lineColours(map[string]string{"critical": red, "warning": orange, "info": blue})),
				stack("Unavailable pods by cause", "All unavailable pods, including those that are only starting.",
					counts("cause", in.gauge("workload_unavailable_pods", "cause"), looked)),
				stack("Workloads by condition", "Workloads that are not Complete.",
					counts("condition", in.gauge("workload_condition", "condition", oneOf("condition", "Failed", "Progressing", "Suspended", "Waiting"))+" == 1", looked)).
					Overrides(lineColours(map[string]string{"Failed": red, "Progressing": blue, "Suspended": yellow, "Waiting": orange}))),
			rowOf(8,
				listing{
					title: "Restarts", description: "A crash loop makes a pod unavailable. A pod that restarts less often stays available.", subject: workloads,
					numbers: []number{{title: "How", width: 170, expression: in.worst(restarts(in)), looks: restartLooks}},
					empty:   allClear("No repeated restarts", looked),
				},
				runsListing(in)),
			rowOf(8, findingsTable{in, "Running but not serving", "Services that lead nowhere, autoscalers that cannot scale, and pods that do not finish terminating.", alertsOfGroup("serving"),
				allClear("Nothing of the kind", in.looked(off("serving"), unseen("services"), unseen("horizontalpodautoscalers")))}),
			rowOf(6, customKindsListing(in)),
			rowOf(8, unseenListing(), graph("Data age by resource", "Time since the API server was last heard. A quiet resource is heard about once a minute. A line that keeps rising is a dead watch.",
				units.Seconds, line{"max by (resource) (" + dataAge + ")", "{{resource}}"})),
		},
	}
}

var restartLooks = map[string]look{"3": {"Crash loop", red}, "2": {"Keeps restarting", orange}, "1": {"Keeps being evicted", orange}}

// restarts are the kinds of restart that a workload has, as keys of restartLooks.
func restarts(in scope) string {
	return ranked(in.series("workload_unavailable_pods", `cause="CrashLoop"`)+"^0",
		in.series("workload_restarting", `cause="Restarting"`), in.series("workload_restarting", `cause="Evicted"`))
}

// ranked takes expressions whose value is 1, worst first, and gives each its rank. The last one's is 1.
func ranked(expressions ...string) string {
	for i, expression := range expressions[:len(expressions)-1] {
		expressions[i] = fmt.Sprintf("%d * (%s)", len(expressions)-i, expression)
	}
	return anyOfThese(expressions...)
}

// worst gives each workload its highest rank.
func (s scope) worst(ranks string) string {
	return s.narrow(fmt.Sprintf("max by (%s) (%s)", workloadLabels, ranks), everyWorkload)
}

var runLooks = map[string]look{
	"8": {"Stalled", orange}, "7": {"Missed its schedule", orange}, "6": {"Running too long", orange}, "5": {"Last run failed", orange}, "4": {"Waiting for a pod", yellow},
	"3": {"Suspended", slate}, "2": {"Running", blue}, "1": {"Between runs", slate},
}

// runs are the states of each Job and CronJob, as keys of runLooks. A Job that has succeeded has none.
func runs(in scope) string {
	return ranked(in.series("workload_schedule_missed"), in.series("workload_job_overdue"), in.is("Failed", isBatch), in.is("Waiting"),
		in.is("Suspended", isBatch), in.is("Running"), in.series(everyWorkload, isCronJob)+"^0")
}

const isBatch, isCronJob = `workload_type=~"job|cronjob"`, `workload_type="cronjob"`

func runsListing(in scope) listing {
	// The Jobs of one origin have its workload_type, so only their problem shows that they are Jobs.
	failed, stalled := in.series("workload_problem", raising("WorkloadJobFailed")), in.series("workload_problem", raising("WorkloadJobStalled"))
	unfinished := anyOfThese(in.series("workload_condition", isBatch, oneOf("condition", "Failed", "Suspended"))+" == 1",
		in.series("workload_condition", oneOf("condition", "Waiting", "Running"))+" == 1", failed)
	return listing{
		title: "Schedules and Jobs", description: "Every CronJob, and each Job that has not succeeded, worst first.", subject: workloads,
		numbers: []number{{title: "State", width: 170, expression: in.worst(anyOfThese("8 * "+stalled+"^0", "5 * "+failed+"^0", runs(in))), looks: runLooks}},
		empty:   neutral("No CronJobs or unfinished Jobs", in.looked()),
		hasRows: in.narrow("("+anyOfThese(unfinished, in.series(everyWorkload, isCronJob))+")", everyWorkload),
	}
}

func customKindsListing(in scope) listing {
	isCustom := fmt.Sprintf("workload_type!~%q", builtInTypes)
	available, desired := inNamespaces.gauge("workload_replicas_available", "", isCustom), inNamespaces.gauge("workload_replicas_desired", "", isCustom)
	return listing{
		title: "Custom kinds", description: "Services of kinds such as Argo's Rollout, with the least available first.", subject: workloads, ascending: true,
		numbers: []number{
			{title: "Available", width: 320, unit: units.PercentUnit, bar: blue, expression: in.narrow(fmt.Sprintf("clamp_max(%s / (%s > 0), 1)", available, desired), everyWorkload)},
			{title: "Pods", width: 70, expression: available}, {title: "Desired", width: 80, expression: desired},
		},
		empty: neutral("No custom kind wants pods", in.looked()),
	}
}
