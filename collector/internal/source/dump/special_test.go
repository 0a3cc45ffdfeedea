//go:build unix

package dump

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestWhatIsNoRegularFileIsSkippedAndNamed(t *testing.T) {
	folder, elsewhere := t.TempDir(), bundle{"a.json": node}.folder(t)
	testkit.Must(syscall.Mkfifo(filepath.Join(folder, "pipe.json"), 0o600))
	for name, target := range map[string]string{
		"dangling.yaml": "nowhere", "loop.yaml": "loop.yaml", "to-folder.json": elsewhere, "to-pipe.json": "pipe.json",
		"to-file.json": filepath.Join(elsewhere, "a.json"),
	} {
		testkit.Must(os.Symlink(target, filepath.Join(folder, name)))
	}
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, header := range []tar.Header{
		{Name: "dangling.yaml", Typeflag: tar.TypeSymlink, Linkname: "nowhere"}, {Name: "hard.json", Typeflag: tar.TypeLink, Linkname: "a.json"},
		{Name: "pipe.json", Typeflag: tar.TypeFifo}, {Name: "a.json", Size: int64(len(node))},
	} {
		testkit.Must(writer.WriteHeader(&header))
	}
	testkit.Get(writer.Write([]byte(node)))
	testkit.Must(writer.Close())

	for path, want := range map[string][]string{
		folder:        {"dangling.yaml", "loop.yaml", "pipe.json", "to-folder.json", "to-pipe.json"},
		StandardInput: {"dangling.yaml", "hard.json", "pipe.json"},
	} {
		reader := Reader{Stdin: &archive}
		objects, err := readAll(&reader, path)
		if err != nil || len(objects) != 1 || !slices.EqualFunc(reader.Skipped, want, func(got, name string) bool { return filepath.Base(got) == name }) {
			t.Errorf("%s: %v, %d objects, skipped %q", path, err, len(objects), reader.Skipped)
		}
	}
}

func TestAPipeThatIsNamedIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	testkit.Must(syscall.Mkfifo(path, 0o600))
	go func() { testkit.Must(os.WriteFile(path, []byte(node), 0o600)) }()
	if objects, err := objectsAt(path, ""); err != nil || len(objects) != 1 {
		t.Errorf("got %q, %v", objects, err)
	}
}
