package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/workloadexporter/workload_exporter/test/testkit"
)

var queriedTopic = regexp.MustCompile(`topic=\\?["'](\w+)`)

// An alert that is missing from alertsOfTopic would be listed without its evidence and remedy.
func TestEveryAlertHasItsTopic(t *testing.T) {
	for _, path := range testkit.Glob(t, "../../../rules/*.yaml") {
		var file struct {
			Groups []struct {
				Rules []struct {
					Alert       string
					Annotations map[string]string
				}
			}
		}
		testkit.Must(yaml.Unmarshal([]byte(testkit.Read(t, path)), &file))
		for _, group := range file.Groups {
			for _, rule := range group.Rules {
				name := strings.TrimPrefix(rule.Alert, "Workload")
				if name == "" || strings.HasPrefix(name, "Exporter") {
					continue
				}
				var topics []string
				for topic, alerts := range alertsOfTopic {
					if slices.Contains(alerts, name) {
						topics = append(topics, topic)
					}
				}
				if len(topics) != 1 {
					t.Errorf("%s must have one topic in alertsOfTopic, but has %v", rule.Alert, topics)
				} else if queried := queriedTopic.FindStringSubmatch(rule.Annotations["description"]); queried != nil && queried[1] != topics[0] {
					t.Errorf("%s shows the topic %s, but the dashboards give it %s", rule.Alert, queried[1], topics[0])
				}
			}
		}
	}
}
