package dump

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
)

var topLevelKey = regexp.MustCompile(`^["']?([A-Za-z]+)["']?[ \t]*:\s`)

// mostTopLevelKeys bounds the search for a repeated key. A Kubernetes object has about five.
const mostTopLevelKeys = 32

// document reads one YAML document. It also ends at a repeated top-level key,
// which is how one output of kubectl looks when it is appended to another.
type document struct {
	text *text
	keys []string
	// repeated is the key at which it ended, if it did.
	repeated string
}

func (d *document) Read(into []byte) (int, error) {
	if err := d.text.fill(); err != nil {
		return 0, err
	}
	if d.repeated != "" || d.text.startsLine && d.endsBefore(d.text.pending) {
		return 0, io.EOF
	}
	return d.text.take(into), nil
}

func (d *document) endsBefore(line []byte) bool {
	if line[0] == ' ' {
		return false
	}
	switch match := topLevelKey.FindSubmatch(line); {
	case match == nil:
		return documentMarker.Match(line)
	case d.has(string(match[1])):
		d.repeated = string(match[1])
	case len(d.keys) < mostTopLevelKeys:
		d.keys = append(d.keys, string(match[1]))
	}
	return d.repeated != ""
}

func (d *document) has(key string) bool { return slices.Contains(d.keys, key) }

// checkEnd looks at a document that has been read to its end. YAML has no closing bracket, but kubectl writes a list's kind last.
func (d *document) checkEnd() error {
	switch {
	case d.repeated != "" && !slices.Contains([]string{d.keys[0], "apiVersion", "kind", "items"}, d.repeated):
		return d.repeatedKeyError()
	case d.has("apiVersion") && d.has("items") && !d.has("kind"):
		return errors.New("the list ends without its kind, so the file is probably cut short")
	}
	return nil
}

func (d *document) repeatedKeyError() error {
	if d.repeated == "" {
		return nil
	}
	return atLine(d.text.line, fmt.Errorf(`the key %q is given twice; if another object starts here, put a line with "---" before it`, d.repeated))
}

// readYAML reads one document: whole, unless it is larger than one object may be.
func (p *parser) readYAML() error {
	source, firstLine := &document{text: p.text}, p.text.line
	lines, err := io.ReadAll(io.LimitReader(source, int64(p.reader.limits.objectBytes)+1))
	if err != nil {
		return err
	}
	defer func() { p.repeatedKey = source.repeatedKeyError() }()
	if len(lines) > p.reader.limits.objectBytes {
		return p.readVastList(io.MultiReader(bytes.NewReader(lines), source), firstLine, source.checkEnd)
	}
	// If this document or the last is half an object, the key was repeated by mistake.
	p.repeatedKey = cmp.Or(source.repeatedKeyError(), p.repeatedKey)
	raw, err := p.reader.toJSON(lines, firstLine, 0)
	if err = cmp.Or(err, source.checkEnd()); err != nil || string(raw) == "{}" {
		return err
	}
	var unnamed header
	if raw[0] == '[' {
		raw, unnamed.Kind = slices.Concat([]byte(`{"items":`), raw, []byte("}")), "List"
	} else if source.has("items") {
		unnamed.Kind = "List"
	}
	return atLine(firstLine, p.item(raw, unnamed, 0))
}
