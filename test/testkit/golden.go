package testkit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Updating reports whether `make generate` is running.
func Updating() bool { return os.Getenv("UPDATE_GENERATED") != "" }

// CheckGenerated fails if the file differs from want. Under `make generate` it writes the file instead.
func CheckGenerated(t *testing.T, path, want string) {
	t.Helper()
	if Updating() {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if difference := cmp.Diff(Read(t, path), want); difference != "" {
		t.Errorf("%s is out of date; run `make generate`:\n%.2000s", path, difference)
	}
}

// Read returns a file's content.
func Read(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Glob returns the paths that match, and fails if there are none.
func Glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}
