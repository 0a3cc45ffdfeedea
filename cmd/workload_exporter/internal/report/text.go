package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/prometheus/common/model"

	"github.com/workloadexporter/workload_exporter/rules"
)

var severityColours = map[severity]string{critical: red, warning: yellow, info: cyan}

// WriteText writes the report for people.
func (r *Report) WriteText(out io.Writer, style Style) error {
	var text strings.Builder
	subject := ""
	for i, alert := range r.alerts {
		if next := subjectOf(alert); i == 0 || next != subject {
			if i > 0 {
				text.WriteString("\n")
			}
			subject = next
			text.WriteString(style.paint(bold, Printable(subject)) + "\n")
		}
		writeAlert(&text, alert, style)
	}
	if len(r.alerts) > 0 {
		text.WriteString("\n")
	}
	text.WriteString(r.verdict(style) + " " + r.scope() + "\n")
	_, err := io.WriteString(out, text.String())
	return err
}

func writeAlert(text *strings.Builder, alert rules.Alert, style Style) {
	wait := "Prometheus would fire at once"
	if alert.For > 0 {
		wait = "Prometheus would wait " + model.Duration(alert.For).String()
	}
	name := strings.TrimSpace(alert.Labels["alertname"] + " " + labelText(alert.Labels, "alertname", "severity", "namespace", "workload_type", "workload"))
	fmt.Fprintf(text, "  %s %s %s\n",
		style.paint(severityColours[severityOf(alert)], Printable(cmp.Or(alert.Labels["severity"], "warning"))),
		Printable(name), style.paint(faint, "("+wait+")"))
	const indent = "    "
	description := cmp.Or(alert.Annotations["description"], alert.Annotations["message"], alert.Annotations["summary"])
	for _, line := range wrap(description, style.Width-len(indent)) {
		text.WriteString(indent + Printable(line) + "\n")
	}
}

// wrap breaks text at spaces. With no positive width it makes one line.
func wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		last := len(lines) - 1
		if last >= 0 && (width <= 0 || utf8.RuneCountInString(lines[last])+1+utf8.RuneCountInString(word) <= width) {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

func (r *Report) verdict(style Style) string {
	if len(r.alerts) == 0 {
		if len(r.gaps()) > 0 {
			return style.paint(yellow, "No problems found in what could be checked.")
		}
		return style.paint(green, "No problems found.")
	}
	counts := map[severity]int{}
	for _, alert := range r.alerts {
		counts[severityOf(alert)]++
	}
	return style.paint(bold, fmt.Sprintf("%s: %d critical, %d warning, %d info.", counted(len(r.alerts), "finding"), counts[critical], counts[warning], counts[info]))
}

func (r *Report) scope() string {
	workloads, nodes := counted(r.coverage.Workloads, "workload"), counted(r.coverage.Nodes, "node")
	text := fmt.Sprintf("Checked %s with %s on %s", workloads, counted(r.coverage.Pods, "pod"), nodes)
	if r.manifests {
		text = fmt.Sprintf("Checked the host ports and rollouts of %s from the manifests against %s", workloads, nodes)
	}
	text += " as of " + r.at.UTC().Format(time.RFC3339) + "."
	if gaps := r.gaps(); len(gaps) > 0 {
		return text + " Could not check " + strings.Join(gaps, ", or ") + "."
	}
	return text + " Nothing was skipped."
}

func (r *Report) gaps() []string {
	var gaps []string
	if missing := r.coverage.MissingKinds; len(missing) > 0 {
		gaps = append(gaps, "what needs "+strings.Join(missing, ", ")+" objects")
	}
	if hidden := r.coverage.HiddenGauges; hidden > 0 {
		gaps = append(gaps, "what needs the "+counted(hidden, "gauge")+" that flags leave out")
	}
	return gaps
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
