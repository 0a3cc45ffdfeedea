package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one file. A dump of 150,000 pods is about 3 GiB of JSON in 200,000 objects.
type limits struct {
	fileBytes   int64
	objectBytes int
	objects     int
	depth       int
	aliasBytes  int // what aliases may add to one object
}

var defaultLimits = limits{fileBytes: 16 << 30, objectBytes: 32 << 20, objects: 5_000_000, depth: 1000, aliasBytes: 4 << 20}

// text is a file's content as UTF-8, a line at a time, with what kubectl prints around its data blanked out.
type text struct {
	source *bufio.Reader
	limits limits
	// pending is the unread part of the current line.
	pending []byte
	// line is the number of the line that was read last.
	line int
	// sinceMark counts the bytes of the object being read.
	sinceMark int
	total     int64
	// startsLine is set while pending begins where its line does.
	startsLine bool
	midLine    bool
	blanking   bool
	inLogs     bool
}

func newText(file io.Reader, limits limits) (*text, error) {
	const bufferSize = 64 << 10
	buffered := bufio.NewReaderSize(file, bufferSize)
	file = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("the gzip data is damaged: %w", err)
		}
		file = gzipErrors{unzipped}
	}
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	return &text{source: bufio.NewReaderSize(decoded, bufferSize), limits: limits}, nil
}

type gzipErrors struct{ io.Reader }

func (g gzipErrors) Read(into []byte) (int, error) {
	n, err := g.Reader.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		err = errors.New("the gzip data is damaged or cut short: " + err.Error())
	}
	return n, err
}

var (
	kubectlChatter = regexp.MustCompile(`^((kubectl(\.exe)? : )?(Warning|WARNING): |[IWE]\d{4} \d\d:\d\d:|Error from server|error: the server |No resources found|Cluster info dumped to |Flag --)`)
	byteOrderMark  = []byte("\ufeff")
)

// fill makes pending non-empty. It holds a whole line unless the line is very long.
func (t *text) fill() error {
	for len(t.pending) == 0 {
		piece, err := t.source.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) && (len(piece) == 0 || !errors.Is(err, io.EOF)) {
			return err
		}
		if t.total += int64(len(piece)); t.total > t.limits.fileBytes {
			return fmt.Errorf("the file is larger than the limit of %d MiB", t.limits.fileBytes>>20)
		}
		if !t.midLine {
			t.line++
			piece = bytes.TrimPrefix(piece, byteOrderMark) // files that were joined keep theirs
			t.blanking = t.isChatter(piece)
		}
		t.startsLine, t.midLine = !t.midLine, !bytes.HasSuffix(piece, []byte("\n"))
		switch {
		case !t.blanking:
			t.pending, t.sinceMark = piece, t.sinceMark+len(piece)
		case !t.midLine:
			t.pending = piece[len(piece)-1:]
		}
		if t.inLogs && bytes.Contains(piece, []byte("==== END logs for container ")) {
			t.inLogs = false
		}
		if t.sinceMark > t.limits.objectBytes {
			return fmt.Errorf("one object, or a list that is neither JSON nor block-style YAML, is larger than the limit of %d MiB", t.limits.objectBytes>>20)
		}
	}
	return nil
}

func (t *text) isChatter(line []byte) bool {
	if len(line) == 0 || line[0] == ' ' || line[0] == '-' {
		return t.inLogs
	}
	// `kubectl cluster-info dump` prints container logs between its lists.
	t.inLogs = t.inLogs || bytes.HasPrefix(line, []byte("==== START logs for container "))
	return t.inLogs || kubectlChatter.Match(line)
}

// Read feeds a JSON decoder. It never reads past the current line, so that line tells where the decoder stands.
// It drops indentation, which is most of kubectl's JSON and would be scanned several times.
func (t *text) Read(into []byte) (int, error) {
	if err := t.fill(); err != nil {
		return 0, err
	}
	if t.startsLine {
		t.pending, t.startsLine = bytes.TrimLeft(t.pending, " "), false
	}
	n := copy(into, t.pending)
	t.pending = t.pending[n:]
	return n, nil
}

// unread puts back the end of what was read from the current line.
func (t *text) unread(rest []byte) {
	if len(rest) > 0 {
		t.pending = append(rest, t.pending...)
	}
}

// appendLine appends the rest of the current line to buffer.
func (t *text) appendLine(buffer []byte) ([]byte, error) {
	start := len(buffer)
	for {
		if err := t.fill(); err != nil {
			if errors.Is(err, io.EOF) && len(buffer) > start {
				return append(buffer, '\n'), nil
			}
			return buffer, err
		}
		buffer, t.pending = append(buffer, t.pending...), nil
		if !t.midLine {
			return buffer, nil
		}
	}
}

// mark starts the count of an object's size.
func (t *text) mark() { t.sinceMark = 0 }

// skipToContent passes over blank lines, comments and document markers, and returns what follows without consuming it.
func (t *text) skipToContent() ([]byte, error) {
	for {
		if err := t.fill(); err != nil {
			return nil, err
		}
		content := bytes.TrimLeft(t.pending, " \t\r\n")
		switch {
		case len(content) == 0:
			t.pending = nil
		case content[0] == '#' || isBareMarker(t.pending):
			if _, err := t.appendLine(nil); err != nil {
				return nil, err
			}
		default:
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
