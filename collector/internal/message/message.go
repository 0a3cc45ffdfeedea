// Package message reads what the components of a cluster write. Their text may quote credentials, and
// masking cannot be complete, so only the phrases and named fields of the known forms may reach a label.
package message

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Source is one place where messages appear, with the forms that they take there.
type Source struct {
	// Name tells it from the other sources.
	Name string
	// component is who wrote the message.
	component string
	// wrapper matches the layers of text that are put before the cause.
	wrapper *regexp.Regexp
	// separator is set where a message lists several causes.
	separator *regexp.Regexp
	// No real message matches two of the forms, unless one is general. Of several general ones, the first counts.
	forms []form
}

// form is one known kind of message.
type form struct {
	// upstream is the project and the file that write it.
	upstream string
	// A pattern that takes a name starts with ^ and skips no free text before it, since that text could imitate the form.
	pattern *regexp.Regexp
	// phrase and remedy refer to the fields as $1 and so on. A remedy may use $namespace.
	phrase, remedy string
	cause          cluster.Cause
	sign           cluster.Sign
	// general is set for a form that takes what the particular ones leave. It stands after them.
	general bool
	// alone is set if the other causes in a list are beside the point.
	alone bool
	// blames is what is at fault, if that lies outside the pod. named is its name, as in "$1".
	blames cluster.CulpritKind
	named  string
	// partial is set if the rest of the message is worth reading, and withheld if it may never be quoted.
	partial, withheld bool
}

const (
	resourceName = `(?:[a-z0-9.-]+/)*[a-z0-9][\w.-]*\b`
	amount       = `\d[\d.]*(?:e\d+|[numkKMGTPE]i?)?`
)

// fields are the only parts of a pattern that capture.
var fields = strings.NewReplacer(
	"<name>", `([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?)`,
	"<label>", `([a-z0-9](?:[a-z0-9-]*[a-z0-9])?)`,
	"<key>", `([\w.-]+)`,
	"<word>", `([A-Za-z]+)`,
	"<path>", `([\w./+-]+)`,
	"<field>", `([a-z][A-Za-z]*(?:\[\d+\]|\.[a-z][A-Za-z]*)*)`,
	"<resource>", `(`+resourceName+`)`,
	"<amount>", `(`+amount+`)`,
	"<amounts>", `(`+resourceName+`=`+amount+`(?:,`+resourceName+`=`+amount+`)*)`,
	"<status>", `(\d{1,3})`,
	"<code>", `(InvalidArgument|NotFound|AlreadyExists|PermissionDenied|ResourceExhausted|FailedPrecondition|OutOfRange|Unimplemented|Internal|Unavailable|DataLoss|Unauthenticated)`,
)

func pattern(text string) *regexp.Regexp { return regexp.MustCompile(`(?s)` + fields.Replace(text)) }

// combined starts the message of an Event that stands for several.
const combined = "(combined from similar events): "

// layers matches any run of the given texts at the start of a message.
func layers(texts ...string) *regexp.Regexp {
	return pattern(`^(?:` + regexp.QuoteMeta(combined) + `)?(?:` + strings.Join(texts, "|") + `)*`)
}

// longestRead bounds the work on one message. The causes of real ones lie well within it.
const longestRead = 4096

// Read matches a message about an object in a namespace. It returns the zero Message if the text says nothing.
func (s *Source) Read(namespace, text string) cluster.Message {
	if len(text) > longestRead { // half a word could be a password whose end would have given it away
		text = text[:strings.LastIndexAny(text[:longestRead], " \n")+1] + "…"
	}
	if text = s.unwrapped(text); text == "" {
		return cluster.Message{}
	}
	if s.separator != nil {
		text, _, _ = strings.Cut(text, preemption)
	}
	var matches []match
	for _, cause := range s.causesIn(text) {
		if found, known := s.match(cause); known {
			matches = append(matches, found)
		}
	}
	if matches == nil {
		return cluster.Message{Component: s.component, Phrase: s.component + " reports an error", Quote: quote(text), Partial: true}
	}
	// The order of the causes in a message can change from one try to the next.
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.form-b.form, slices.Compare(a.fields[:], b.fields[:])) })
	var phrases []string
	if s.forms[matches[0].form].alone {
		matches = matches[:1]
	}
	for _, found := range slices.Compact(matches) {
		phrases = append(phrases, found.fill(s.forms[found.form].phrase, namespace))
	}
	first, form := matches[0], &s.forms[matches[0].form]
	read := cluster.Message{
		Component: s.component, Phrase: strings.Join(phrases, "; "), Remedy: first.fill(form.remedy, namespace),
		Fields: first.fields, Cause: form.cause, Sign: form.sign, Partial: form.partial, Culprit: form.blames, CulpritName: first.fill(form.named, namespace),
	}
	if !form.withheld {
		read.Quote = quote(text)
	}
	return read
}

func (s *Source) unwrapped(text string) string {
	return strings.TrimSpace(s.wrapper.ReplaceAllString(text, ""))
}

// preemption starts the scheduler's reasons about a cluster without the victims.
const preemption = "preemption:"

func (s *Source) causesIn(text string) []string {
	if s.separator == nil {
		return []string{text}
	}
	text, _, _ = strings.Cut(text, preemption)
	return s.separator.Split(text, -1)
}

// match is a form, by its place in the table, and the values of its fields.
type match struct {
	form   int
	fields [cluster.MessageFields]string
}

func (s *Source) match(text string) (found match, known bool) {
	overlong := func(field string) bool { return len(field) > cluster.MaxNameBytes }
	for i := range s.forms {
		if parts := s.forms[i].pattern.FindStringSubmatch(text); parts != nil && !slices.ContainsFunc(parts[1:], overlong) {
			for j, field := range parts[1:] {
				found.fields[j] = strings.Clone(field) // or it would keep the whole text, unmasked
			}
			found.form = i
			return found, true
		}
	}
	return found, false
}

func (m match) fill(template, namespace string) string {
	return os.Expand(template, func(name string) string {
		if name == "namespace" {
			return namespace
		}
		return m.fields[name[0]-'1']
	})
}

// The kubelet makes the second form from the name of a resource, as in OutOfephemeral-storage. AWS writes the last, as in Target.Timeout.
var oneWord = pattern(`^(?:[A-Za-z][A-Za-z0-9]*|OutOf(?:ephemeral-storage|hugepages-` + amount + `|[a-z0-9.-]+/[\w.-]+)|[A-Z][a-z]+\.(?:[A-Z][a-z]+)+)$`)

// Reason returns a reason if it is one word, and otherwise "".
func Reason(reason string) string {
	const longest = 63
	if len(reason) > longest || !oneWord.MatchString(reason) {
		return ""
	}
	return reason
}
