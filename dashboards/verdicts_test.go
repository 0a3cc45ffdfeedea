package dashboards

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/rules"
	"github.com/workloadexporter/workload_exporter/rules/table"
	"github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

const web = `namespace="shop",workload_type="deployment",workload="web"`

// found is a problem with its finding. The cap keeps the rules from raising an alert.
func found(labels, problem, evidence string) string {
	return fmt.Sprintf(`workload_problem{%[1]s,problem=%[2]q,severity="none"} 1
		workload_finding_info{%[1]s,problem=%[2]q,cause="Cause",evidence=%[3]q,remedy="Mend it."} 1
		`, labels, problem, evidence)
}

var crashing = found(web, "PodsFailing", "It exits.")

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

func withDeadWatch(metrics string) string {
	return set(metrics, `workload_exporter_resource_synced\{resource="nodes"`, 0)
}

func withOldClock(metrics string) string {
	return set(metrics, "workload_exporter_resource_last_contact", fixture.Now.Unix()-301)
}

func TestNoPanelReassuresWithoutHavingLooked(t *testing.T) {
	healthy, chosen := scrape(t, healthyCluster()), selection{workload: "shop/deployment/web"}
	reassures := func(series testkit.Series) bool {
		says := series.Labels["says"]
		return series.Name == "empty" || says == "All is well" || strings.HasPrefix(says, "Fresh") || strings.HasPrefix(says, "No") && says != "No such workload"
	}
	const recorded = table.Blind + `{cluster="eu"} 0` + "\n"
	for spot, instant := range map[string]*rules.Instant{
		"pods are missing":         withRules(t, scrape(t, healthyCluster().Without("Pod"))),
		"a watch is dead":          withRules(t, withDeadWatch(healthy)),
		"a collector failed":       withRules(t, set(healthy, `workload_exporter_collector_success\{collector="ports"`, 0)),
		"a shard is missing":       withRules(t, set(healthy, "workload_exporter_shards", 2)),
		"health is dropped":        withRules(t, without(healthy, "workload_exporter_")),
		"the rules are not loaded": withoutRules(healthy),
		"one cluster has no rules": withoutRules(from(healthy, `cluster="eu"`, `cluster="us"`) + recorded),
		"one cluster is gone":      withoutRules(from(healthy, `cluster="eu"`) + recorded + table.Blind + `{cluster="us"} 1`),
		"nothing is scraped":       withoutRules(""),
	} {
		forEachBoard(t, func(t *testing.T, name string, board board) {
			for _, panel := range board.Panels {
				if series := results(t, instant, name, panel, chosen); slices.ContainsFunc(series, reassures) {
					t.Errorf("when %s, %s shows %v", spot, panel.Title, series)
				}
			}
		})
	}
}

func TestNoPanelIsBlankOnAHealthyCluster(t *testing.T) {
	instant := withRules(t, set(scrape(t, healthyCluster()), "workload_exporter_optional", 1))
	forEachBoard(t, func(t *testing.T, name string, board board) {
		for _, panel := range board.Panels {
			if panel.Type != "timeseries" && len(results(t, instant, name, panel, selection{workload: "shop/deployment/web"})) == 0 {
				t.Errorf("%s has no data", panel.Title)
			}
		}
	})
}

func TestWorkloadStatus(t *testing.T) {
	healthy := scrape(t, healthyCluster())
	stale := withDeadWatch(healthy)
	for _, test := range []struct{ name, metrics, workload, want string }{
		{"healthy", healthy, "web", "All is well"},
		{"another workload's trouble", healthy + crashing + alert("WorkloadDown", "critical", "firing"), "api", "All is well"},
		{"one replica in sync", from(healthy, `instance="a"`) + from(stale, `instance="b"`), "web", "All is well"},
		{"just starting", healthy + `workload_problem{` + web + `,problem="NoPodYet"} 1`, "web", "All is well"},
		{"a finding alone", healthy + crashing, "web", "Has a finding"},
		{"a finding that an allowlist drops", without(healthy+crashing, "workload_finding_info"), "web", "Has a finding"},
		{"an info alert alone", healthy + alert("WorkloadOnOneNode", "info", "firing"), "web", "Has a finding"},
		{"a pending alert", healthy + alert("WorkloadDown", "critical", "pending"), "web", "Alert pending"},
		{"a user's own alert", healthy + alert("TooSlow", "ticket", "firing"), "web", "Warning"},
		{"a critical alert while stale", stale + alert("WorkloadDown", "critical", "firing"), "web", "Critical"},
		{"stale", stale, "web", "Cannot tell"},
		{"an old dump", withOldClock(healthy), "web", "Cannot tell"},
		{"an alert about the exporter", healthy + `ALERTS{alertname="WorkloadExporterOptionalStale",alertstate="pending"} 1`, "web", "Cannot tell"},
		{"a collector is off", without(healthy, `collector="ports"`), "web", "Some checks are off"},
		{"an unknown name", healthy, "wbe", "No such workload"},
	} {
		instant, chosen := withRules(t, test.metrics), selection{workload: "shop/deployment/" + test.workload}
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
	teams := `workload_routing_info{` + web + `,team="front"} 1
		workload_routing_info{namespace="shop",workload_type="deployment",workload="api",team="back"} 1
		` + found(`namespace="shop",workload_type="pod"`, "PodsFailing", "It cannot be pulled.") + strings.Replace(crashing, "severity", `team="front",severity`, 1)
	const zone, rack = web + `,topology_key="example.com/zone"`, web + `,topology_key="rack"`
	onKeys := func(name string) string {
		return strings.ReplaceAll(alert(name, "warning", "firing"), web, zone) + strings.ReplaceAll(alert(name, "warning", "pending"), web, rack)
	}
	down := alert("WorkloadDown", "critical", "firing")
	for _, test := range []struct{ name, metrics, team, want string }{
		{"nothing", "", "", `empty{says="All is well"} 0`},
		{"a finding without an alert", crashing, "", `B{subject="/shop/web/deployment",evidence="Cause: It exits.",remedy="Mend it."} 0; A none; empty none`},
		{"an alert takes its finding's text", crashing + down, "", `A{urgency="critical, firing",evidence="Cause: It exits.",remedy="Mend it."} 6; A 6; B none`},
		{"but not another problem's", crashing + alert("WorkloadRestarting", "info", "firing"), "", `A{urgency="info, firing",evidence=""} 2; B{says="It exits."} 0`},
		{"nor that of another topology key", found(zone, "PreferredSpreadSkewed", "Zones.") + found(rack, "TopologySkewed", "Racks.") + onKeys("WorkloadTopologySkewed"), "",
			`A{urgency="warning, firing",says="Zones."} 4; A{urgency="warning, pending",says="Racks."} 4; B none`},
		{"alerts on two keys borrow one finding", crashing + onKeys("WorkloadDisruptedAcrossDomains"), "", `A{says="It exits."} 8; B none`},
		{"two alerts share a finding", crashing + alert("WorkloadDown", "critical", "pending") + alert("WorkloadDegraded", "warning", "firing"), "",
			`A{urgency="critical, pending",says="It exits."} 6; A{urgency="warning, firing",says="It exits."} 4; A 10`},
		{"replicas disagree", from(crashing, `instance="a"`) + from(strings.ReplaceAll(crashing, "exits", "ends"), `instance="b"`) + alert("TooSlow", "critical", "firing"), "", `B 1`},
		{"a user's own alert", alert("TooSlow", "ticket", "firing"), "", `A{urgency="ticket, firing",alertname="TooSlow"} 4; empty none`},
		{"an alert about something else", `ALERTS{alertname="DiskFull",namespace="shop",alertstate="firing"} 1`, "", `empty{says="All is well"} 0; A none`},
		{"the exporter's own alert", `ALERTS{alertname="WorkloadExporterStale",severity="critical",alertstate="firing"} 1`, "other", `D{alertname="WorkloadExporterStale"} 8; empty none`},
		{"all teams, and no team", teams, "", `B{workload="web"} 0; B{workload_type="pod"} 0`},
		{"one team", teams + alert("TooSlow", "ticket", "firing"), "front", `B{workload="web"} 0; B{workload_type="pod"} none; A 4`},
		{"two teams", teams, "(back|front)", `B{workload="web"} 0; B{workload_type="pod"} none`},
		{"a team's alert that is only held", strings.Replace(down, "severity", `team="front",severity`, 1), "front", `A 6`},
		{"a team without trouble", teams + down, "back", `empty{says="All is well"} 0; A none; B none`},
		{"a team without workloads", teams, "other", `empty none; B none`},
	} {
		if err := check(shown(t, withRules(t, healthy+test.metrics), "overview/What is wrong now", selection{team: test.team}), test.want); err != nil {
			t.Errorf("%s: %v", test.name, err)
		}
	}
}

func TestEachAlertsRowShowsItsOwnFinding(t *testing.T) {
	// A workload for each pair of an alert and a finding.
	var metrics strings.Builder
	for shower := range table.Alerts {
		for owner := range table.Alerts {
			for _, c := range owner.Cases {
				for _, problem := range owner.FindingsOf(c) {
					workload := fmt.Sprintf(`namespace=%q,workload_type=%q,workload=%q`, shower.Name, owner.Name, problem+"/"+c.Problem)
					withKey := map[bool]string{false: workload, true: workload + `,topology_key="zone"`}
					metrics.WriteString(strings.ReplaceAll(alert(shower.Name, "info", "firing"), web, withKey[shower.PerTopologyKey]))
					metrics.WriteString(found(withKey[owner.PerTopologyKey && owner.Findings == nil], problem, problem))
				}
			}
		}
	}
	instant := withoutRules(metrics.String())
	for shower := range table.Alerts {
		shownFindings := 0
		for _, row := range shown(t, instant, "overview/What is wrong now", selection{namespace: shower.Name}) {
			problem, _, _ := strings.Cut(row.Labels["workload"], "/")
			// An alert that outlasts its problem may show the prediction that has taken its place.
			predicted := strings.Replace(shower.Name, "Workload", "", 1) + " " + problem
			if row.Name != "A" || predicted == "RolloutDeadlocked RolloutWillDeadlock" || predicted == "BlocksDrain WillBlockDrain" {
				continue
			}
			if hasText := row.Labels["evidence"] != ""; hasText != shower.Shows(problem) {
				t.Errorf("%s beside a finding of %s shows %q", shower.Name, problem, row.Labels["evidence"])
			} else if hasText {
				shownFindings++
			}
		}
		if shownFindings == 0 {
			t.Errorf("%s shows no finding", shower.Name)
		}
	}
}

func TestPanelsSayWhatTheyCouldNotCheck(t *testing.T) {
	healthy := without(scrape(t, healthyCluster()), "workload_exporter_optional")
	const budgets = `workload_exporter_optional_resource_synced{resource="poddisruptionbudgets"} `
	withoutPorts := without(healthy, `collector="ports"`)
	skipped := healthy + "workload_prediction_skipped{" + web + "} 1"
	const unseen = "overview/What the exporter cannot see"
	for _, test := range []struct{ name, metrics, panel, want string }{
		{"budgets are seen", healthy + budgets + "1", "risks/At the next drain", `empty{says="No budget blocks a drain"} 0`},
		{"budgets are forbidden", healthy + budgets + "0", "risks/At the next drain", `empty none`},
		{"budgets are forbidden", healthy + budgets + "0", "risks/Will block a drain", `A none`},
		{"budgets are forbidden", healthy + budgets + "0", "overview/Data", `A{says="some checks off"} 3`},
		{"budgets are forbidden", healthy + budgets + "0", unseen, `A{resource="poddisruptionbudgets"} 1`},
		{"one cluster's budgets are unknown", from(healthy+budgets+"1", `cluster="eu"`) + from(healthy, `cluster="us"`), "risks/At the next drain", `empty none`},
		{"ports are collected", healthy, "ports/Port conflicts", `empty{says="No port conflicts"} 0`},
		{"ports are not collected", withoutPorts, "ports/Port conflicts", `empty none`},
		{"one cluster's ports are not collected", from(healthy, `cluster="eu"`) + from(withoutPorts, `cluster="us"`), "ports/Port conflicts", `empty none`},
		{"a conflict has neither alert nor finding", without(healthy+found(web, "PortConflict", ""), "workload_finding_info"), "ports/Port conflicts", `empty none`},
		{"findings are not collected", without(healthy, `collector="findings"`), "overview/With a finding", `A none`},
		{"a collector is off", withoutPorts, "overview/Data", `A{says="some checks off"} 3`},
		{"a collector is off", withoutPorts, "overview/What is wrong now", `empty{says="some checks are off"} 0; empty{says="All is well"} none`},
		{"a collector is off", withoutPorts, unseen, `A{resource="a collector"} 1`},
		{"a prediction is skipped", skipped, "risks/Will deadlock", `A none`},
		{"a prediction is skipped", skipped, "ports/Deadlocks", `empty none`},
		{"a prediction is skipped", skipped, unseen, `A{resource="some predictions"} 1`},
		{"every collector is on", healthy, "overview/Data", `A{says="Fresh"} 4`},
		{"a watch is dead", withDeadWatch(healthy), unseen, `A{resource="nodes"} 2`},
		{"a shard is missing", set(healthy, "workload_exporter_shards", 2), unseen, `A{resource="a shard"} 2`},
		{"a dump is old", withOldClock(healthy), "overview/Data", `A{says="Stale or incomplete"} 2`},
		{"a dump is old", withOldClock(healthy), unseen, `A{resource="pods"} 2; empty none`},
	} {
		if err := check(shown(t, withRules(t, test.metrics), test.panel, selection{}), test.want); err != nil {
			t.Errorf("when %s, %s: %v", test.name, test.panel, err)
		}
	}
}

func TestWithoutTheRules(t *testing.T) {
	instant := withoutRules(scrape(t, healthyCluster()) + crashing)
	for panel, want := range map[string]string{
		"overview/Data":                         `A{says="Rules not loaded"} 1`,
		"overview/What the exporter cannot see": `A{resource="the rules"} 2`,
		"overview/What is wrong now":            `B{says="It exits."} 0`,
	} {
		if err := check(shown(t, instant, panel, selection{}), want); err != nil {
			t.Errorf("%s: %v", panel, err)
		}
	}
}
