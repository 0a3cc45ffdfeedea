// Package dump reads Kubernetes objects from files as people save them, one
// object at a time.
package dump

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// StandardInput is the path that stands for standard input.
const StandardInput = "-"

var errNoObjects = errors.New("it holds no Kubernetes objects; make a dump with `kubectl get -o yaml` or `-o json`")

// ReadPath visits the objects in a file, a folder or standard input.
func ReadPath(path string, standardInput io.Reader, visit Visit) error {
	found, err := readPath(path, standardInput, visit)
	if err == nil && !found {
		return fmt.Errorf("%s: %w", displayName(path), errNoObjects)
	}
	return err
}

func displayName(path string) string {
	if path == StandardInput {
		return "standard input"
	}
	return path
}

func readPath(path string, standardInput io.Reader, visit Visit) (found bool, err error) {
	if path == StandardInput {
		return read(displayName(path), standardInput, defaultLimits, visit)
	}
	info, err := os.Stat(path)
	if err != nil {
		return false, err
	}
	if !info.IsDir() {
		return readFile(path, visit)
	}
	// The separator makes the walk follow a link to a folder.
	err = filepath.WalkDir(path+string(filepath.Separator), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !isDataFile(entry.Name()) {
			return err
		}
		foundHere, err := readFile(file, visit)
		found = found || foundHere
		return err
	})
	return found, err
}

// isDataFile leaves out the logs of `kubectl cluster-info dump`, and the "._" files that macOS adds to archives.
func isDataFile(name string) bool {
	switch filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")) {
	case ".json", ".yaml", ".yml":
		return !strings.HasPrefix(name, "._")
	}
	return false
}

func readFile(path string, visit Visit) (found bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }() // only read from
	return read(path, file, defaultLimits, visit)
}

func read(name string, input io.Reader, limits limits, visit Visit) (found bool, err error) {
	text, err := newText(input, limits)
	if err != nil {
		return false, fmt.Errorf("%s: %w", name, err)
	}
	file := parser{text: text, visit: visit}
	if err := file.readDocuments(); err != nil {
		return false, fmt.Errorf("%s: %w", name, atLine(max(1, text.line), err))
	}
	return file.objects > 0, nil
}

// startOfJSON tells JSON from flow-style YAML, whose keys have no quotes.
var startOfJSON = regexp.MustCompile(`^\s*(\[\s*)?(\{\s*["}]|\])`)

func (p *parser) readDocuments() error {
	for {
		content, err := p.text.skipToContent()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := p.countPiece(); err != nil {
			return err
		}
		readDocument := p.readYAML
		if (content[0] == '{' || content[0] == '[') && startOfJSON.Match(p.text.peek()) {
			readDocument = p.readJSON
		}
		if err := readDocument(); err != nil {
			return err
		}
	}
}
