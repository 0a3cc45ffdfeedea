package report

import (
	"cmp"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/prometheus/common/model"

	"github.com/workloadexporter/workload_exporter/rules"
)

var severityColours = map[severity]string{critical: red, warning: yellow, info: cyan}

// WriteText writes the report for people.
func (r *Report) WriteText(out io.Writer, style Style) error {
	var text strings.Builder
	r.writeChanges(&text, style)
	told, subject := r.writeIncidents(&text, style), ""
	for _, alert := range r.alerts {
		next := subjectOf(alert.Labels)
		if isIncident(alert) || told[alertID{next, alert.Labels["alertname"]}] {
			continue
		}
		if next != subject {
			if subject != "" {
				text.WriteString("\n")
			}
			subject = next
			text.WriteString(style.paint(bold, Printable(subject)) + "\n")
		}
		r.writeAlert(&text, alert, style)
	}
	if subject != "" {
		text.WriteString("\n")
	}
	r.writeFailing(&text, style)
	text.WriteString(r.verdict(style) + " " + Printable(r.scope()) + "\n")
	_, err := io.WriteString(out, text.String())
	return err
}

func paintSeverity(alert rules.Alert, style Style) string {
	return style.paint(severityColours[severityOf(alert)], Printable(cmp.Or(alert.Labels["severity"], "warning")))
}

func (r *Report) writeChanges(text *strings.Builder, style Style) {
	switch changes := r.changes(); {
	case len(changes) > 0:
		text.WriteString(style.paint(bold, "These would change") + "\n")
		for _, change := range changes {
			text.WriteString("  " + Printable(change) + "\n")
		}
		text.WriteString("\n")
	case r.coverage.Release != nil && r.coverage.Workloads > 0:
		text.WriteString("No workload would get a new template or another number of replicas.\n\n")
	}
}

func descriptionOf(alert rules.Alert) string {
	return cmp.Or(alert.Annotations["description"], alert.Annotations["message"], alert.Annotations["summary"])
}

func (r *Report) writeAlert(text *strings.Builder, alert rules.Alert, style Style) {
	name := strings.TrimSpace(alert.Labels["alertname"] + " " + labelText(alert.Labels, "alertname", "severity", "namespace", "workload_type", "workload"))
	text.WriteString("  " + paintSeverity(alert, style) + " " + Printable(name))
	switch {
	case r.coverage.Release != nil:
	case alert.For > 0:
		text.WriteString(" " + style.paint(faint, "(Prometheus would wait "+model.Duration(alert.For).String()+")"))
	default:
		text.WriteString(" " + style.paint(faint, "(Prometheus would fire at once)"))
	}
	text.WriteString("\n")
	writeIndented(text, descriptionOf(alert), style)
	writeIndented(text, alert.Annotations["detail"], style)
}

func (r *Report) writeFailing(text *strings.Builder, style Style) {
	if len(r.failing) == 0 {
		return
	}
	text.WriteString(style.paint(bold, "Failing without an alert") + "\n")
	for _, entry := range r.failing {
		text.WriteString("  " + Printable(subjectOfFinding(entry.Finding)) + " " + style.paint(yellow, Printable(entry.Cause)) + "\n")
		writeIndented(text, entry.Evidence+" "+entry.Detail, style)
		writeIndented(text, "No alert: "+entry.WhyNoAlert, style)
	}
	text.WriteString("\n")
}

func writeIndented(text *strings.Builder, paragraph string, style Style) {
	const indent = "    "
	for _, line := range wrap(paragraph, style.Width-len(indent)) {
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
