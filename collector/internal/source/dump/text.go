package dump

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// text is a file's content as UTF-8, a line at a time, with what kubectl prints around its data blanked out.
type text struct {
	source  *bufio.Reader
	chatter chatter
	// pending is the unread part of the current line.
	pending []byte
	// line is the number of the line that was read last.
	line int
	// startsLine is set while pending begins where its line does.
	startsLine, midLine, blanking bool
}

func newText(content io.Reader, reader *Reader) *text {
	decoded := transform.NewReader(metered{content, reader}, unicode.BOMOverride(transform.Nop))
	return &text{source: bufio.NewReaderSize(decoded, 64<<10), chatter: chatter{notes: &reader.Notes}}
}

// fill makes pending non-empty. It holds a whole line unless the line is very long.
func (t *text) fill() error {
	for len(t.pending) == 0 {
		piece, err := t.source.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) && !errors.Is(err, io.EOF) {
			return err
		}
		if len(piece) == 0 {
			return io.EOF
		}
		if !t.midLine {
			t.line++
			piece = bytes.TrimPrefix(piece, []byte("\ufeff")) // files that were joined keep theirs
			t.blanking = t.chatter.matches(piece)
		}
		t.chatter.seeLogs(piece)
		t.startsLine, t.midLine = !t.midLine, !bytes.HasSuffix(piece, []byte("\n"))
		switch {
		case !t.blanking:
			t.pending = piece
		case !t.midLine:
			t.pending = piece[len(piece)-1:]
		}
	}
	return nil
}

// take consumes the start of what is pending.
func (t *text) take(into []byte) int {
	n := copy(into, t.pending)
	t.pending, t.startsLine = t.pending[n:], false
	return n
}

// isBinary looks at the start of the text, before anything has been read.
func (t *text) isBinary() bool {
	start, _ := t.source.Peek(512) // a short file gives less, and a failure comes again
	return !strings.HasPrefix(http.DetectContentType(start), "text/")
}

// unread puts back the end of what was read from the current line.
func (t *text) unread(rest []byte) {
	if len(rest) > 0 {
		t.pending = append(rest, t.pending...)
	}
}

var (
	// documentMarker takes in the space after it, since a document may start on the same line.
	documentMarker = regexp.MustCompile(`^(---|\.\.\.)([ \t\r\n]+|#.*|$)`)
	directive      = regexp.MustCompile(`^%(YAML|TAG)\s`)
)

// skipToContent skips blank lines, comments and document markers, and returns what follows without consuming it.
func (t *text) skipToContent() ([]byte, error) {
	for {
		if err := t.fill(); err != nil {
			return nil, err
		}
		content := bytes.TrimLeft(t.pending, " \t\r\n")
		switch {
		case len(content) == 0:
			t.pending = nil
		case documentMarker.Match(t.pending):
			t.pending = t.pending[len(documentMarker.Find(t.pending)):]
		case content[0] == '#' || directive.Match(t.pending):
			t.pending, t.blanking = nil, true
		default:
			t.startsLine = true // a document may start after a marker or a JSON value
			return content, nil
		}
	}
}

// peek returns the start of what is unread, which may reach into the next lines.
func (t *text) peek() []byte {
	const enough = 256
	if len(t.pending) >= enough {
		return t.pending
	}
	t.pending = bytes.Clone(t.pending) // Peek may move the buffer under it
	next, _ := t.source.Peek(enough)   // a short file gives less
	return slices.Concat(t.pending, next)
}
