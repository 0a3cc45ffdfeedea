package report

import (
	"fmt"
	"strings"
)

// page builds indented, wrapped text. Everything that it is given is made printable.
type page struct {
	strings.Builder
	style Style
}

func (p *page) heading(text string) {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
	p.line(0, bold, text)
}

// line writes one paragraph, in a colour unless that is empty.
func (p *page) line(depth int, colour, text string) {
	indent := strings.Repeat("  ", depth)
	for _, line := range wrap(text, p.style.Width-len(indent)) {
		if line = Printable(line); colour != "" {
			line = p.style.paint(colour, line)
		}
		p.WriteString(indent + line + "\n")
	}
}

func (p *page) passage(passage Passage) {
	p.heading(passage.Heading)
	p.lines(passage.Lines)
}

func (p *page) lines(lines []Line) {
	for _, line := range lines {
		var names []string
		for _, workload := range line.Workloads {
			names = append(names, workload.String())
		}
		if len(names) > 0 {
			line.Text += " " + strings.Join(names, ", ") + "."
		}
		p.line(line.Depth, line.colour, line.Text)
	}
}

// someOf lists the first few names, and counts the rest.
func someOf(names []string) string {
	const shown = 8
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
