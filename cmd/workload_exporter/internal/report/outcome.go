package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/workloadexporter/workload_exporter/collector"
)

const interruptedHeading = "These lose every pod for a while, and come back"

// few is the most workloads that are told one by one, where all would read alike.
const few = 2

// WriteOutcome writes the answer of whatif, then who is hurt and what to change.
func WriteOutcome(out io.Writer, outcome *collector.Outcome, style Style) error {
	var blocking, short, wantNodes, interrupted, uncertain []collector.AffectedWorkload
	var scratch []string
	mendable := len(slices.DeleteFunc(slices.Clone(outcome.Workloads), func(workload collector.AffectedWorkload) bool { return !workload.MendedByNodes }))
	for _, workload := range outcome.Workloads {
		if workload.LosesEmptyDir {
			scratch = append(scratch, shortName(workload))
		}
		switch {
		case workload.MendedByNodes && mendable > few:
			wantNodes = append(wantNodes, workload)
		case workload.NotEvicted > 0:
			blocking = append(blocking, workload)
		case workload.FallsShort():
			short = append(short, workload)
		case inDoubt(workload):
			uncertain = append(uncertain, workload)
		case workload.Cause != "":
			interrupted = append(interrupted, workload)
		}
	}
	p := &page{style: style}
	p.headline(outcome, len(uncertain))
	p.workloads("These keep the drain from finishing", blocking)
	p.workloads("These end with fewer pods", short)
	if len(wantNodes) > 0 {
		p.heading("These fall short only for want of nodes")
	}
	for _, workload := range wantNodes {
		p.line(1, cyan, countsOf(workload)+" ("+workload.Cause+")")
	}
	p.workloads("These may end with fewer pods", uncertain)
	p.folded(interruptedHeading, interrupted, p.workload)
	p.workloads("Their groups, as a whole", outcome.Groups)
	if len(scratch) > 0 {
		p.heading("These lose the data in their emptyDir volumes")
		p.line(1, cyan, someOf(scratch))
		p.line(2, "", "kubectl drain refuses such pods without --delete-emptydir-data.")
	}
	p.WriteString("\n")
	unharmed := len(outcome.Workloads) - len(blocking) - len(short) - len(wantNodes) - len(uncertain) - len(interrupted)
	p.line(0, faint, fmt.Sprintf("Of %s affected, %d came through unharmed. DaemonSets and static pods are left out. As of %s.%s",
		counted(len(outcome.Workloads), "workload"), unharmed, outcome.At.Format(time.RFC3339), notSeen(outcome.NotSeen)))
	_, err := io.WriteString(out, p.String())
	return err
}

func inDoubt(workload collector.AffectedWorkload) bool {
	return workload.DependsOnOrder || workload.Doubt != ""
}

func (p *page) workloads(heading string, workloads []collector.AffectedWorkload) {
	if len(workloads) > 0 {
		p.heading(heading)
	}
	for _, workload := range workloads {
		p.workload(workload)
	}
}

// folded gives the workloads that share a cause and a remedy one line, and the first one's reasons, if they are more than a few.
func (p *page) folded(heading string, workloads []collector.AffectedWorkload, alone func(collector.AffectedWorkload)) {
	if len(workloads) > 0 {
		p.heading(heading)
	}
	names := map[string][]string{}
	for _, workload := range workloads {
		names[workload.Cause+workload.Remedy] = append(names[workload.Cause+workload.Remedy], shortName(workload))
	}
	for _, workload := range workloads {
		switch alike := names[workload.Cause+workload.Remedy]; {
		case len(alike) > few:
			p.line(1, cyan, counted(len(alike), "workload")+", told by the first: "+someOf(alike))
			p.reasons(workload)
			delete(names, workload.Cause+workload.Remedy)
		case len(alike) > 0:
			alone(workload)
		}
	}
}

func (p *page) workload(workload collector.AffectedWorkload) {
	if workload.UnlessNodesAreAdded {
		p.line(1, cyan, countsOf(workload)+", unless nodes are added")
	} else {
		p.line(1, cyan, countsOf(workload))
	}
	p.reasons(workload)
}

func countsOf(workload collector.AffectedWorkload) string {
	counts := fmt.Sprintf("%s: %d of %d available before, %d after", workload, workload.AvailableBefore, workload.Desired, workload.AvailableAfter)
	if workload.LeastAvailable == 0 && workload.AvailableAfter > 0 {
		counts += ", none meanwhile"
	}
	if workload.NotEvicted > 0 {
		counts += fmt.Sprintf(", %d not evicted", workload.NotEvicted)
	}
	return counts
}

func (p *page) reasons(workload collector.AffectedWorkload) {
	if workload.Cause != "" {
		workload.Evidence = workload.Cause + ": " + workload.Evidence
		p.lines(adviceLines(2, workload.Advice))
	}
	if workload.DependsOnOrder {
		p.line(2, "", "The result depends on the order in which the scheduler places pods.")
	}
	p.line(2, "", workload.Doubt)
}

// StepProgress returns a function that shows on a terminal how many nodes or domains are done. Elsewhere it returns nil.
func StepProgress(out io.Writer) func(done, total int) {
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
			shown, _ = fmt.Fprintf(out, "Playing it out: %d of %d\r", done, total)
			last = time.Now()
		}
	}
}
