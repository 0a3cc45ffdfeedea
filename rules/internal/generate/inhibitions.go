package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/rules/table"
)

type inhibition struct {
	source  string
	targets []string
	equal   string
}

// inhibitions has one source in each entry: with several, Alertmanager 0.30.0 to 0.34.0 can unmute too early.
func inhibitions() string {
	var entries []inhibition
	add := func(source, target, equal string) {
		source = fmt.Sprintf("alertname=%q", source)
		at := slices.IndexFunc(entries, func(entry inhibition) bool { return entry.source == source && entry.equal == equal })
		if at < 0 {
			at, entries = len(entries), append(entries, inhibition{source: source, equal: equal})
		}
		entries[at].targets = append(entries[at].targets, target)
	}
	for alert := range table.Alerts {
		for _, source := range alert.HeldBackBy {
			add(source, alert.Name, sharedLabels(alert, source))
		}
	}
	for _, alert := range table.ExporterAlerts {
		for _, source := range alert.HeldBackBy {
			add(source, alert.Name, "cluster")
		}
	}
	var text strings.Builder
	for _, entry := range append(entries, incidentInhibitions()...) {
		fmt.Fprintf(&text, "- source_matchers: [%s]\n  target_matchers: [%s]\n  equal: [%s]\n", entry.source, oneOf("alertname", `"`, entry.targets), entry.equal)
	}
	return text.String()
}
