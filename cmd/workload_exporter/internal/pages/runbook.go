package pages

import (
	"bytes"
	"html/template"
	"regexp"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/parser"

	"github.com/workloadexporter/workload_exporter/docs"
)

// manualLink matches a link to another page of the manual, which is not served.
var manualLink = regexp.MustCompile(`\[([^\]]+)\]\([^#)][^)]*\)`)

func runbookHTML() (template.HTML, error) {
	var html bytes.Buffer
	err := goldmark.New(goldmark.WithParserOptions(parser.WithAutoHeadingID())).Convert(manualLink.ReplaceAll(docs.Runbook, []byte("$1")), &html)
	return template.HTML(html.String()), err //nolint:gosec // our own text, and goldmark drops any HTML in it
}
