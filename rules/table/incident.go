package table

import (
	"slices"
	"strings"
)

// Incident is the alert that repeats another with the name of its culprit.
const Incident = "WorkloadIncident"

// The records from which it is made.
const (
	// HeldCulprits holds the culprits of firing incidents that the exporter may have ceased to name.
	HeldCulprits = "workload:held_culprits:group"
	// Culprits holds one culprit for each problem that has any.
	Culprits = "workload:culprits:group"
)

// Repeated reports whether Incident repeats any alert of the group.
func (g *Group) Repeated() bool {
	return slices.ContainsFunc(g.Alerts, func(alert Alert) bool { return alert.HasCulprit })
}

// Problem is the value of the label problem on the incident that repeats the alert. It is also the problem of the alert's only case.
func (a *Alert) Problem() string { return strings.TrimPrefix(a.Name, "Workload") }
