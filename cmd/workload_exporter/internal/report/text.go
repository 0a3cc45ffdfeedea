package report

import (
	"io"
	"strings"
	"unicode/utf8"
)

var severityColours = map[severity]string{critical: red, warning: yellow, info: cyan}

// WriteText writes the report for people.
func (r *Report) WriteText(out io.Writer, style Style) error {
	var text strings.Builder
	r.writeChanges(&text, style)
	overview := r.Overview()
	for _, incident := range overview.Incidents {
		text.WriteString(style.paint(bold, Printable(incident.Heading)) + "\n")
		writeIndented(&text, incident.Description, style)
		for _, victim := range incident.Victims {
			text.WriteString("  " + paintSeverity(victim, style) + " " + Printable(strings.TrimSpace(victim.Name+" "+victim.Subject+" "+victim.Labels)) + "\n")
		}
		text.WriteString("\n")
	}
	for _, subject := range overview.Subjects {
		text.WriteString(style.paint(bold, Printable(subject.Entries[0].Subject)) + "\n")
		for _, entry := range subject.Entries {
			writeAlert(&text, entry, style)
		}
		text.WriteString("\n")
	}
	writeFailing(&text, overview.Failing, style)
	text.WriteString(r.verdict(style) + " " + Printable(overview.Scope) + "\n")
	_, err := io.WriteString(out, text.String())
	return err
}

func paintSeverity(entry Entry, style Style) string {
	return style.paint(severityColours[entry.rank], Printable(entry.Severity))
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

func writeAlert(text *strings.Builder, entry Entry, style Style) {
	text.WriteString("  " + paintSeverity(entry, style) + " " + Printable(strings.TrimSpace(entry.Name+" "+entry.Labels)))
	if entry.Wait != "" {
		text.WriteString(" " + style.paint(faint, "("+entry.Wait+")"))
	}
	text.WriteString("\n")
	writeIndented(text, entry.Description, style)
	writeIndented(text, entry.Detail, style)
}

func writeFailing(text *strings.Builder, failing []Subject, style Style) {
	if len(failing) == 0 {
		return
	}
	text.WriteString(style.paint(bold, "Failing without an alert") + "\n")
	for _, subject := range failing {
		for _, entry := range subject.Entries {
			text.WriteString("  " + Printable(entry.Subject) + " " + style.paint(yellow, Printable(entry.Name)) + "\n")
			writeIndented(text, entry.Description, style)
			writeIndented(text, entry.Detail, style)
		}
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
