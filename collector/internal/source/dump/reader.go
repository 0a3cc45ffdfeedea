// Package dump reads Kubernetes objects from files, folders and archives as
// people save them, one object at a time.
package dump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// StandardInput is the path that stands for standard input.
const StandardInput = "-"

// Reader hands the objects in files to Visit.
type Reader struct {
	Stdin io.Reader
	// Visit reports whether the object is of a kind that it reads. Its errors end the reading.
	Visit func(Object) (wanted bool, err error)
	// Manifests makes every broken file an error, and skips kustomization files.
	Manifests bool
	Notes

	limits limits
	used   usage
	// found counts the objects and lists of any kind, and the refusals.
	found int
}

// Notes is what files show beside their objects.
type Notes struct {
	// Skipped names the files that hold nothing that Visit wants.
	Skipped []string
	// Unchecked holds the files of a bundle that cannot be read, and Unreadable the kinds that their paths name.
	Unchecked  []UncheckedFile
	Unreadable cluster.KindSet
	// Listed holds the kinds that have a list of their own, such as a PodList, even an empty one.
	Listed cluster.KindSet
	// LastKind is the kind of the last object, whether it was wanted or not.
	LastKind string
	// Refused holds the kinds that kubectl's error lines name. OtherErrors counts the lines that name no resource.
	Refused     cluster.KindSet
	OtherErrors int
}

// UncheckedFile is a file that may hold anything.
type UncheckedFile struct {
	Name  string
	Cause error
}

// leaveUnchecked notes a file of a bundle that cannot be read. For any other file it returns the cause.
func (r *Reader) leaveUnchecked(from file, cause error) error {
	if !from.bundled || r.Manifests || r.spent() {
		return cause
	}
	r.Unchecked = append(r.Unchecked, UncheckedFile{from.name, cause})
	if named := kindOfPath(from.path); named.found && !named.loose {
		r.Unreadable |= cluster.Kinds(named.kind)
	}
	return nil
}

// Read visits the objects in a file, a folder, an archive or standard input.
func (r *Reader) Read(path string) error {
	if r.limits == (limits{}) {
		r.limits = defaultLimits
	}
	if r.Manifests && isKustomization(path) {
		r.Skipped = append(r.Skipped, path)
		return nil
	}
	r.found = 0
	unchecked := len(r.Unchecked)
	name, read := path, r.readPath
	if path == StandardInput {
		name, read = "standard input", func(name string) error { return r.readInput(file{name: name}, r.Stdin) }
	}
	if err := read(name); err != nil || r.found > 0 {
		return err
	}
	if len(r.Unchecked) > unchecked {
		first := r.Unchecked[unchecked]
		return fmt.Errorf("%s: it holds no Kubernetes objects that can be read; %s: %w", name, first.Name, first.Cause)
	}
	if r.Manifests {
		return fmt.Errorf("%s: it holds no Kubernetes objects", name)
	}
	return fmt.Errorf("%s: it holds no Kubernetes objects; make a dump with `kubectl get -o yaml` or `-o json`", name)
}

// file says where a text comes from.
type file struct {
	// name is for messages. path has forward slashes, and may tell the kind of the objects.
	name, path string
	// bundled is set in a folder or an archive.
	bundled bool
}

func (r *Reader) readPath(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() { // it may be a pipe, as from a shell's <(...)
		return r.open(path, false)
	}
	// The separator makes the walk follow a link to a folder.
	return filepath.WalkDir(path+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return r.leaveUnchecked(file{name: path, path: filepath.ToSlash(path), bundled: true}, err)
		}
		if entry.IsDir() {
			return nil
		}
		// A link counts as its target. Opening a pipe or a device could block for ever.
		if target, err := os.Stat(path); r.skips(path, err == nil && target.Mode().IsRegular()) {
			return nil
		}
		return r.open(path, true)
	})
}

// skips notes a file that is not to be opened, such as a log or the "._" files that macOS adds to archives.
func (r *Reader) skips(path string, regular bool) bool {
	name := filepath.Base(path)
	switch filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")) {
	case ".json", ".yaml", ".yml":
		if regular && !strings.HasPrefix(name, "._") && (!r.Manifests || !isKustomization(name)) {
			return false
		}
	}
	r.Skipped = append(r.Skipped, path)
	return true
}

func isKustomization(path string) bool {
	name := filepath.Base(path)
	return name == "kustomization.yaml" || name == "kustomization.yml" || name == "Kustomization"
}

func (r *Reader) open(path string, bundled bool) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	from := file{name: path, path: filepath.ToSlash(absolute), bundled: bundled}
	input, err := os.Open(path)
	if err != nil {
		return r.leaveUnchecked(from, err)
	}
	defer func() { _ = input.Close() }() // only read from
	return r.readInput(from, input)
}

// readInput reads what the limits cover as a whole: one file, or an archive with all of its files.
func (r *Reader) readInput(from file, input io.Reader) error {
	r.used = usage{}
	content, err := gunzip(input)
	switch {
	case err != nil:
		err = r.leaveUnchecked(from, err)
	case isZip(content):
		err = r.readZip(input)
	case isTar(content):
		err = r.readTar(content)
	default:
		err = r.readText(from, content)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", from.name, err)
	}
	return nil
}

// gunzip returns the input as it is unless it is compressed.
func gunzip(input io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReader(input)
	if magic, _ := buffered.Peek(2); !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return buffered, nil
	}
	unzipped, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, fmt.Errorf("the gzip data is damaged: %w", err)
	}
	return bufio.NewReader(gzipErrors{unzipped}), nil
}

type gzipErrors struct{ io.Reader }

func (g gzipErrors) Read(into []byte) (int, error) {
	n, err := g.Reader.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		err = errors.New("the gzip data is damaged or cut short: " + err.Error())
	}
	return n, err
}
