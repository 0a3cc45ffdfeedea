package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/workloadexporter/workload_exporter/collector"
)

// reviewed is one workload through the loss of each domain.
type reviewed struct {
	// worst is the loss that leaves it the fewest pods.
	worst       collector.AffectedWorkload
	worstDomain string
	// short holds the losses in which it falls short, by their domain.
	short map[string]collector.AffectedWorkload
}

// widestTable is the most domains that get a column each.
const widestTable = 8

// WriteReview writes a table of the workloads that the loss of some domain would hurt, and what to change.
func WriteReview(out io.Writer, review *collector.Review, style Style) error {
	var hurt []*reviewed
	var uncertain, interrupted []collector.AffectedWorkload
	all := byWorkload(review)
	for _, row := range all {
		switch {
		case len(row.short) > 0:
			hurt = append(hurt, row)
		case inDoubt(row.worst):
			uncertain = append(uncertain, row.worst)
		case row.worst.Cause != "":
			interrupted = append(interrupted, row.worst)
		}
	}
	slices.SortStableFunc(hurt, func(a, b *reviewed) int { return min(a.worst.AvailableAfter, 1) - min(b.worst.AvailableAfter, 1) })
	p := &page{style: style}
	p.reviewAnswer(review, hurt, len(uncertain)+len(interrupted))
	if len(hurt) > 0 {
		p.heading("Available pods after each loss, of those before")
		p.table(review, hurt)
	}
	var told []collector.AffectedWorkload
	worstDomain := map[collector.WorkloadID]string{}
	for _, row := range hurt {
		if !row.worst.MendedByNodes && row.worst.Cause != "" {
			told, worstDomain[row.worst.WorkloadID] = append(told, row.worst), row.worstDomain
		}
	}
	p.folded("Why, in the worst case of each", told, func(workload collector.AffectedWorkload) {
		p.line(1, cyan, workload.String()+", without "+worstDomain[workload.WorkloadID])
		p.reasons(workload)
	})
	p.workloads("These may end with fewer pods", uncertain)
	p.folded(interruptedHeading, interrupted, p.workload)
	p.WriteString("\n")
	first := review.Domains[0]
	p.line(0, faint, fmt.Sprintf("Of %s affected, %d came through every loss unharmed. DaemonSets and static pods are left out. As of %s.%s",
		counted(len(all), "workload"), len(all)-len(hurt)-len(uncertain)-len(interrupted), first.At.Format(time.RFC3339), notSeen(first.NotSeen)))
	_, err := io.WriteString(out, p.String())
	return err
}

func byWorkload(review *collector.Review) []*reviewed {
	rows := map[collector.WorkloadID]*reviewed{}
	for _, domain := range review.Domains {
		for _, workload := range slices.Concat(domain.Workloads, domain.Groups) {
			row := rows[workload.WorkloadID]
			if row == nil {
				row = &reviewed{workload, domain.Domain, map[string]collector.AffectedWorkload{}}
				rows[workload.WorkloadID] = row
			}
			if worse(workload, row.worst) {
				row.worst, row.worstDomain = workload, domain.Domain
			}
			if workload.FallsShort() {
				row.short[domain.Domain] = workload
			}
		}
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b *reviewed) int { return strings.Compare(a.worst.String(), b.worst.String()) })
}

// worse puts what more nodes would not mend first, since only that needs a change to the workload.
func worse(a, b collector.AffectedWorkload) bool {
	rank := func(w collector.AffectedWorkload) []int {
		count := func(holds bool) int { return map[bool]int{true: 1}[holds] }
		return []int{count(w.FallsShort() && !w.MendedByNodes), -w.AvailableAfter, count(inDoubt(w)), -w.LeastAvailable}
	}
	return slices.Compare(rank(a), rank(b)) > 0
}

func (p *page) reviewAnswer(review *collector.Review, hurt []*reviewed, touched int) {
	var harmful, forbidden, down []string
	for _, domain := range review.Domains {
		if forbidden = append(forbidden, domain.Forbidden...); domain.FallsShort() {
			harmful = append(harmful, domain.Domain)
		}
	}
	for _, row := range hurt {
		if slices.ContainsFunc(slices.Collect(maps.Values(row.short)), collector.AffectedWorkload.GoesDown) {
			down = append(down, shortName(row.worst))
		}
	}
	subject := fmt.Sprintf("Each of the %d domains of %s was lost in turn.", len(review.Domains), review.Key)
	answer, colour := "No loss leaves a workload with fewer available pods.", green
	switch {
	case len(hurt) > 0:
		answer, colour = counted(len(hurt), "workload")+" would end with fewer available pods. Harm comes from losing "+someOf(harmful)+".", red
	case touched+len(forbidden)+len(review.Domains[0].NotSeen) > 0:
		colour = yellow
	}
	p.line(0, colour, strings.TrimSpace(uncertainWithout(slices.Compact(slices.Sorted(slices.Values(forbidden))))+" "+subject+" "+answer))
	if len(down) > 0 {
		p.line(0, colour, "Left with no pod by some loss: "+someOf(down)+".")
	}
	var shown int
	for _, domain := range review.Domains {
		if needed := slices.Concat(domain.NodesAdded, domain.NodesNeeded); len(needed) > 0 && shown < widestTable {
			shown++
			p.line(0, "", "Losing "+domain.Domain+" takes "+moreNodes(needed)+".")
		}
	}
}

func (p *page) table(review *collector.Review, rows []*reviewed) {
	var text strings.Builder
	cells := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	write := func(row []string) {
		for i := range row {
			row[i] = Printable(row[i])
		}
		_, _ = io.WriteString(cells, "  "+strings.Join(row, "\t")+"\n") // a Builder does not fail
	}
	starred := false
	cell := func(w collector.AffectedWorkload) string {
		if starred = starred || w.UnlessNodesAreAdded; w.UnlessNodesAreAdded {
			return fmt.Sprintf("%d/%d*", w.AvailableAfter, w.AvailableBefore)
		}
		return fmt.Sprintf("%d/%d", w.AvailableAfter, w.AvailableBefore)
	}
	header := []string{"WORKLOAD", "WORST", "SHORT WITHOUT"}
	if len(review.Domains) <= widestTable {
		header = header[:1]
		for _, domain := range review.Domains {
			header = append(header, domain.Domain)
		}
	}
	write(header)
	for _, row := range rows {
		line := []string{row.worst.String()}
		if len(review.Domains) > widestTable {
			write(append(line, cell(row.worst), someOf(slices.Sorted(maps.Keys(row.short)))))
			continue
		}
		for _, domain := range review.Domains {
			if workload, short := row.short[domain.Domain]; short {
				line = append(line, cell(workload))
			} else {
				line = append(line, "ok")
			}
		}
		write(line)
	}
	_ = cells.Flush()
	if p.WriteString(text.String()); starred {
		p.line(1, faint, "* unless nodes are added; --nodes.add plays that out")
	}
}
