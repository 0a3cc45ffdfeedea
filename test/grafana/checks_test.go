//go:build grafana

package grafana

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// TestEachCheckCanFail spoils a dashboard in one way for each check, and draws it.
func TestEachCheckCanFail(t *testing.T) {
	workload := troubled(demo)
	absent := func(p picture) []string { return p.absent(demo.of(workload).problems()) }
	unaware := []string{"workload_finding_info", "workload_unknown", "workload_problem", "workload_unknown", "ALERTS", "UNKNOWN"}
	faults := []struct {
		name  string
		edits []string
		check func(picture) []string
		want  string
	}{
		{"hidden-column", []string{`"value": 250`, `"value": 1250`}, picture.hiddenColumns, "Findings hides"},
		{"clipped-text", []string{`"custom.wrapText"`, `"custom.unknown"`, `"dynamicHeight"`, `"unknown"`}, picture.clippedTexts, "Findings cuts off"},
		{"query-error", []string{"topk by", "topmost by"}, picture.errors, "Findings fails"},
		{"drawing-error", []string{`"showHeader"`, `"sortBy"`}, picture.errors, "Findings fails"},
		{"absent-finding", []string{"workload_finding_info", "workload_unknown"}, absent, "no row shows"},
		{"absent-remedy", []string{`"remedy": true`, `"unknown": true`}, absent, "no row shows"},
		{"unmerged-finding", []string{"Workload(.*)", "Unknown(.*)"}, picture.unexplained, "Findings has no finding"},
		{"false-all-clear", unaware, picture.allClears, "Findings says that all is well"},
		{"false-reassurance", unaware, picture.reassurances, "Status reassures"},
	}
	folder, original := t.TempDir(), testkit.Read(t, committed+"/workload.json")
	var shots []shot
	for _, fault := range faults {
		spoiled := strings.NewReplacer(append(fault.edits, `"uid": "workload-exporter-workload"`, `"uid": "workload-exporter-`+fault.name+`"`)...).Replace(original)
		testkit.Must(os.WriteFile(filepath.Join(folder, fault.name+".json"), []byte(spoiled), 0o600))
		shots = append(shots, shot{"spoiled-" + fault.name, fault.name, wide, workload.Labels})
	}
	pictures := draw(t, folder, serve(t, demo, 5), shots...)
	for i, fault := range faults {
		if complaints := fault.check(pictures[shots[i].name]); !strings.Contains(strings.Join(complaints, "\n"), fault.want) {
			t.Errorf("%s: want the complaint %q, got %q", fault.name, fault.want, complaints)
		}
	}
}
