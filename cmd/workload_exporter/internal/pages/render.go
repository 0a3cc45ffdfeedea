package pages

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the directives below
	"encoding/base64"
	"html/template"
	"net/url"
	"regexp"
	"strings"

	"github.com/prometheus/common/version"

	"github.com/workloadexporter/workload_exporter/cmd/workload_exporter/internal/report"
	"github.com/workloadexporter/workload_exporter/collector"
)

var (
	//go:embed pages.html
	markup string
	//go:embed pages.css
	style string

	styleDigest = sha256.Sum256([]byte(style))
	headers     = map[string]string{
		"Content-Type": "text/html; charset=utf-8",
		"Content-Security-Policy": "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleDigest[:]) +
			"'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
		"X-Content-Type-Options": "nosniff",
		"Referrer-Policy":        "no-referrer",
		"Cache-Control":          "no-store",
	}
	templates = template.Must(template.New("page").Funcs(functions("", &room{})).Parse(markup))
)

// page has one of the four kinds of content.
type page struct {
	Title, Root, MetricsPath string
	// Source is empty for a live cluster.
	Source string
	Doubts []string

	Overview *overview
	Story    *story
	Unknown  *unknown
	Runbook  template.HTML

	status int
}

// room says how many more items of a list fit on a page that is being written. One item is far smaller than what is left of a megabyte.
type room struct{ body bytes.Buffer }

const fullPage = 800_000

// fits reports whether the item at an index is shown, in a list that shows at most so many.
func (r *room) fits(index, most int) bool { return index < most && r.body.Len() < fullPage }

func (p *page) render() (*bytes.Buffer, error) {
	space := &room{}
	own, err := templates.Clone()
	if err != nil {
		return nil, err
	}
	return &space.body, own.Funcs(functions(p.Root, space)).Execute(&space.body, p)
}

func functions(root string, space *room) template.FuncMap {
	return template.FuncMap{
		"root":     func() string { return root },
		"fits":     space.fits,
		"minus":    func(a, b int) int { return a - b },
		"style":    func() template.CSS { return template.CSS(style) }, //nolint:gosec // our own file
		"version":  version.Info,
		"text":     report.Printable,
		"argument": argument,
		"spans":    spansOf,
		"runbook":  func(alert string) string { return root + "runbook#" + strings.ToLower(alert) },
		"link": func(id collector.WorkloadID) string {
			return root + "explain/" + url.PathEscape(id.Namespace) + "/" + url.PathEscape(id.Type) + "/" + url.PathEscape(id.Name)
		},
	}
}

var plainWord = regexp.MustCompile(`^[\w.:-]+$`)

// argument keeps a name from meaning anything to a shell. An owner reference can name anything.
func argument(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(report.Printable(name), "'", `'\''`) + "'"
}

// span is a part of a paragraph.
type span struct {
	Text      string
	IsCommand bool
}

// A command stands in quotes, or after a colon up to the next sentence.
var command = regexp.MustCompile(`"(kubectl [^"]+)"|: (kubectl .+?)(?:\.? [A-Z][a-z]* |\.?$)`)

func spansOf(paragraph string) (spans []span) {
	paragraph = report.Printable(strings.Join(strings.Fields(paragraph), " "))
	for {
		match := command.FindStringSubmatchIndex(paragraph)
		if match == nil {
			return append(spans, span{Text: paragraph})
		}
		before, start, end, after := match[0], match[2], match[3], match[1]
		if start < 0 {
			before, start, end, after = match[4], match[4], match[5], match[5]
		}
		spans, paragraph = append(spans, span{Text: paragraph[:before]}, span{paragraph[start:end], true}), paragraph[after:]
	}
}
