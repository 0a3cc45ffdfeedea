package report

import (
	"cmp"
	"io"
	"regexp"
	"strings"
)

// markup matches what Markdown could take for more than text. A dot or a colon needs care only where it would make a link.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|#~&$!]|@|://|www\\.")

// asText also keeps a forge from making a link, or from mentioning a user.
func asText(text string) string {
	return markup.ReplaceAllStringFunc(Printable(text), func(found string) string {
		if special := map[string]string{"@": "@<!-- -->", "://": "<!-- -->://", "www.": "www<!-- -->."}[found]; special != "" {
			return special
		}
		return `\` + found
	})
}

// WriteMarkdown writes the report for a pull request or a job's summary.
func (r *Report) WriteMarkdown(out io.Writer) error {
	var text strings.Builder
	text.WriteString("**" + asText(r.verdict(Style{})) + "**\n")
	if len(r.alerts)+len(r.failing) > 0 {
		text.WriteString("\n| Severity | Workload | Finding | Why, and what to do |\n|---|---|---|---|\n")
	}
	row := func(cells ...string) {
		for _, cell := range cells {
			text.WriteString("| " + asText(strings.Join(strings.Fields(cell), " ")) + " ")
		}
		text.WriteString("|\n")
	}
	for _, alert := range r.alerts {
		if !isIncident(alert) {
			row(cmp.Or(alert.Labels["severity"], "warning"), subjectOf(alert.Labels), alert.Labels["alertname"], descriptionOf(alert)+" "+alert.Annotations["detail"])
		}
	}
	for _, entry := range r.failing {
		row("no alert", subjectOfFinding(entry.Finding), entry.Cause, entry.Evidence+" "+entry.Remedy+" "+entry.Detail)
	}
	if changes := r.changes(); len(changes) > 0 {
		text.WriteString("\nThese would change:\n\n")
		for _, change := range changes {
			text.WriteString("- " + asText(change) + "\n")
		}
	}
	text.WriteString("\n" + asText(r.scope()) + "\n")
	_, err := io.WriteString(out, text.String())
	return err
}
