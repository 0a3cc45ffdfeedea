package deploy

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/golden"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

// Helm reads no file outside a chart, so the chart has copies.
func TestGeneratedChartFiles(t *testing.T) {
	for _, pattern := range []string{"rules/*.yaml", "dashboards/*.json"} {
		sources := golden.Glob(t, filepath.Join("..", pattern))
		for _, source := range sources {
			golden.Check(t, filepath.Join("chart/files", filepath.Dir(pattern), filepath.Base(source)), golden.Read(t, source))
		}
		if copies := golden.Glob(t, filepath.Join("chart/files", pattern)); len(copies) != len(sources) {
			t.Errorf("one of %v has no source", copies)
		}
	}
}

func TestSchemaKnowsEveryAlert(t *testing.T) {
	names := func(pattern string, paths ...string) (found []string) {
		for _, path := range paths {
			for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(golden.Read(t, path), -1) {
				found = append(found, match[1])
			}
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	if inRules, inSchema := names(`alert: (\w+)`, golden.Glob(t, "../rules/*.yaml")...), names(`"(Workload\w+)"`, "chart/values.schema.json"); !slices.Equal(inRules, inSchema) {
		t.Errorf("the rules have %v, the schema %v", inRules, inSchema)
	}
}

func TestScrapeConfigurationIsValid(t *testing.T) {
	const path = "examples/prometheus.yaml"
	golden.Read(t, path)
	if _, err := tools.Run(t.Context(), "promtool", "check", "config", "--syntax-only", path); err != nil {
		t.Error(err)
	}
}
