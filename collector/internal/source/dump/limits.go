package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// limits hold for one file, or for an archive with all of its files.
// A dump of 150,000 pods is about 3 GiB of JSON in 200,000 objects.
type limits struct {
	bytes   int64
	objects int
	// objectBytes also bounds what aliases add to a document. The API server accepts at most 3 MiB, and stores half of that.
	objectBytes int
}

var defaultLimits = limits{bytes: 16 << 30, objects: 5_000_000, objectBytes: 4 << 20}

func (l limits) errTooLarge() error {
	return fmt.Errorf("one object, or a list that is neither JSON nor block-style YAML, is larger than the limit of %d MiB", l.objectBytes>>20)
}

// mostEntries bounds the lists in one object. Two bytes of text there can become a struct of 400.
const mostEntries = 100_000

func checkEntries(raw []byte) error {
	if bytes.Count(raw, []byte(",")) < mostEntries {
		return nil
	}
	decoder, inList, entries := json.NewDecoder(bytes.NewReader(raw)), []bool{false}, 0
	decoder.UseNumber()
	for entries <= mostEntries {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if token == json.Delim(']') || token == json.Delim('}') {
			inList = inList[:len(inList)-1]
			continue
		}
		if inList[len(inList)-1] {
			entries++
		}
		if _, opens := token.(json.Delim); opens {
			inList = append(inList, token == json.Delim('['))
		}
	}
	return fmt.Errorf("its lists have more entries than the limit of %d", mostEntries)
}

// usage is what has been counted against the limits.
type usage struct {
	bytes   int64
	objects int
	// aliased is what aliases have cost beyond the size of the text.
	aliased int64
}

// countObject counts a document, an item of a list or a file of an archive.
func (r *Reader) countObject() error {
	if r.used.objects++; r.used.objects > r.limits.objects {
		return fmt.Errorf("it has more objects than the limit of %d", r.limits.objects)
	}
	return nil
}

// spent reports whether a limit on the whole file or archive has been passed.
func (r *Reader) spent() bool {
	return r.used.objects > r.limits.objects || r.used.bytes > r.limits.bytes
}

var errAliases = errors.New("aliases expand past the limit")

// countAliased lets sharing multiply the size of the text, but not without bound.
func (r *Reader) countAliased(size int) error {
	const allowedGrowth = 100
	r.used.aliased += int64(size)
	if size > r.limits.objectBytes || r.used.aliased > 16*int64(r.limits.objectBytes)+allowedGrowth*r.used.bytes {
		return fmt.Errorf("%w of %d MiB a document, or %d times the size of the text", errAliases, r.limits.objectBytes>>20, allowedGrowth)
	}
	return nil
}

// metered counts the bytes that are read through it.
type metered struct {
	source io.Reader
	reader *Reader
}

func (m metered) Read(into []byte) (int, error) {
	n, err := m.source.Read(into)
	if m.reader.used.bytes += int64(n); m.reader.used.bytes > m.reader.limits.bytes {
		return 0, fmt.Errorf("unpacked, it is larger than the limit of %d MiB", m.reader.limits.bytes>>20)
	}
	return n, err
}
