package main

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

func TestCommittedDashboardsAreCurrent(t *testing.T) {
	read := func(folder string) map[string]string {
		files := map[string]string{}
		for _, path := range testkit.Glob(t, filepath.Join(folder, "*.json")) {
			files[filepath.Base(path)] = testkit.Read(t, path)
		}
		return files
	}
	fresh := t.TempDir()
	testkit.Must(write(fresh))
	if difference := cmp.Diff(read("../.."), read(fresh)); difference != "" {
		t.Errorf("the dashboards are out of date; run `make generate`:\n%.2000s", difference)
	}
}
