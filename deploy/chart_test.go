package deploy

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

// The chart reaches the rules and dashboards through links, which also lead to code and test data.
func TestChartHoldsTheRulesAndDashboardsAndNothingElse(t *testing.T) {
	want := []string{".helmignore"}
	for _, path := range slices.Concat(testkit.Glob(t, "../dashboards/*.json"), testkit.Glob(t, "../rules/*.yaml")) {
		want = append(want, "files"+filepath.ToSlash(strings.TrimPrefix(path, "..")))
	}
	var held []string
	for _, file := range testkit.Get(loader.LoadDir("chart")).Files {
		held = append(held, file.Name)
	}
	if difference := cmp.Diff(want, held); difference != "" {
		t.Error(difference)
	}
}

func TestScrapeConfigurationIsValid(t *testing.T) {
	const path = "examples/prometheus.yaml"
	testkit.Read(t, path)
	if _, err := tools.Run(t.Context(), "promtool", "check", "config", "--syntax-only", path); err != nil {
		t.Error(err)
	}
}
