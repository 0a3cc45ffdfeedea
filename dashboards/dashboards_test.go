package dashboards

import (
	"encoding/json"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/grafana/grafana-foundation-sdk/go/cog/plugins"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/workloadexporter/workload_exporter/dashboards/internal/generate"
	"github.com/workloadexporter/workload_exporter/test/golden"
	"github.com/workloadexporter/workload_exporter/test/must"
)

// board is the committed JSON, read without the code that wrote it.
type board struct {
	UID        string
	Templating struct {
		List []struct {
			Name, Query string
			Multi       bool
		}
	}
	Panels []panel
}

type panel struct {
	ID                       int
	Type, Title, Description string
	GridPos                  struct{ X, Y, W, H int }
	Targets                  []struct{ RefID, Expr, LegendFormat string }
	Transformations          []struct {
		Options struct{ IndexByName map[string]int }
	}
	FieldConfig json.RawMessage
}

func forEachBoard(t *testing.T, test func(t *testing.T, name string, board board)) {
	for _, path := range golden.Glob(t, "*.json") {
		var parsed board
		must.Succeed(json.Unmarshal([]byte(golden.Read(t, path)), &parsed))
		name := strings.TrimSuffix(path, ".json")
		t.Run(name, func(t *testing.T) { test(t, name, parsed) })
	}
}

func TestGeneratedDashboards(t *testing.T) {
	files := must.Get(generate.JSON())
	for name, content := range files {
		golden.Check(t, name, content)
	}
	if committed := must.Get(filepath.Glob("*.json")); len(committed) != len(files) {
		t.Errorf("%v holds a file that is not generated", committed)
	}
}

func TestStrictValidation(t *testing.T) {
	plugins.RegisterDefaultPlugins()
	forEachBoard(t, func(t *testing.T, name string, _ board) {
		var strict dashboard.Dashboard
		// For a valid document, the SDK returns an empty list of errors, not nil.
		if err := strict.UnmarshalJSONStrict([]byte(golden.Read(t, name+".json"))); err != nil && err.Error() != "" {
			t.Error(err)
		}
		if err := strict.Validate(); err != nil {
			t.Error(err)
		}
	})
}

func TestLayoutAndConventions(t *testing.T) {
	forEachBoard(t, func(t *testing.T, name string, board board) {
		if variables := board.Templating.List; board.UID != "workload-exporter-"+name || variables[0].Name != "datasource" || variables[1].Name != "cluster" || variables[2].Name != "namespace" {
			t.Errorf("UID %s, variables %v", board.UID, variables)
		}
		var taken []image.Rectangle
		for i, panel := range board.Panels {
			at := panel.GridPos
			area := image.Rect(at.X, at.Y, at.X+at.W, at.Y+at.H)
			if area.Empty() || area.Max.X > 24 || slices.ContainsFunc(taken, area.Overlaps) || panel.ID != i+1 {
				t.Errorf("%s is misplaced at %v", panel.Title, area)
			}
			taken = append(taken, area)
			if panel.Description == "" || !slices.Contains([]string{"stat", "table", "timeseries", "state-timeline"}, panel.Type) {
				t.Errorf("%s lacks a description or is a %s", panel.Title, panel.Type)
			}
			if panel.Type != "table" && !strings.Contains(string(panel.FieldConfig), `"unit"`) {
				t.Errorf("%s has no unit", panel.Title)
			}
			for _, target := range panel.Targets {
				if panel.Type == "table" && !strings.Contains(target.Expr, "k(100, ") {
					t.Errorf("%s is not bounded", panel.Title)
				}
			}
		}
	})
}
