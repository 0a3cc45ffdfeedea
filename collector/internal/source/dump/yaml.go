package dump

import (
	"bytes"
	"errors"
	"io"
	"regexp"
)

// YAML libraries parse a whole document at once, and kubectl's list is one
// document. So this file cuts it into items by indentation and parses each.

// yamlDocument is the state of cutting one document.
type yamlDocument struct {
	parser  *parser
	decoder yamlDecoder
	// piece holds the lines since firstLine that are not yet parsed.
	piece     []byte
	firstLine int
	keys      map[string]bool
	// items is set once the document has shown a block sequence named items.
	items *list
	// itemIndent is the column of each item's dash, or one of the states below.
	itemIndent int
}

const (
	outsideItems  = -1
	awaitingItems = -2 // just after the line "items:"
)

var (
	topLevelKey = regexp.MustCompile(`^["']?([A-Za-z]+)["']?[ \t]*:\s`)
	itemsKey    = regexp.MustCompile(`^["']?items["']?[ \t]*:\s*(#.*\s*)?$`)
)

func isMarker(line []byte) bool {
	return (bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))) && (len(line) == 3 || line[3] <= ' ')
}

func isBareMarker(line []byte) bool {
	return isMarker(line) && isBlank(line[3:])
}

func isBlank(line []byte) bool {
	content := bytes.TrimLeft(line, " \t\r\n")
	return len(content) == 0 || content[0] == '#'
}

// readYAML reads one document. It stops before the line that begins the next.
func (p *parser) readYAML() error {
	document := yamlDocument{
		parser: p, decoder: yamlDecoder{limits: p.text.limits},
		firstLine: p.text.line, keys: map[string]bool{}, itemIndent: outsideItems,
	}
	var line []byte
	for {
		var err error
		line, err = p.text.appendLine(line[:0])
		if errors.Is(err, io.EOF) {
			return document.finish()
		}
		if err != nil {
			return err
		}
		if line[0] == '%' && len(document.piece) == 0 && document.items == nil { // a directive
			return nil
		}
		if document.endsBefore(line) {
			p.text.unread(bytes.Clone(line))
			return document.finish()
		}
		if err := document.add(line); err != nil {
			return err
		}
	}
}

// endsBefore also takes a repeated top-level key as the start of a document:
// that is how two outputs of kubectl look when one is appended to the other.
func (d *yamlDocument) endsBefore(line []byte) bool {
	if line[0] == ' ' {
		return false
	}
	if isMarker(line) {
		return len(d.piece) > 0 || d.items != nil
	}
	match := topLevelKey.FindSubmatch(line)
	if match == nil {
		return false
	}
	key := string(match[1])
	repeated := d.keys[key]
	d.keys[key] = true
	return repeated
}

func (d *yamlDocument) add(line []byte) error {
	indent := len(line) - len(bytes.TrimLeft(line, " "))
	startsItem := line[indent] == '-' && line[indent+1] <= ' '
	var err error
	switch {
	case isBlank(line):
	case d.itemIndent == awaitingItems && startsItem:
		d.items = &list{parser: d.parser}
		err = d.flushFields()
		d.itemIndent = indent
	case d.itemIndent == awaitingItems:
		d.itemIndent = outsideItems
	case d.itemIndent == outsideItems:
		if indent == 0 && itemsKey.Match(line) {
			d.itemIndent = awaitingItems
		}
	case startsItem && indent == d.itemIndent:
		err = d.flushItem()
	case indent == 0:
		err = d.flushItem()
		d.itemIndent = outsideItems
	}
	d.piece = append(d.piece, line...)
	return err
}

// take parses the pending lines into JSON and starts a new piece at the current line.
func (d *yamlDocument) take(unwrapSequence bool) ([]byte, int, error) {
	line := d.firstLine
	raw, err := d.decoder.toJSON(d.piece, line, unwrapSequence)
	d.piece, d.firstLine = d.piece[:0], d.parser.text.line
	return raw, line, atLine(line, err)
}

func (d *yamlDocument) flushFields() error {
	raw, line, err := d.take(false)
	if err != nil || isNull(raw) {
		return err
	}
	return atLine(line, d.items.noteFields(raw))
}

func (d *yamlDocument) flushItem() error {
	raw, line, err := d.take(true)
	if err != nil {
		return err
	}
	return d.items.add(raw, line)
}

func (d *yamlDocument) finish() error {
	if d.items == nil {
		raw, line, err := d.take(false)
		if err != nil || string(raw) == "{}" {
			return err
		}
		if raw[0] == '[' {
			return atLine(line, d.parser.nestedList(append(append([]byte(`{"items":`), raw...), '}'), header{}, 0))
		}
		return atLine(line, d.parser.item(raw, header{}, 0))
	}
	flush := d.flushItem
	if d.itemIndent < 0 {
		flush = d.flushFields
	}
	if err := flush(); err != nil {
		return err
	}
	return d.items.finish()
}
