package dump

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/flate"
)

// spool holds the items of a typed list until its kind is known. They are
// compressed in memory: a file would put environment values on disk.
type spool struct {
	compressed bytes.Buffer
	writer     *flate.Writer
	count      int
}

type spoolEntry struct{ Line, Size int64 }

func (s *spool) add(raw []byte, line int) (err error) {
	if s.writer == nil {
		if s.writer, err = flate.NewWriter(&s.compressed, flate.DefaultCompression); err != nil {
			return err
		}
	}
	s.count++
	if err := binary.Write(s.writer, binary.LittleEndian, spoolEntry{int64(line), int64(len(raw))}); err != nil {
		return err
	}
	_, err = s.writer.Write(raw)
	return err
}

func (s *spool) drain(handle func(raw []byte, line int) error) error {
	if s.writer == nil {
		return nil
	}
	if err := s.writer.Close(); err != nil {
		return err
	}
	reader := flate.NewReader(&s.compressed)
	for range s.count {
		var entry spoolEntry
		if err := binary.Read(reader, binary.LittleEndian, &entry); err != nil {
			return err
		}
		raw := make([]byte, entry.Size)
		if _, err := io.ReadFull(reader, raw); err != nil {
			return err
		}
		if err := handle(raw, int(entry.Line)); err != nil {
			return err
		}
	}
	return nil
}
