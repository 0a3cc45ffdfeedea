// Package table defines every alert once. The rule files, the example's inhibitions, the dashboards and the manual's table
// are generated from it. It serves this project only.
package table

import (
	"slices"
	"time"
)

// Severity is an alert's own severity, which a workload's cap may lower.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	Warning  Severity = "warning"
	Info     Severity = "info"
)

// Group is a rule group. An alert is held back only by alerts before it. One of another group may be seen an interval late.
type Group struct {
	File, Name string
	// OverWhenComplete is set if a workload that is seen to be Complete can have none of the group's faults.
	OverWhenComplete bool
	Alerts           []Alert
}

// Alert says for how long a problem must hold before somebody is told, and in which words.
type Alert struct {
	Name string
	// Cases has one entry for each severity that the alert can have.
	Cases []Case
	Wait  time.Duration
	// HeldBackBy names the alerts that tell the same fault better. It does not start while one of them fires.
	HeldBackBy []string
	// HasCulprit is set if its problem can have one, so that Incident repeats it.
	HasCulprit bool
	// PerTopologyKey is set if a workload has one such alert for each topology key.
	PerTopologyKey bool
	// FiresWhen is for the manual.
	FiresWhen string
	// Summary has %s in the place of the workload.
	Summary string
	// Lead is the template of the description's first sentence. $w selects the workload, and $value is the problem's count.
	Lead string
	// Findings are the problems whose finding follows the lead, if they are not those of the cases. A workload has only one of them.
	Findings []string
}

// Case is a value of workload_problem's problem label, and the severity that it gives.
type Case struct {
	Problem  string
	Severity Severity
	// When tells the manual's reader the cases apart.
	When string
	// Inferences find the problem where only its history shows it.
	Inferences []Inference
}

// Inference is a recording rule that takes one problem for another. In Expr, (W) stands for the labels of a workload.
type Inference struct {
	Name, Why, Expr string
}

// Alerts yields every alert about a workload, in the order of evaluation within each group.
func Alerts(yield func(*Alert) bool) {
	for _, group := range Groups {
		for i := range group.Alerts {
			if !yield(&group.Alerts[i]) {
				return
			}
		}
	}
}

// Named returns nil if there is no such alert about a workload.
func Named(name string) *Alert {
	for alert := range Alerts {
		if alert.Name == name {
			return alert
		}
	}
	return nil
}

// FindingsOf returns the problems whose finding a case of the alert shows.
func (a *Alert) FindingsOf(c Case) []string {
	if a.Findings != nil {
		return a.Findings
	}
	return []string{c.Problem}
}

// Shows reports whether the alert's description can show the finding of a problem.
func (a *Alert) Shows(problem string) bool {
	return slices.ContainsFunc(a.Cases, func(c Case) bool { return slices.Contains(a.FindingsOf(c), problem) })
}
