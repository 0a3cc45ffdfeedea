package report

import "github.com/workloadexporter/workload_exporter/collector"

// Passage is a heading and its paragraphs, for a terminal or a web page to show.
type Passage struct {
	Heading string
	Lines   []Line
}

// Line is one paragraph.
type Line struct {
	Depth int
	Text  string
	// Workloads are listed after the text.
	Workloads []collector.WorkloadID
	colour    string
}

type passages []Passage

func (p *passages) heading(text string) { *p = append(*p, Passage{Heading: text}) }

func (p *passages) add(lines ...Line) {
	last := &(*p)[len(*p)-1]
	last.Lines = append(last.Lines, lines...)
}

func (p *passages) line(depth int, colour, text string) {
	p.add(Line{Depth: depth, Text: text, colour: colour})
}

func (p *passages) advice(advice collector.Advice) { p.add(adviceLines(1, advice)...) }

func adviceLines(depth int, advice collector.Advice) []Line {
	lines := []Line{{Depth: depth, Text: advice.Evidence + " " + advice.Detail}}
	if advice.Remedy != "" {
		lines = append(lines, Line{Depth: depth, Text: "Remedy: " + advice.Remedy})
	}
	return lines
}
