//go:build grafana

// Package grafana draws the exporter's pages, and the dashboards with Grafana's own libraries, in Chromium, and checks what a person would see.
package grafana

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

const (
	committed    = "../../dashboards"
	wide, narrow = 1440, 1280
)

var demo scrape

func TestMain(m *testing.M) {
	folder := testkit.Get(os.MkdirTemp("", "grafana"))
	demo = scrapeDemo(folder)
	testkit.Must(os.RemoveAll(folder))
	m.Run()
}

// topicsOf says which findings a dashboard about one subject must list.
var topicsOf = map[string][]string{
	"risks": {"rollout", "drain", "topology"}, "zones": {"topology"}, "ports": {"ports", "rollout"}, "resources": {"resize"}, "volumes": {"volumes"},
}

// due is the alerts and findings that a shot must show.
func due(data scrape, shot shot) scrape {
	switch shot.dashboard {
	case "overview":
		return data.problems()
	case "workload":
		return data.of(testkit.Series{Labels: shot.variables}).problems()
	}
	return data.named("workload_finding_info").where("topic", topicsOf[shot.dashboard]...)
}

// everyDashboard opens the Workload dashboard on the given series' workload, and the others on its cluster.
func everyDashboard(t *testing.T, prefix string, width int, workload testkit.Series) (shots []shot) {
	for _, path := range testkit.Glob(t, committed+"/*.json") {
		name := strings.TrimSuffix(filepath.Base(path), ".json")
		variables := workload.Labels
		if name != "workload" {
			variables = map[string]string{}
			if cluster := workload.Labels["cluster"]; cluster != "" {
				variables["cluster"] = cluster
			}
		}
		shots = append(shots, shot{fmt.Sprintf("%s-%s-%d", prefix, name, width), name, width, variables})
	}
	return shots
}

func report(t *testing.T, shot shot, complaints ...[]string) {
	t.Helper()
	for _, complaint := range slices.Concat(complaints...) {
		t.Errorf("%s: %s", shot.name, complaint)
	}
}

// judge draws the shots and applies every check. All is well only where nothing is due.
func judge(t *testing.T, data scrape, minutes int, shots ...shot) map[string]picture {
	t.Helper()
	pictures := draw(t, committed, serve(t, data, minutes), shots...)
	for _, shot := range shots {
		picture, problems := pictures[shot.name], due(data, shot)
		report(t, shot, picture.flaws(), picture.absent(problems), picture.unexplained())
		if len(problems) > 0 || shot.dashboard != "workload" {
			report(t, shot, picture.allClears())
		} else if len(picture.allClears()) == 0 {
			t.Errorf("%s: does not say that all is well", shot.name)
		}
	}
	return pictures
}

func troubled(data scrape) testkit.Series {
	return data.named("ALERTS").where("workload_type", "statefulset")[0]
}

func TestEveryDashboardOnTheDemo(t *testing.T) {
	pictures := judge(t, demo, 60, slices.Concat(everyDashboard(t, "demo", wide, troubled(demo)), everyDashboard(t, "demo", narrow, troubled(demo)))...)

	overview := pictures[fmt.Sprint("demo-overview-", wide)]
	for _, problem := range demo.problems() {
		opensIt := func(link *url.URL) bool {
			query := link.Query()
			return link.Path == "/d/workload-exporter-workload" && query.Get("var-cluster") == "All" && query.Get("var-namespace") == problem.Labels["namespace"] &&
				query.Get("var-workload_type") == problem.Labels["workload_type"] && query.Get("var-workload") == problem.Labels["workload"]
		}
		if !slices.ContainsFunc(overview.links(), opensIt) {
			t.Errorf("the Overview has no link to %s", title(problem))
		}
	}
	tables := slices.DeleteFunc(slices.Clone(overview.Panels), func(panel panel) bool { return panel.Drawn.Rows == nil })
	const largest = "secret payments/db-credentials"
	if culprits, victims := tables[0].Drawn.Rows, tables[1].Drawn.Rows; culprits[0][0] != largest || victims[0][1] != largest {
		t.Errorf("the Overview starts with %q and %q", culprits[0], victims[0])
	}
	first := tables[2]
	var severities []string
	for _, cells := range first.Drawn.Rows {
		severities = append(severities, cells[0])
	}
	if order := slices.Compact(severities); !slices.Equal(order, []string{"critical", "warning", "info", "no alert"}) {
		t.Errorf("%s is not worst first: %q", first.Title, order)
	}
}

func TestEveryWorkloadOfTheDemo(t *testing.T) {
	var shots []shot
	for _, workload := range demo.named("workload_replicas_available") {
		shots = append(shots, shot{fmt.Sprintf("workload-%s-%s", workload.Labels["namespace"], workload.Labels["workload"]), "workload", wide, workload.Labels})
	}
	judge(t, demo, 60, shots...)
}

// crowded repeats the demo until it has 500 findings, with names and texts as long as they may be.
func crowded() scrape {
	const digest = "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
	stretch := func(text, filler string, length int) string {
		return strings.TrimRight((text + strings.Repeat(filler, length))[:max(length, len(text))], " -")
	}
	var all scrape
	for i := 0; len(all.named("workload_finding_info")) < 500; i++ {
		copied := demo.changed(func(series *testkit.Series) {
			for name, value := range series.Labels {
				switch name {
				case "namespace", "holder_namespace":
					series.Labels[name] = stretch(fmt.Sprint(value, i), "-payments-reconciliation", 63)
				case "workload", "holder_workload", "template", "node":
					series.Labels[name] = stretch(value, "-kube-prometheus-stack", 63)
				case "pod", "persistentvolumeclaim":
					series.Labels[name] = stretch(value, "-kube-prometheus-stack", 120)
				case "domain":
					series.Labels[name] = fmt.Sprintf("australia-southeast%d-%s", i%4, value)
				case "evidence", "remedy":
					series.Labels[name] = stretch(value, " <b>registry.example/"+digest+"</b> is one of the longest words.", 400)
				}
			}
		})
		if i > 0 {
			copied = slices.DeleteFunc(copied, func(series testkit.Series) bool { return series.Labels["namespace"] == "" })
		}
		all = append(all, copied...)
	}
	return all.in("production-australia-southeast1")
}

func TestLongNamesAnd500Findings(t *testing.T) {
	data := crowded()
	judge(t, data, 5, slices.Concat(everyDashboard(t, "crowded", wide, troubled(data)), everyDashboard(t, "crowded", narrow, troubled(data)))...)
}

// healthy is the demo without the workloads that have a problem.
func healthy() scrape {
	problems := demo.problems()
	return slices.DeleteFunc(slices.Clone(demo), func(series testkit.Series) bool { return len(problems.of(series)) > 0 })
}

func stale(data scrape) scrape {
	return data.changed(func(series *testkit.Series) {
		if series.Name == "workload_exporter_resource_synced" && series.Labels["resource"] == "pods" {
			series.Value = 0
		}
	})
}

func TestAllIsWellDiffersFromMissingData(t *testing.T) {
	well, blind := healthy().in("well"), stale(healthy()).in("blind")
	workload := func(data scrape) testkit.Series { return data.named("workload_replicas_available")[0] }
	unknown := well.changed(func(series *testkit.Series) { series.Labels["workload"] = "unknown" })
	wellShots, blindShots := everyDashboard(t, "well", narrow, workload(well)), everyDashboard(t, "blind", narrow, workload(blind))
	blindShots = append(blindShots,
		shot{"no-exporter", "overview", narrow, map[string]string{"cluster": "unknown"}}, shot{"no-such-workload", "workload", narrow, workload(unknown).Labels})

	pictures := draw(t, committed, serve(t, slices.Concat(well, blind), 60), slices.Concat(wellShots, blindShots)...)
	for _, shot := range wellShots {
		picture := pictures[shot.name]
		report(t, shot, picture.flaws())
		if _, onOneSubject := topicsOf[shot.dashboard]; len(picture.reassurances()) == 0 || (len(picture.allClears()) == 0) != onOneSubject {
			t.Errorf("%s: on a healthy cluster it shows %q and %q", shot.name, picture.allClears(), picture.reassurances())
		}
	}
	for _, shot := range blindShots {
		report(t, shot, pictures[shot.name].flaws(), pictures[shot.name].reassurances())
	}
}
