package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"time"
)

type file struct {
	content    []byte
	executable bool
}

// files is an archive's content by path.
type files map[string]file

// readFolder returns the files under a folder, by their paths within it.
func readFolder(folder string) (files, error) {
	root, found := os.DirFS(folder), files{}
	return found, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = fs.ReadFile(root, name)
			found[name] = file{content: content}
		}
		return err
	})
}

func readMatching(patterns ...string) (files, error) {
	root, found := os.DirFS("."), files{}
	for _, pattern := range patterns {
		names, err := fs.Glob(root, pattern)
		if err != nil || len(names) == 0 {
			return nil, errors.Join(errors.New("nothing matches "+pattern), err)
		}
		for _, name := range names {
			content, err := fs.ReadFile(root, name)
			if err != nil {
				return nil, err
			}
			found[name] = file{content: content}
		}
	}
	return found, nil
}

func (f files) tar(folder string, date time.Time) ([]byte, error) {
	var buffer bytes.Buffer
	archive := tar.NewWriter(&buffer)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		header := &tar.Header{Name: path.Join(folder, name), Size: int64(len(f[name].content)), Mode: 0o644, ModTime: date}
		if f[name].executable {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f[name].content); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return buffer.Bytes(), err
}

func (f files) tarGzip(folder string, date time.Time) ([]byte, error) {
	plain, err := f.tar(folder, date)
	if err != nil {
		return nil, err
	}
	var buffer bytes.Buffer
	zipper := gzip.NewWriter(&buffer)
	_, err = zipper.Write(plain)
	err = errors.Join(err, zipper.Close())
	return buffer.Bytes(), err
}
