package dashboards

import (
	"encoding/json"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/grafana/grafana-foundation-sdk/go/cog/plugins"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// board is the committed JSON, read without the code that wrote it.
type board struct {
	UID        string
	Templating struct {
		List []struct{ Name, Query string }
	}
	Panels []panel
}

type panel struct {
	ID                       int
	Type, Title, Description string
	GridPos                  struct{ X, Y, W, H int }
	Targets                  []target
	FieldConfig              json.RawMessage
}

type target struct{ RefID, Expr, LegendFormat string }

func readBoard(t *testing.T, name string) (parsed board) {
	testkit.Must(json.Unmarshal([]byte(testkit.Read(t, name+".json")), &parsed))
	return parsed
}

func forEachBoard(t *testing.T, test func(t *testing.T, name string, board board)) {
	for _, path := range testkit.Glob(t, "*.json") {
		name := strings.TrimSuffix(path, ".json")
		t.Run(name, func(t *testing.T) { test(t, name, readBoard(t, name)) })
	}
}

// Links and bookmarks rely on these.
func TestUIDsAndVariables(t *testing.T) {
	for name, more := range map[string][]string{
		"overview": {"team"}, "risks": {"team"}, "workload": {"workload_type", "workload"}, "zones": nil, "ports": nil, "resources": nil, "volumes": nil,
	} {
		board := readBoard(t, name)
		var variables []string
		for _, variable := range board.Templating.List {
			variables = append(variables, variable.Name)
		}
		if board.UID != "workload-exporter-"+name || !slices.Equal(variables, append([]string{"datasource", "cluster", "namespace"}, more...)) {
			t.Errorf("%s has the UID %s and the variables %v", name, board.UID, variables)
		}
	}
}

// kubectl apply copies a ConfigMap, quoted, into an annotation of at most 256 KiB.
func TestEachFitsAConfigMap(t *testing.T) {
	for _, path := range testkit.Glob(t, "*.json") {
		if size := len(testkit.Get(json.Marshal(testkit.Read(t, path)))); size > 250<<10 {
			t.Errorf("%s takes %d bytes", path, size)
		}
	}
}

func TestStrictValidation(t *testing.T) {
	plugins.RegisterDefaultPlugins()
	forEachBoard(t, func(t *testing.T, name string, _ board) {
		var strict dashboard.Dashboard
		// For a valid document, the SDK returns an empty list of errors, not nil.
		if err := strict.UnmarshalJSONStrict([]byte(testkit.Read(t, name+".json"))); err != nil && err.Error() != "" {
			t.Error(err)
		}
		if err := strict.Validate(); err != nil {
			t.Error(err)
		}
	})
}

func TestLayoutAndConventions(t *testing.T) {
	forEachBoard(t, func(t *testing.T, _ string, board board) {
		var taken []image.Rectangle
		titles := map[string]bool{}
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
			if titles[panel.Title] {
				t.Errorf("two panels are called %s", panel.Title)
			}
			titles[panel.Title] = true
			for _, target := range panel.Targets {
				if len(target.Expr) > 1500 {
					t.Errorf("query %s of %s has %d characters", target.RefID, panel.Title, len(target.Expr))
				}
				if panel.Type == "table" && strings.Contains(target.Expr, `"subject"`) && !strings.Contains(target.Expr, "k(100") {
					t.Errorf("%s is not bounded", panel.Title)
				}
			}
		}
	})
}
