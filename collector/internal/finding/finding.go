// Package finding turns verdicts into words: a cause, its evidence and a remedy.
// Alerts, check, explain, whatif and the dashboards all show what it writes.
package finding

import (
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
)

// Topic lets an alert find its text. A workload has at most one finding for each.
type Topic string

// The topics.
const (
	Pods     Topic = "pods"
	Rollout  Topic = "rollout"
	Ports    Topic = "ports"
	Topology Topic = "topology"
	Resize   Topic = "resize"
	Volumes  Topic = "volumes"
	Job      Topic = "job"
	Schedule Topic = "schedule"
	Drain    Topic = "drain"
)

// Finding is one problem of one workload. All of it but Detail stays the same while the problem lasts.
type Finding struct {
	Topic                   Topic
	Cause, Evidence, Remedy string
	Pod, Container, Node    string
	// Detail holds figures that drift and messages in full. It is empty unless it was asked for.
	Detail string
}

// MaxText bounds Evidence and Remedy, in bytes.
const MaxText = 400

// Writer words the findings of one view.
type Writer struct {
	view *derive.View
	// detailed is set for a person who reads once, and who is not upset by a figure that drifts.
	detailed bool
}

// NewWriter returns a writer that fills in Detail only if detailed is set, since that costs more.
func NewWriter(view *derive.View, detailed bool) Writer { return Writer{view, detailed} }

// Of returns a workload's findings. A healthy workload has none.
func (w Writer) Of(verdicts *derive.Verdicts) (findings []Finding) {
	add := func(topic Topic, found Finding) {
		if found.Cause != "" {
			found.Topic = topic
			findings = append(findings, found.bounded())
		}
	}
	workload := verdicts.Workload
	if verdicts.Shortfall != nil {
		add(Pods, shortfallFinding(w, workload, verdicts.Shortfall))
	}
	if evidence := verdicts.Status.Evidence; evidence != nil {
		add(Pods, podsFinding(w, verdicts))
		add(Job, jobFinding(w, verdicts))
		add(Schedule, scheduleFinding(w, workload, evidence.MissedSchedule))
	}
	if len(verdicts.Deadlocks) > 0 {
		add(Rollout, deadlockFinding(w, verdicts))
	}
	if verdicts.Ports != nil && verdicts.Ports.Pending > 0 && !makingWay(verdicts) {
		add(Ports, portsFinding(w, workload, verdicts.Ports))
	}
	if verdicts.Status.Replicated && verdicts.Status.Holding.Has(derive.Complete) {
		add(Topology, topologyFinding(w, workload, &verdicts.Topology))
	}
	if len(verdicts.Resources.Resizing) > 0 {
		add(Resize, resizeFinding(w, verdicts.Resources.Resizing))
	}
	if verdicts.Volumes != nil {
		add(Volumes, volumesFinding(w, verdicts))
	}
	if verdicts.Drain != nil {
		add(Drain, drainFinding(w, verdicts.Drain))
	}
	return findings
}

// makingWay reports whether a new pod only waits for an old one to go, as in many an ordinary rollout.
func makingWay(verdicts *derive.Verdicts) bool {
	status := &verdicts.Status
	return status.Outdated > 0 && status.Evidence != nil && !status.Evidence.Failing
}

func (f Finding) bounded() Finding {
	const longestDetail = 1000
	f.Evidence, f.Remedy, f.Detail = cluster.Plain(f.Evidence, MaxText), cluster.Plain(f.Remedy, MaxText), cluster.Plain(f.Detail, longestDetail)
	for _, name := range [...]*string{&f.Cause, &f.Pod, &f.Container, &f.Node} {
		*name = cluster.Plain(*name, cluster.MaxNameBytes)
	}
	return f
}

// and adds a lesser problem of the same topic, whose alert has no other text to show.
func (f Finding) and(other Finding) Finding {
	if f.Cause == "" {
		return other
	}
	f.Evidence, f.Detail = sentences(f.Evidence, other.Evidence), sentences(f.Detail, other.Detail)
	if !strings.Contains(f.Remedy, other.Remedy) {
		f.Remedy = sentences(f.Remedy, other.Remedy)
	}
	return f
}

// detail returns the text only if it was asked for.
func (w Writer) detail(text func() string) string {
	if !w.detailed {
		return ""
	}
	return text()
}
