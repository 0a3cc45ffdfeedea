package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/workloadexporter/workload_exporter/collector"
)

// WriteOutcome writes the answer of whatif, then who is hurt and what to change.
func WriteOutcome(out io.Writer, outcome *collector.Outcome, style Style) error {
	var blocking, short, interrupted, uncertain []collector.AffectedWorkload
	for _, workload := range outcome.Workloads {
		switch {
		case workload.NotEvicted > 0:
			blocking = append(blocking, workload)
		case workload.FallsShort():
			short = append(short, workload)
		case workload.DependsOnOrder || workload.Doubt != "":
			uncertain = append(uncertain, workload)
		case workload.Cause != "":
			interrupted = append(interrupted, workload)
		}
	}
	p := &page{style: style}
	p.answer(outcome, len(uncertain))
	p.workloads("These keep the drain from finishing", blocking)
	p.workloads("These end with fewer pods", short)
	p.workloads("These may end with fewer pods", uncertain)
	p.workloads("These lose every pod for a while, and come back", interrupted)
	p.workloads("Their groups, as a whole", outcome.Groups)
	p.WriteString("\n")
	unharmed := len(outcome.Workloads) - len(blocking) - len(short) - len(uncertain) - len(interrupted)
	p.line(0, faint, fmt.Sprintf("Of %s affected, %d came through unharmed. DaemonSets and static pods are left out. As of %s.%s",
		counted(len(outcome.Workloads), "workload"), unharmed, outcome.At.Format(time.RFC3339), notSeen(outcome.NotSeen)))
	_, err := io.WriteString(out, p.String())
	return err
}

func (p *page) answer(outcome *collector.Outcome, uncertain int) {
	var fewer, outages int
	var mendable, unmendable bool
	for _, workload := range outcome.Workloads {
		if workload.AvailableAfter < workload.AvailableBefore {
			fewer++
		}
		if workload.FallsShort() {
			mendable, unmendable = mendable || workload.UnlessNodesAreAdded, unmendable || !workload.UnlessNodesAreAdded
		}
	}
	for _, workload := range slices.Concat(outcome.Workloads, outcome.Groups) {
		if workload.LeastAvailable == 0 && workload.AvailableBefore > 0 && workload.Group == "" {
			outages++
		}
	}
	var parts []string
	colour := green
	if len(outcome.Drained) > 0 {
		drain := "Draining " + someOf(outcome.Drained)
		if outcome.Each {
			drain += ", one at a time,"
		}
		if len(outcome.StuckNodes) > 0 {
			parts, colour = append(parts, drain+" does not finish: pods stay on "+someOf(outcome.StuckNodes)+"."), red
		} else {
			parts = append(parts, drain+" finishes.")
		}
	}
	result := "No workload ends with fewer available pods."
	if fewer > 0 {
		result, colour = counted(fewer, "workload")+" would end with fewer available pods.", red
	}
	if len(outcome.Lost) > 0 {
		result = "With " + someOf(outcome.Lost) + " lost, " + strings.ToLower(result[:1]) + result[1:]
	}
	parts = append(parts, result)
	if mendable && !unmendable {
		parts = append(parts, "That is so unless nodes are added.")
	}
	if outages > 0 {
		parts = append(parts, counted(outages, "workload")+" would lose every pod, at least for a while.")
	}
	if uncertain > 0 {
		parts = append(parts, "For "+counted(uncertain, "workload")+" the result is not certain.")
	}
	if len(outcome.Forbidden) > 0 {
		parts = slices.Insert(parts, 0, "Uncertain: "+strings.Join(outcome.Forbidden, ", ")+" objects could not be read, and could change this answer.")
	} else if slices.Contains(outcome.NotSeen, "poddisruptionbudgets") && len(outcome.Drained) > 0 {
		parts = append(parts, "PodDisruptionBudgets could not be seen, and any of them may stop the drain.")
	}
	if colour == green && outages+uncertain+len(outcome.NotSeen)+len(outcome.Forbidden) > 0 {
		colour = yellow
	}
	p.line(0, colour, strings.Join(parts, " "))
}

func (p *page) workloads(heading string, workloads []collector.AffectedWorkload) {
	if len(workloads) > 0 {
		p.heading(heading)
	}
	for _, workload := range workloads {
		counts := fmt.Sprintf("%s: %d of %d available before, %d after", workload, workload.AvailableBefore, workload.Desired, workload.AvailableAfter)
		if workload.LeastAvailable == 0 && workload.AvailableAfter > 0 {
			counts += ", none meanwhile"
		}
		if workload.NotEvicted > 0 {
			counts += fmt.Sprintf(", %d not evicted", workload.NotEvicted)
		}
		if workload.UnlessNodesAreAdded {
			counts += ", unless nodes are added"
		}
		p.line(1, cyan, counts)
		if workload.Cause != "" {
			workload.Evidence = workload.Cause + ": " + workload.Evidence
			p.advice(2, workload.Advice)
		}
		if workload.DependsOnOrder {
			p.line(2, "", "The result depends on the order in which the scheduler places pods.")
		}
		p.line(2, "", workload.Doubt)
	}
}

// NodeProgress returns a function that shows on a terminal how many nodes are done. Elsewhere it returns nil.
func NodeProgress(out io.Writer) func(done, total int) {
	if _, isTerminal := terminalWidth(out); !isTerminal {
		return nil
	}
	const interval = 300 * time.Millisecond
	last, shown := time.Now(), 0
	return func(done, total int) {
		switch {
		case done == total && shown > 0:
			_, _ = io.WriteString(out, strings.Repeat(" ", shown)+"\r") // progress is not worth failing for
		case done < total && time.Since(last) >= interval:
			shown, _ = fmt.Fprintf(out, "Playing it out: %d of %d nodes\r", done, total)
			last = time.Now()
		}
	}
}
