package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/rules/table"
)

// inhibitions has one source in each entry: with several, Alertmanager 0.30.0 to 0.34.0 can unmute too early.
func inhibitions() string {
	type key struct{ source, equal string }
	var order []key
	targets := map[key][]string{}
	add := func(k key, target string) {
		if !slices.Contains(order, k) {
			order = append(order, k)
		}
		targets[k] = append(targets[k], target)
	}
	for alert := range table.Alerts {
		for _, source := range alert.HeldBackBy {
			add(key{source, sharedLabels(alert, source)}, alert.Name)
		}
	}
	for _, alert := range table.ExporterAlerts {
		for _, source := range alert.HeldBackBy {
			add(key{source, "cluster"}, alert.Name)
		}
	}
	var text strings.Builder
	for _, k := range order {
		fmt.Fprintf(&text, "  - source_matchers: [alertname=%q]\n    target_matchers: [%s]\n    equal: [%s]\n", k.source, oneOf("alertname", `"`, targets[k]), k.equal)
	}
	return text.String()
}
