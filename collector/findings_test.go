package collector

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	. "github.com/workloadexporter/workload_exporter/test/fixture"
	"github.com/workloadexporter/workload_exporter/test/testkit"
)

var says = testkit.Says

func findingsOf(exporter *Exporter) []Finding {
	findings, _ := exporter.Evaluate(io.Discard) // only a writer can fail
	return findings
}

// findingsOn returns the findings of the workload named web as one text.
func findingsOn(exporter *Exporter, topic string) (text string) {
	for _, found := range findingsOf(exporter) {
		if found.Name == "web" && (topic == "" || found.Topic == topic) {
			text += fmt.Sprintf("%s: %s %s [%s] pod=%s container=%s node=%s;", found.Cause, found.Evidence, found.Remedy, found.Detail, found.Pod, found.Container, found.Node)
		}
	}
	return text
}

func nodeA(c *Cluster) *corev1.Node { return named[*corev1.Node](c, "a") }

func TestEveryFindingIsWholeAndEveryFailedWorkloadHasOne(t *testing.T) {
	forRandomClusters(t, func(t *testing.T, c *Cluster, random *rand.Rand) {
		metrics := metricsOf(t, c, func(config *Config) { config.NodesFixed = random.IntN(2) == 0 })
		check(t, metrics, `workload_exporter_collector_success{collector="findings"} 1`)
		topics, failed := map[string]int{}, []string{}
		for _, series := range testkit.Parse(metrics) {
			labels := series.Labels
			workload := labels["namespace"] + labels["workload_type"] + labels["workload"]
			switch {
			case series.Name == "workload_finding_info":
				topics[workload+labels["topic"]]++
				problem := workload + labels["problem"] + labels["topology_key"]
				if topics[problem]++; topics[problem] > 1 || labels["cause"] == "" || !strings.HasSuffix(labels["evidence"], ".") || labels["remedy"] == "" {
					t.Errorf("repeated or not whole: %v", labels)
				}
			case series.Name == "workload_condition" && labels["condition"] == "Failed" && series.Value == 1:
				failed = append(failed, workload)
			}
		}
		for _, workload := range failed {
			if topics[workload+"pods"]+topics[workload+"job"] == 0 {
				t.Errorf("%s is Failed and has no finding", workload)
			}
		}
	})
}

func TestRouting(t *testing.T) {
	scenario(t, "the workload's label, then its pods', then its namespace's", func(c *Cluster) string {
		shop := c.Namespace("shop")
		shop.Labels["team"] = "retail"
		annotate(shop, "max-severity", "info")
		own := c.Deployment("shop/own", 0, Label("team", "pods"))
		own.Labels = map[string]string{"owner": "payments"}
		annotate(own, "max-severity", "critical")
		annotate(c.Deployment("shop/pods", 0, Label("team", "search")), "max-severity", "none")
		annotate(c.Deployment("shop/plain", 0), "max-severity", "loud")
		c.Deployment("other/none", 0)
		return `workload_routing_info{workload="own",team="payments",severity=""} 1
			workload_routing_info{workload="pods",team="search",severity="none"} 1
			workload_routing_info{workload="plain",team="retail",severity="info"} 1
			workload_routing_info{workload="none"} none
			workload_exporter_errors_total{reason="InvalidAnnotation"} 1`
	}, func(config *Config) { config.TeamKeys = []string{"team", "owner"} })
}
