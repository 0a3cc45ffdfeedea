package dashboards

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/workloadexporter/workload_exporter/rules"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

// onTheDemo is what each panel shows, as worked out from test/fixture/demo.go. The Workload dashboard is on data/search.
var onTheDemo = map[string]string{
	"overview/Culprits":                     `A{culprit="secret payments/db-credentials"} 3; A{culprit="storageclass disk"} 1; A 7`,
	"overview/Victims":                      `A{workload="payouts",culprit="secret payments/db-credentials"} 3; A{workload="checkout"} none`,
	"overview/Critical alerts":              `A 4`,
	"overview/Warnings":                     `A 22`,
	"overview/With a finding":               `A 27`,
	"overview/Restarting":                   `A 2`,
	"overview/Late runs":                    `A 2`,
	"overview/What is wrong now":            `A{workload="checkout",urgency="critical, firing",says="CrashLoop: "} 6; A{workload="ingress"} 4; A{workload="catalog"} none`,
	"overview/Firing alerts":                `A{severity="critical"} 4; A{severity="info"} 6`,
	"overview/Unavailable pods by cause":    `A{cause="PortConflict"} 4; A{cause="none"} none`,
	"overview/Workloads by condition":       `A{condition="Suspended"} 2; A{condition="Waiting"} 1; A{condition="Complete"} none`,
	"overview/Restarts":                     `A{workload="checkout"} 3; A{workload="thumbnails"} 2; A 5`,
	"overview/Schedules and Jobs":           `A{workload="render"} 8; A{workload="sweeper"} 7; A{workload="reindex"} 6; A{workload="backup"} 5; A{workload="train"} 4; A{workload="export"} 2; A 32`,
	"overview/Running but not serving":      `A{workload="ledger",alertname="WorkloadUnreachable"} 4; A{workload="dns"} 4; A{workload="resolver"} 4; A{says="SelectsNoPod: "} 4; A 12`,
	"overview/Custom kinds":                 `A{workload="recommender"} 0.5; B 1; C 2`,
	"overview/What the exporter cannot see": `empty{says="Every watched kind is in sync"} 0`,
	"overview/Data age by resource":         `A{resource="pods"} 0`,

	"workload/Status":                    `A{says="Warning"} 2`,
	"workload/State":                     `A{says="Failed"} 1`,
	"workload/Pods":                      `A 2; B 3`,
	"workload/Restarts":                  `A{says="No repeated restarts"} 0`,
	"workload/Schedule":                  `A{says="None"} 0`,
	"workload/Findings":                  `A{says="Pending: ",alertname="WorkloadVolumeClaimUnusable"} 4; B{says="VolumeUnbound: "} 0; A 4`,
	"workload/Ready pods by zone":        `A{domain="zone-a"} 1; A{domain="zone-c"} 0`,
	"workload/CPU":                       `B{quantity="Requested"} 0.3; B{quantity="Allocated"} 0.2; B{quantity="Reserved"} 0.2`,
	"workload/Memory":                    `B{quantity="Requested"} 402653184; B{quantity="Allocated"} 268435456`,
	"workload/Conditions":                `A{condition="Failed"} 1; A{condition="VolumesBound"} 0; A 1`,
	"workload/Findings over time":        `A{cause="Pending"} 1; A{cause="No finding"} none`,
	"workload/Replicas":                  `A 3; B 2; C 0`,
	"workload/Unavailable pods by cause": `A{cause="VolumeUnbound"} 1`,
	"workload/Ready pods by domain":      `A{domain="zone-a"} 1; A{domain="zone-c"} 0`,
	"workload/CPU over time":             `A 0.3; B 0.2; C 0.2`,
	"workload/Memory over time":          `A 402653184; B 268435456; C 268435456`,
	"workload/Reason":                    `A{reason="VolumeUnbound"} 1; B{condition="Failed"} 2700`,
	"workload/Claims":                    `A{template="index",state="Bound"} 2; A{state="Pending"} 1`,

	"risks/Will deadlock":               `A 1`,
	"risks/Blocking a drain":            `A 1`,
	"risks/Will block a drain":          `A 1`,
	"risks/On one node":                 `A 1`,
	"risks/In one zone":                 `A 2`,
	"risks/At this rollout or the next": `A{workload="ingress"} 4; A{workload="invoices",says="Quota: "} 4; A{workload="dns"} 2; A 10; B none`,
	"risks/At the next drain":           `A{workload="licences"} 4; A{workload="vault"} 2; A 6; B none`,
	"risks/If a node or zone is lost":   `A{workload="resolver"} 2; A{workload="zookeeper"} 2; A{workload="ledger"} 2; A{workload="web"} 4; A 10; B none`,
	"risks/Pods by zone":                `A{workload="ledger",domain="zone-a"} 1; A{workload="postgres",domain="zone-b"} 0.5; A{workload="licences"} none; B{workload="ledger"} 1`,

	"zones/Skewed":                     `A 1`,
	"zones/In one zone":                `A 2`,
	"zones/Disrupted across domains":   `A 1`,
	"zones/Badly spread workloads":     `A{workload="web"} 4; A 10; B none`,
	"zones/Pods by zone":               `A{workload="ledger",domain="zone-a"} 1; A{workload="ledger",domain="zone-b"} 0`,
	"zones/Skew against maxSkew":       `A{workload="web"} 3; B{workload="web"} 4; C{workload="web"} 1; A{workload="catalog"} -1`,
	"zones/Where rollouts stand":       `A{workload="ingester-zone-a"} none; A{workload="ingester-zone-b"} 3; A{workload="ingester-zone-c"} 2; A{workload="cart",domain="zone-a"} 4; A{workload="cart",domain="zone-b"} 2; A{workload="catalog"} none`,
	"zones/Outdated pods by domain":    `A{domain="zone-c"} 5`,
	"zones/Unavailable pods by domain": `A{domain="zone-b"} 5`,
	"zones/Groups":                     `B{workload="ingester"} 2; C{workload="ingester"} 3; D{workload="ingester"} 1`,
	"zones/Survival":                   `A{workload="ledger"} 0; A{workload="postgres"} 0.5; B{workload="web"} 2; C{workload="web"} 6`,
	"zones/If a domain is lost":        `A{domain="zone-a"} 4; A{domain="zone-b"} 2; A{domain="zone-c"} 3; B{domain="zone-c"} 14`,
	"zones/Ready pods by domain":       `A{domain="zone-c"} 14`,

	"ports/Pods pending on a port":               `A 4`,
	"ports/Deadlocked now":                       `A 2`,
	"ports/Will deadlock":                        `A 1`,
	"ports/Port conflicts":                       `A{workload="probe"} 4; B{workload="ingress"} 0; A 4`,
	"ports/Conflicts and their holders":          `A{workload="probe",port="9100/TCP",holder="monitoring/node-agent/daemonset"} 3; B{workload="ingress"} 1`,
	"ports/Deadlocks":                            `A{workload="dns",says="AntiAffinity: "} 2; A 10`,
	"ports/Slots against replicas":               `A{workload="ingress"} 0; B{workload="dns"} 3; C{workload="dns"} 3; D{workload="dns"} 1`,
	"ports/Pods pending on a port, by namespace": `A{namespace="edge"} 4`,

	"resources/Stuck resizes":                         `A 1`,
	"resources/CPU not granted":                       `A 18.5`,
	"resources/Memory not granted":                    `A 9261023232`,
	"resources/Resizes that are stuck":                `A{workload="postgres",says="Infeasible: "} 4; A 4`,
	"resources/CPU that differs from the template":    `A{workload="postgres"} 2; B{workload="postgres"} 13`,
	"resources/Memory that differs from the template": `empty{says="No pod differs from its template"} 0`,
	"resources/Resizes":                               `A{pod="postgres-1",state="Infeasible"} 3000`,
	"resources/Resizes by state":                      `A{state="Infeasible"} 1`,
	"resources/CPU over time":                         `A 37.5; B 19; C 19`,
	"resources/Memory over time":                      `A 44426067968; B 35165044736; C 35165044736`,
	"resources/CPU by namespace":                      `A{namespace="data"} 14.3; B{namespace="data"} 3.2; C{namespace="data"} 3.2`,
	"resources/Memory by namespace":                   `A{namespace="monitoring"} 1342177280`,
	"resources/CPU by workload":                       `A{workload="postgres"} 13; B{workload="postgres"} 2`,
	"resources/Memory by workload":                    `A{workload="indexer"} 25769803776; C{workload="indexer"} 17179869184`,
	"resources/CPU by node":                           `A{node="c1"} 0.0875; B{node="b1"} 13; C{node="b1"} 2; D{node="b1"} 2; E 56`,
	"resources/Memory by node":                        `D{node="c1"} 939524096; E{node="c1"} 34359738368`,

	"volumes/Unusable claims":           `A{says="None"} 0`,
	"volumes/Pending claims":            `A 1`,
	"volumes/Orphaned storage":          `A 10737418240`,
	"volumes/Claims in trouble":         `A{workload="archive"} 4; A{workload="search"} 4; A{workload="postgres"} 2; A 10; B none`,
	"volumes/Claims that are not bound": `A{persistentvolumeclaim="index-search-2",state="Pending"} 2; A{state="Resizing"} 1; A 3`,
	"volumes/Orphaned claims":           `A{workload="postgres"} 10737418240; B{template="data"} 1`,
	"volumes/Unused claims":             `A 1`,
	"volumes/Unused storage":            `A 10737418240`,
	"volumes/Claims that nothing uses":  `A{persistentvolumeclaim="data-cassandra-0"} 10737418240; A 10737418240`,
	"volumes/Claims by state":           `A{state="Bound"} 4; A{state="Orphaned"} 1`,
}

// Each zone has two nodes of 8 CPUs and 32Gi that are not cordoned.
var onSeveralBoards = map[string]string{
	"Data":                 `A{says="Fresh"} 4`,
	"CPU left by zone":     `A{domain="zone-c"} 9.3`,
	"Memory left by zone":  `A{domain="zone-c"} 57847840768`,
	"Devices left by zone": `A{domain="zone-a",resource="example.com/fpga"} 2; A 6`,
}

func TestValuesOnTheDemo(t *testing.T) {
	demo := scrape(t, nil)
	unlabelled, threeClusters := withRules(t, demo), withRules(t, from(demo, `cluster="eu"`, `cluster="us"`, `cluster="ap"`))
	forEachBoard(t, func(t *testing.T, name string, board board) {
		for _, panel := range board.Panels {
			want := onTheDemo[name+"/"+panel.Title]
			want = cmp.Or(want, onSeveralBoards[panel.Title])
			for setting, test := range map[string]struct {
				instant *rules.Instant
				chosen  selection
			}{
				"no cluster label":   {unlabelled, selection{}},
				"one cluster":        {threeClusters, selection{cluster: "eu"}},
				"several namespaces": {threeClusters, selection{cluster: "(us|none)", namespace: "(batch|billing|data|edge|monitoring|payments|shop)"}},
			} {
				series := results(t, test.instant, name, panel, test.chosen)
				if !strings.HasPrefix(want, "empty") && slices.ContainsFunc(series, func(s testkit.Series) bool { return s.Name == "empty" }) {
					t.Errorf("%s has rows and says that it has none", panel.Title)
				}
				if err := check(series, want); err != nil {
					t.Errorf("%s, with %s: %v", panel.Title, setting, err)
				}
			}
			// Joins that hold for one cluster can still meet duplicates among several.
			if len(results(t, threeClusters, name, panel, selection{})) == 0 {
				t.Errorf("%s is empty for all clusters", panel.Title)
			}
		}
	})
}

// A misspelt metric would leave a panel saying "None" for ever.
func TestEveryMetricExists(t *testing.T) {
	metric := regexp.MustCompile(`([\w:]+)\{cluster=`)
	instant, manual := withRules(t, scrape(t, nil)), testkit.Read(t, "../docs/reference/metrics.md")
	for _, path := range testkit.Glob(t, "*.json") {
		for _, match := range metric.FindAllStringSubmatch(testkit.Read(t, path), -1) {
			if samples, err := instant.Query(t.Context(), match[1]); len(samples) == 0 && !strings.Contains(manual, "| `"+match[1]+"` |") {
				t.Fatalf("%s asks for %s, which neither the demo nor the manual has: %v", path, match[1], err)
			}
		}
	}
}

func TestNoWorkloadOfTheDemoIsFalselyWell(t *testing.T) {
	demo := scrape(t, nil)
	instant, all := withRules(t, demo), testkit.Parse(demo)
	id := func(series testkit.Series) string {
		return fmt.Sprintf("%s/%s/%s", series.Labels["namespace"], series.Labels["workload_type"], series.Labels["workload"])
	}
	for _, workload := range all {
		if workload.Name != "workload_replicas_available" {
			continue
		}
		hasFinding := slices.ContainsFunc(all, func(series testkit.Series) bool {
			return series.Name == "workload_finding_info" && id(series) == id(workload)
		})
		if status := shown(t, instant, "workload/Status", selection{workload: id(workload)}); (status[0].Labels["says"] == "All is well") == hasFinding {
			t.Errorf("%s shows %v", id(workload), status)
		}
	}
}
