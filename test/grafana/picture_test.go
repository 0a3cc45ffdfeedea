//go:build grafana

package grafana

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/workloadexporter/workload_exporter/test/testkit"
	"github.com/workloadexporter/workload_exporter/test/tools"
)

// shot is a dashboard with its variables and the width of the window.
type shot struct {
	name, dashboard string
	width           int
	variables       map[string]string
}

func (s shot) argument() string {
	query := url.Values{"width": {fmt.Sprint(s.width)}, "from": {end.Add(-time.Hour).Format(time.RFC3339)}, "to": {end.Format(time.RFC3339)}}
	for _, name := range []string{"cluster", "namespace", "workload_type", "workload", "team"} {
		if value, given := s.variables[name]; given {
			query.Set("var-"+name, value)
		}
	}
	return fmt.Sprintf("%s=/d/workload-exporter-%s?%s", s.name, s.dashboard, query.Encode())
}

// picture is the JSON that shoot.mjs writes beside a PNG.
type picture struct{ Panels []panel }

type panel struct {
	Title, Error string
	// Shows has a string for each tile or line, and an object for a table.
	Shows        json.RawMessage
	HiddenPixels struct{ Right int }
	Clipped      []string
	Drawn        struct {
		Columns []string
		Rows    [][]string
	}
}

// draw returns the pictures by name. They are kept in the folder that PICTURES names, if it is set.
func draw(t *testing.T, dashboards, prometheus string, shots ...shot) map[string]picture {
	t.Helper()
	folder := cmp.Or(os.Getenv("PICTURES"), t.TempDir())
	arguments := []string{"shoot.mjs", dashboards, prometheus, folder}
	for _, shot := range shots {
		arguments = append(arguments, shot.argument())
		testkit.Must(os.RemoveAll(filepath.Join(folder, shot.name+".json")))
	}
	_, failure := tools.Output(exec.CommandContext(t.Context(), "node", arguments...))
	pictures, explained := map[string]picture{}, false
	for _, shot := range shots {
		content, err := os.ReadFile(filepath.Join(folder, shot.name+".json"))
		if err != nil {
			t.Fatal(cmp.Or(failure, err))
		}
		var drawn picture
		testkit.Must(json.Unmarshal(content, &drawn))
		pictures[shot.name], explained = drawn, explained || len(drawn.errors()) > 0
	}
	// The harness also fails for a panel's error, which is for the caller to judge.
	if failure != nil && !explained {
		t.Fatal(failure)
	}
	return pictures
}

func (p picture) complaints(about func(panel) string) (found []string) {
	for _, panel := range p.Panels {
		if complaint := about(panel); complaint != "" {
			found = append(found, panel.Title+" "+complaint)
		}
	}
	return found
}

func (p picture) errors() []string {
	return p.complaints(func(panel panel) string {
		if panel.Error == "" {
			return ""
		}
		return "fails: " + panel.Error
	})
}

func (p picture) hiddenColumns() []string {
	return p.complaints(func(panel panel) string {
		if panel.HiddenPixels.Right == 0 {
			return ""
		}
		return fmt.Sprintf("hides %d pixels behind a scrollbar", panel.HiddenPixels.Right)
	})
}

func (p picture) clippedTexts() []string {
	return p.complaints(func(panel panel) string {
		if len(panel.Clipped) == 0 {
			return ""
		}
		return fmt.Sprintf("cuts off %d texts, such as %q", len(panel.Clipped), panel.Clipped[0])
	})
}

func (p picture) flaws() []string {
	return slices.Concat(p.errors(), p.hiddenColumns(), p.clippedTexts())
}

// allClears are the panels that say that all is well.
func (p picture) allClears() []string {
	return p.complaints(func(panel panel) string {
		if !strings.Contains(string(panel.Shows), "All is well") {
			return ""
		}
		return "says that all is well"
	})
}

// reassurances are the green tiles, and the tables that say that they have nothing to list.
func (p picture) reassurances() []string {
	const green = "#37872D"
	return p.complaints(func(panel panel) string {
		if !strings.Contains(string(panel.Shows), green) && !slices.Contains(panel.Drawn.Columns, "Result") {
			return ""
		}
		return fmt.Sprintf("reassures: %.200s", panel.Shows)
	})
}

// absent names the alerts and findings that no drawn row shows in full.
func (p picture) absent(problems scrape) (found []string) {
	var rows []string
	for _, panel := range p.Panels {
		for _, cells := range panel.Drawn.Rows {
			rows = append(rows, strings.Join(cells, "|"))
		}
	}
	for _, problem := range problems {
		texts := []string{title(problem)}
		for _, label := range []string{"alertname", "severity", "cause", "evidence", "remedy"} {
			texts = append(texts, problem.Labels[label])
		}
		showsAll := func(row string) bool {
			return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(row, text) })
		}
		if !slices.ContainsFunc(rows, showsAll) {
			found = append(found, fmt.Sprintf("no row shows %q", texts))
		}
	}
	return found
}

// unexplained names the alerts that are drawn without a finding.
func (p picture) unexplained() []string {
	return p.complaints(func(panel panel) string {
		for _, cells := range panel.Drawn.Rows {
			if slices.Contains(cells, "Read the alert's description.") {
				return fmt.Sprintf("has no finding for %q", cells)
			}
		}
		return ""
	})
}

// title is how the dashboards name a series' workload.
func title(series testkit.Series) string {
	labels := series.Labels
	return fmt.Sprintf("%s (%s)", strings.Trim(labels["cluster"]+"/"+labels["namespace"]+"/"+labels["workload"], "/"), labels["workload_type"])
}

// links returns where the panels' cells lead.
func (p picture) links() (links []*url.URL) {
	for _, panel := range p.Panels {
		var tables []struct{ Links []string }
		if panel.Drawn.Columns != nil {
			testkit.Must(json.Unmarshal(panel.Shows, &tables))
			for _, link := range tables[0].Links {
				links = append(links, testkit.Get(url.Parse(link)))
			}
		}
	}
	return links
}
