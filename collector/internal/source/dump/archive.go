package dump

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

func isZip(content *bufio.Reader) bool {
	magic, _ := content.Peek(4) // a short file gives less
	return string(magic) == "PK\x03\x04"
}

func isTar(content *bufio.Reader) bool {
	const magicAt = 257
	start, _ := content.Peek(magicAt + 8) // a short file gives less
	magic := start[min(magicAt, len(start)):]
	return bytes.HasPrefix(magic, []byte("ustar\x00")) || string(magic) == "ustar  \x00"
}

func (r *Reader) readTar(content io.Reader) error {
	archive := tar.NewReader(cutShort{content})
	for {
		member, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// gzip's checksum comes after the archive's end.
			_, err = io.Copy(io.Discard, metered{content, r})
			return err
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // nothing is unpacked, so no path is unsafe
			return err
		}
		if err := r.countObject(); err != nil {
			return err
		}
		if member.Typeflag != tar.TypeDir && member.Typeflag != tar.TypeXGlobalHeader && !r.skips(member.Name, member.Typeflag != tar.TypeLink && member.FileInfo().Mode().IsRegular()) {
			if err := r.readMember(member.Name, archive); err != nil {
				return err
			}
		}
		// A file that is skipped has to be decompressed too, so it counts.
		if _, err := io.Copy(io.Discard, metered{archive, r}); err != nil {
			return err
		}
	}
}

// cutShort makes an error of the end of the input. A whole tar archive ends
// with a mark before that, and one that is cut between two files would pass for whole.
type cutShort struct{ io.Reader }

func (c cutShort) Read(into []byte) (int, error) {
	n, err := c.Reader.Read(into)
	if errors.Is(err, io.EOF) {
		err = errors.New("the archive is cut short")
	}
	return n, err
}

func (r *Reader) readZip(input io.Reader) error {
	seekable, isFile := input.(interface {
		io.ReaderAt
		io.Seeker
	})
	errPipe := errors.New("a zip archive cannot be read from a pipe; give its path")
	if !isFile {
		return errPipe
	}
	size, err := seekable.Seek(0, io.SeekEnd)
	if err != nil {
		return errPipe
	}
	archive, err := zip.NewReader(seekable, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	for _, member := range archive.File {
		if err := r.countObject(); err != nil {
			return err
		}
		name := strings.ReplaceAll(member.Name, `\`, "/") // as PowerShell writes them
		if member.Mode().IsDir() || strings.HasSuffix(name, "/") || r.skips(name, member.Mode().IsRegular()) {
			continue
		}
		content, err := member.Open()
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := errors.Join(r.readMember(name, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) readMember(name string, input io.Reader) error {
	from := file{name: name, path: "/" + name, bundled: true}
	content, err := gunzip(input)
	if err == nil {
		err = r.readText(from, content)
	} else {
		err = r.leaveUnchecked(from, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
