package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/workloadexporter/workload_exporter/collector"
)

func (r *Report) verdict(style Style) string {
	switch {
	case len(r.alerts) > 0:
		counts := map[severity]int{}
		own := slices.DeleteFunc(slices.Clone(r.alerts), isIncident)
		for _, alert := range own {
			counts[severityOf(alert)]++
		}
		return style.paint(bold, fmt.Sprintf("%s: %d critical, %d warning, %d info.", counted(len(own), "finding"), counts[critical], counts[warning], counts[info]))
	case len(r.failing) > 0:
		workloads := len(slices.CompactFunc(slices.Clone(r.failing), func(a, b failing) bool { return a.WorkloadID == b.WorkloadID }))
		return style.paint(yellow, "No alerts, but "+counted(workloads, "workload")+" failing.")
	case r.coverage.Workloads == 0:
		return style.paint(yellow, "There was no workload to judge.")
	case len(r.gaps()) > 0:
		return style.paint(yellow, "No problems found in what could be checked.")
	}
	return style.paint(green, "No problems found.")
}

func (r *Report) changes() (lines []string) {
	if release := r.coverage.Release; release != nil {
		for _, change := range release.Changes {
			lines = append(lines, change.String()+": "+change.What)
		}
	}
	return lines
}

// scope says what was checked, and names all that was not.
func (r *Report) scope() string {
	coverage := &r.coverage
	workloads, nodes := counted(coverage.Workloads, "workload"), counted(coverage.Nodes, "node")
	text := fmt.Sprintf("Checked %s with %s on %s", workloads, counted(coverage.Pods, "pod"), nodes)
	if release := coverage.Release; release != nil {
		text = fmt.Sprintf("Checked %s from the manifests against %s of %s", workloads, nodes, release.Against)
	}
	text += " as of " + r.at.UTC().Format(time.RFC3339) + "."
	gaps := r.unchecked()
	if gaps != "" {
		text += " " + gaps
	}
	if len(coverage.PassedOver) > 0 {
		var names []string
		for _, file := range coverage.PassedOver {
			names = append(names, filepath.Base(file))
		}
		slices.Sort(names)
		text += " Skipped " + counted(len(names), "file") + " with nothing to check (" + firstFew(slices.Compact(names)) + ")."
	} else if gaps == "" {
		text += " Nothing was skipped."
	}
	if absent := coverage.AbsentKinds; len(absent) > 0 {
		text += " The dump has no " + alternatives(absent) + " objects."
	}
	return text
}

func (r *Report) unchecked() string {
	if gaps := r.gaps(); len(gaps) > 0 {
		return "Could not check " + strings.Join(gaps, ", or ") + "."
	}
	return ""
}

func (r *Report) gaps() []string {
	coverage := &r.coverage
	var gaps []string
	if missing := slices.Concat(coverage.MissingKinds, coverage.MissingOptionalKinds); len(missing) > 0 {
		gaps = append(gaps, "what needs "+strings.Join(missing, ", ")+" objects")
	}
	if incomplete := coverage.IncompleteWorkloads; len(incomplete) > 0 {
		gaps = append(gaps, counted(len(incomplete), "workload")+" with pods missing from what was read ("+firstFew(incomplete)+")")
	}
	if skipped := coverage.SkippedManifests; len(skipped) > 0 {
		gaps = append(gaps, strings.Join(skipped, ", ")+" among the manifests")
	}
	gaps = append(gaps, coverage.Unseen...)
	if release := coverage.Release; release != nil {
		for _, phrase := range release.Unjudged {
			if !slices.ContainsFunc(gaps, func(gap string) bool { return strings.Contains(gap, phrase) }) {
				gaps = append(gaps, phrase)
			}
		}
	}
	if hidden := coverage.HiddenGauges; hidden > 0 {
		gaps = append(gaps, "what needs the "+counted(hidden, "gauge")+" that flags leave out")
	}
	return gaps
}

// SkippedPredictions names some workloads for Coverage.Unseen, as one phrase or none.
func SkippedPredictions(workloads []collector.WorkloadID) []string {
	if len(workloads) == 0 {
		return nil
	}
	names := make([]string, len(workloads))
	for i, id := range workloads {
		names[i] = subjectOfWorkload(id)
	}
	slices.Sort(names)
	return []string{"the future of " + counted(len(names), "workload") + " too large to simulate (" + firstFew(names) + ")"}
}

func firstFew(names []string) string {
	const few = 5
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and others", strings.Join(names[:few], ", "))
}

func alternatives(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
