package dashboards

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

const (
	web      = `namespace="shop",workload_type="deployment",workload="web"`
	crashing = `workload_finding_info{` + web + `,topic="pods",cause="CrashLoop",evidence="It exits.",remedy="Read its log."} 1` + "\n"
)

func alert(name, severity, state string) string {
	return fmt.Sprintf("ALERTS{%s,alertname=%q,severity=%q,alertstate=%q} 1\n", web, name, severity, state)
}

func healthyCluster() *fixture.Cluster {
	cluster := &fixture.Cluster{}
	cluster.Node("a", "zone-a")
	cluster.Deployment("shop/web", 1).On("a")
	cluster.Deployment("shop/api", 1).On("a")
	return cluster
}

// set gives a value to the series that start with a pattern.
func set(metrics, pattern string, value int64) string {
	return regexp.MustCompile(`(?m)^(`+pattern+`.*) \S+$`).ReplaceAllString(metrics, fmt.Sprint("$1 ", value))
}

// without drops the lines that hold a text.
func without(metrics, text string) string {
	return strings.Join(slices.DeleteFunc(testkit.Lines(metrics), func(line string) bool { return strings.Contains(line, text) }), "\n") + "\n"
}

// blindSpots are the ways in which an exporter that reports nothing wrong may not have looked.
func blindSpots(t *testing.T) map[string]string {
	healthy := scrape(t, healthyCluster())
	return map[string]string{
		"pods are missing":   scrape(t, healthyCluster().Without("Pod")),
		"a watch is dead":    set(healthy, `workload_exporter_resource_synced\{resource="nodes"`, 0),
		"the clock is old":   set(healthy, "workload_exporter_resource_last_contact", fixture.Now.Unix()-301),
		"a collector failed": set(healthy, `workload_exporter_collector_success\{collector="ports"`, 0),
		"a shard is missing": set(healthy, "workload_exporter_shards", 2),
		"a cluster is gone":  healthy + `ALERTS{alertname="WorkloadExporterDown",alertstate="pending",severity="warning",cluster="us"} 1`,
		"health is dropped":  without(healthy, "workload_exporter_"),
		"nothing is scraped": "",
	}
}

func TestNoPanelReassuresWithoutHavingLooked(t *testing.T) {
	chosen := selection{workload: "shop/deployment/web"}
	reassures := func(series testkit.Series) bool {
		says := series.Labels["says"]
		return series.Labels["result"] != "" || says == "All is well" || says == "Fresh" || strings.HasPrefix(says, "No") && says != "No such workload"
	}
	for spot, metrics := range blindSpots(t) {
		instant := withoutRules(metrics)
		forEachBoard(t, func(t *testing.T, name string, board board) {
			for _, panel := range board.Panels {
				if series := results(t, instant, name, panel, chosen); slices.ContainsFunc(series, reassures) || metrics == "" && len(series) > 0 {
					t.Errorf("when %s, %s shows %v", spot, panel.Title, series)
				}
			}
		})
	}
}

func TestWorkloadStatus(t *testing.T) {
	healthy := scrape(t, healthyCluster())
	stale := blindSpots(t)["a watch is dead"]
	for _, test := range []struct{ name, metrics, workload, want string }{
		{"healthy", healthy, "web", "All is well"},
		{"another workload's trouble", healthy + crashing + alert("WorkloadDown", "critical", "firing"), "api", "All is well"},
		{"one replica in sync", from(healthy, `instance="a"`) + from(stale, `instance="b"`), "web", "All is well"},
		{"a finding alone", healthy + crashing, "web", "Has a finding"},
		{"an info alert alone", healthy + alert("WorkloadOnOneNode", "info", "firing"), "web", "Has a finding"},
		{"a pending alert", healthy + alert("WorkloadDown", "critical", "pending"), "web", "Alert pending"},
		{"a user's own alert", healthy + alert("TooSlow", "ticket", "firing"), "web", "Warning"},
		{"a critical alert while stale", stale + alert("WorkloadDown", "critical", "firing"), "web", "Critical"},
		{"stale", stale, "web", "Cannot tell"},
		{"an exporter without findings", without(healthy, `collector="findings"`), "web", "Cannot tell"},
		{"an unknown name", healthy, "wbe", "No such workload"},
	} {
		instant, chosen := withoutRules(test.metrics), selection{workload: "shop/deployment/" + test.workload}
		if status := shown(t, instant, "workload/Status", chosen); len(status) != 1 || status[0].Labels["says"] != test.want {
			t.Errorf("%s: want %s, got %v", test.name, test.want, status)
		}
		if findings := shown(t, instant, "workload/Findings", chosen); strings.Contains(fmt.Sprint(findings), "All is well") != (test.want == "All is well") {
			t.Errorf("%s: the findings are %v", test.name, findings)
		}
	}
}

func TestWhatIsWrongNow(t *testing.T) {
	healthy := scrape(t, healthyCluster())
	const teams = `workload_routing_info{` + web + `,team="front"} 1
		workload_routing_info{namespace="shop",workload_type="deployment",workload="api",team="back"} 1
		workload_finding_info{namespace="shop",workload_type="pod",topic="pods",cause="ImagePull",evidence="e",remedy="r"} 1
		` + crashing
	for _, test := range []struct{ name, metrics, team, want string }{
		{"nothing", "", "", `A{says="All is well"} 0`},
		{"a finding without an alert", crashing, "", `A{subject="shop/web (deployment)",urgency="no alert",problem="CrashLoop",evidence="It exits.",remedy="Read its log."} 1; A 1`},
		{"an alert takes its finding's text", crashing + alert("WorkloadDown", "critical", "firing"), "", `A{urgency="critical",cause="CrashLoop",remedy="Read its log."} 7; A 7`},
		{"but not another topic's", crashing + alert("WorkloadOnOneNode", "info", "firing"), "", `A{urgency="info",cause=""} 3; A{urgency="no alert",cause="CrashLoop"} 1`},
		{"two alerts share a finding", crashing + alert("WorkloadDown", "critical", "pending") + alert("WorkloadDegraded", "warning", "firing"), "",
			`A{urgency="critical, pending",cause="CrashLoop"} 6; A{urgency="warning",cause="CrashLoop"} 5; A 11`},
		{"replicas disagree", from(crashing, `instance="a"`) + from(strings.ReplaceAll(crashing, "exits", "ends"), `instance="b"`) + alert("WorkloadDown", "critical", "firing"), "", `A 7`},
		{"a user's own alert", alert("TooSlow", "ticket", "firing"), "", `A{urgency="ticket",problem="TooSlow"} 5`},
		{"an alert about something else", `ALERTS{alertname="DiskFull",namespace="shop",alertstate="firing"} 1`, "", `A{says="All is well"} 0`},
		{"the exporter's own alert", crashing + `ALERTS{alertname="WorkloadExporterStale",severity="warning",alertstate="firing"} 1`, "other", `A{problem="WorkloadExporterStale"} 8; A 8`},
		{"all teams, and no team", teams, "", `A{workload="web"} 1; A{subject="shop (pod)"} 1`},
		{"one team", teams, "front", `A{workload="web"} 1; A 1`},
		{"two teams", teams, "(back|front)", `A{workload="web"} 1; A 1`},
		{"a team without trouble", teams, "back", `A{says="All is well"} 0; A 0`},
		{"a team without workloads", teams, "other", `A none`},
	} {
		if err := check(shown(t, withoutRules(healthy+test.metrics), "overview/What is wrong now", selection{team: test.team}), test.want); err != nil {
			t.Errorf("%s: %v", test.name, err)
		}
	}
}

func TestPanelsSayWhatTheyCouldNotCheck(t *testing.T) {
	healthy := without(scrape(t, healthyCluster()), "workload_exporter_optional")
	const budgets = `workload_exporter_optional_resource_synced{resource="poddisruptionbudgets"} `
	withoutPorts := without(healthy, `collector="ports"`)
	for _, test := range []struct{ name, metrics, panel, want string }{
		{"budgets are seen", healthy + budgets + "1", "risks/At the next drain", `A{says="No budget blocks a drain"} 0`},
		{"budgets are forbidden", healthy + budgets + "0", "risks/At the next drain", `A none`},
		{"budgets are forbidden", healthy + budgets + "0", "risks/Will block a drain", `A none`},
		{"budgets are forbidden", healthy + budgets + "0", "overview/Data", `A{says="some checks off"} 2`},
		{"budgets are forbidden", healthy + budgets + "0", "overview/What the exporter cannot see", `A{subject="poddisruptionbudgets"} 1`},
		{"one cluster's budgets are unknown", from(healthy+budgets+"1", `cluster="eu"`) + from(healthy, `cluster="us"`), "risks/At the next drain", `A none`},
		{"ports are collected", healthy, "ports/Port conflicts", `A{says="No port conflicts"} 0`},
		{"ports are not collected", withoutPorts, "ports/Port conflicts", `A none`},
		{"one cluster's ports are not collected", from(healthy, `cluster="eu"`) + from(withoutPorts, `cluster="us"`), "ports/Port conflicts", `A none`},
		{"findings are not collected", without(healthy, `collector="findings"`), "ports/Port conflicts", `A none`},
		{"a collector is off", withoutPorts, "overview/Data", `A{says="some checks off"} 2`},
		{"every collector is on", healthy, "overview/Data", `A{says="Fresh"} 3`},
		{"the rules are not loaded", healthy + crashing, "overview/Critical alerts", `A none`},
		{"the rules are loaded", healthy + crashing + `namespace:workload_condition:sum{namespace="shop"} 1`, "overview/Critical alerts", `A{says="None"} 0`},
	} {
		if err := check(shown(t, withoutRules(test.metrics), test.panel, selection{}), test.want); err != nil {
			t.Errorf("when %s, %s: %v", test.name, test.panel, err)
		}
	}
}
