package main

import (
	"testing"

	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	for path, want := range testkit.Get(generated(tools.Root())) {
		if testkit.Read(t, path) != want {
			t.Errorf("%s is out of date: run make generate", path)
		}
	}
}
