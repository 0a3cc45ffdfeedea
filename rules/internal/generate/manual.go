package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/workloadexporter/workload_exporter/rules/table"
)

func manualTable() string {
	var text strings.Builder
	text.WriteString("\n| Alert | Severity | Wait | Fires when | Is held back by |\n|---|---|---|---|---|\n")
	row := func(name, severity string, wait time.Duration, when string, heldBackBy []string) {
		waits := duration(wait)
		if wait == 0 {
			waits = "none"
		}
		fmt.Fprintf(&text, "| %s | %s | %s | %s | %s |\n", shortNames(name), severity, waits, when, shortNames(heldBackBy...))
	}
	for alert := range table.Alerts {
		var severities []string
		for _, c := range alert.Cases {
			severities = append(severities, strings.TrimSpace(string(c.Severity)+" "+c.When))
		}
		row(alert.Name, strings.Join(severities, "; "), alert.Wait, alert.FiresWhen, alert.HeldBackBy)
	}
	row(table.Incident, "that of the alert", 0, "A warning or a page has a [culprit](incidents.md)", nil)
	for _, alert := range table.ExporterAlerts {
		row(alert.Name, string(alert.Severity), alert.Wait, alert.FiresWhen, alert.HeldBackBy)
	}
	return text.String() + "\n"
}

func shortNames(names ...string) string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = "`" + strings.TrimPrefix(name, "Workload") + "`"
	}
	return strings.Join(short, ", ")
}
