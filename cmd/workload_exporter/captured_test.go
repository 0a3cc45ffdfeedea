package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/collector"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// answers returns the metrics and the alerts.
func answers(t *testing.T, flags ...string) []testkit.Series {
	metrics, checked := execute(t, "", append([]string{"metrics"}, flags...)...), execute(t, "", append([]string{"check", "-o", "json"}, flags...)...)
	var document struct {
		Alerts []struct{ Labels, Annotations map[string]string }
	}
	if err := json.Unmarshal([]byte(checked.out), &document); err != nil || metrics.code != exitOK {
		t.Fatal(err, metrics.err, checked.err)
	}
	series := testkit.Parse(metrics.out)
	if err := testkit.Check(series, `workload_exporter_errors_total{reason="OddObject"} none`); err != nil {
		t.Error(err, metrics.err)
	}
	for _, alert := range document.Alerts {
		series = append(series, testkit.Alert(alert.Labels, alert.Annotations))
		hasItsFinding := slices.ContainsFunc(series, func(found testkit.Series) bool {
			return (found.Name == "workload_finding_info" || found.Name == "workload_culprit_info") && found.Labels["workload"] == alert.Labels["workload"] &&
				strings.Contains(strings.ReplaceAll(alert.Annotations["description"], `"`, `\"`), found.Labels["evidence"]+" "+found.Labels["remedy"])
		})
		if !hasItsFinding && alert.Labels["alertname"] != "WorkloadDisruptedAcrossDomains" {
			t.Errorf("%v does not show a finding's words: %s", alert.Labels, alert.Annotations["description"])
		}
	}
	return series
}

func TestCapturedClusters(t *testing.T) {
	for _, path := range testkit.Glob(t, clusters+"*.expect") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			flags := []string{"--snapshot", strings.TrimSuffix(path, ".expect") + ".yaml.gz"}
			var clock []string
			var series []testkit.Series
			for _, line := range testkit.Lines(testkit.Read(t, path)) {
				switch word, rest, _ := strings.Cut(line, " "); word {
				case "flags":
					flags, series = append(flags, strings.Fields(rest)...), nil
				case "at":
					clock, series = []string{"--now", rest}, nil
				default:
					if series == nil {
						series = answers(t, slices.Concat(flags, clock)...)
					}
					if err := testkit.Check(series, line); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
}

// outcomes returns the rows of a table of what Kubernetes did, each by the names of its columns.
func outcomes(t *testing.T, folder string) (rows []map[string]string) {
	lines := testkit.Lines(testkit.Read(t, clusters+folder+"/outcomes.tsv"))
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, name := range strings.Split(lines[0], "\t") {
			row[name] = strings.Split(line, "\t")[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestObservedRollouts(t *testing.T) {
	for folder, flag := range map[string]string{"rollouts": "--no-nodes.fixed", "stalls": "--nodes.fixed"} {
		for dump, gauge := range map[string]string{"before": "workload_rollout_deadlock_predicted", "after": "workload_rollout_deadlock"} {
			want := ""
			for _, row := range outcomes(t, folder) {
				want += fmt.Sprintf("%s{namespace=%q} %s\n", gauge, row["namespace"], map[string]string{"deadlock": "1", "replaced": "zero"}[row["outcome"]])
			}
			if err := testkit.Check(answers(t, flag, "--snapshot", clusters+folder+"/"+dump+".yaml.gz"), want); err != nil {
				t.Error(folder, err)
			}
		}
	}
}

func TestObservedDrills(t *testing.T) {
	got := map[string]string{}
	for _, drill := range []string{"drain", "lose"} {
		var outcome collector.Outcome
		played := execute(t, "", "whatif", "--snapshot", clusters+"drills/before.yaml.gz", "--"+drill, "drill="+drill, "--nodes.fixed", "-o", "json")
		if err := json.Unmarshal([]byte(played.out), &outcome); err != nil || played.code != exitFindings {
			t.Fatal(err, played.code, played.err)
		}
		for _, workload := range outcome.Workloads {
			got[drill+workload.Namespace+workload.Name] = fmt.Sprint(workload.AvailableBefore, workload.AvailableAfter, workload.NotEvicted)
			if workload.FallsShort() && (workload.Cause == "" || workload.Evidence == "" || workload.Remedy == "") {
				t.Errorf("%v falls short with no advice: %+v", workload.WorkloadID, workload.Advice)
			}
		}
	}
	for _, row := range outcomes(t, "drills") {
		if have, want := got[row["drill"]+row["namespace"]+"app"], row["available_before"]+" "+row["available_after"]+" "+row["not_evicted"]; have != want {
			t.Errorf("%v: got %q", row, have)
		}
	}
}
