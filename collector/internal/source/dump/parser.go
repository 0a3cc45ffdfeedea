package dump

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// placedError is an error with the line at which it arose.
type placedError struct {
	line  int
	cause error
}

func (e *placedError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.cause) }
func (e *placedError) Unwrap() error { return e.cause }

// atLine gives an error a line, unless it has one.
func atLine(line int, err error) error {
	if _, placed := errors.AsType[*placedError](err); err == nil || placed {
		return err
	}
	return &placedError{max(1, line), err}
}

var errTooDeep = errors.New("nesting is deeper than the limit of 10,000 levels")

// parser reads one file.
type parser struct {
	reader *Reader
	text   *text
	file   file
	byPath pathKind
	// ours is set once the file shows a kind that is read.
	ours bool
	// problem is the first error that was set aside, in case the file turns out to be ours.
	problem error
	// repeatedKey is the top-level key at which the last YAML document ended, if it did.
	repeatedKey error
}

var errFormat = errors.New("it is in no format that can be read. Those are JSON and YAML in UTF-8 or in UTF-16 with a byte-order mark, " +
	"tar and zip archives of such files, and gzip. Unpack anything else first")

// readText reads one file. In a bundle, one that is broken ends the reading only if it has shown a kind that is read.
func (r *Reader) readText(from file, content io.Reader) error {
	p := parser{reader: r, text: newText(content, r), file: from}
	if p.text.isBinary() {
		return r.leaveUnchecked(from, errFormat)
	}
	if !r.Manifests {
		p.byPath = kindOfPath(from.path)
	}
	err := p.readDocuments()
	switch err = atLine(p.text.line, err); {
	case err != nil && p.ours:
		return err
	case err != nil:
		return r.leaveUnchecked(from, err)
	}
	if !r.Manifests {
		r.found += p.text.chatter.errors
	}
	if !p.ours && p.text.chatter.errors == 0 && (!r.Manifests || from.bundled) {
		r.Skipped = append(r.Skipped, from.name)
	}
	return nil
}

// startOfJSON tells JSON from flow-style YAML, whose keys have no quotes.
var startOfJSON = regexp.MustCompile(`^\s*(\[\s*)?(\{\s*["}]|\])`)

func (p *parser) readDocuments() error {
	for {
		content, err := p.text.skipToContent()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case (content[0] == '{' || content[0] == '[') && startOfJSON.Match(p.text.peek()):
			err = p.readJSON()
		default:
			err = p.readYAML()
		}
		if p.ours && p.problem != nil {
			return p.problem
		}
		if err = cmp.Or(err, p.reader.countObject()); err != nil {
			return err
		}
	}
}

// setAside holds back the error for a value that is no Kubernetes object, of which bundles are full.
// It still ends the reading if the file holds one of our kinds, before or after it.
func (p *parser) setAside(err error) error {
	if !p.file.bundled || p.reader.Manifests {
		return err
	}
	p.problem = cmp.Or(p.problem, atLine(p.text.line, err))
	return nil
}
