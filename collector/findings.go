package collector

import (
	"io"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
)

var findingGauges = gaugeGroup{
	name: "findings",
	help: "the cause, evidence and remedy of each problem, and who is paged",
	uses: cluster.Kinds(cluster.KindEvent, cluster.KindNamespace),
	judge: func(view *derive.View, v *verdicts) {
		v.Routing = derive.RoutingOf(view, v.Workload)
		v.findings = finding.NewWriter(view, false).Of(&v.Verdicts)
	},
	gauges: []*gauge{
		{
			name:   "workload_finding_info",
			help:   "1 for each problem of a workload, with the words that its alert shows. A workload has at most one for each topic, and a healthy one has none.",
			labels: []string{"topic", "cause", "evidence", "remedy", "pod", "container", "node"},
			always: true,
			perWorkload: func(v *verdicts, out *samples) {
				for _, found := range v.findings {
					out.add(1, string(found.Topic), found.Cause, found.Evidence, found.Remedy, found.Pod, found.Container, found.Node)
				}
			},
		},
		{
			name:   "workload_routing_info",
			help:   "1 for a workload that has a team (--team.key) or the annotation workload-exporter/max-severity, whose value is the severity label. The alerts take both from here.",
			labels: []string{"team", "severity"},
			always: true,
			perWorkload: func(v *verdicts, out *samples) {
				if v.Routing != (derive.Routing{}) {
					out.add(1, v.Routing.Team, v.Routing.MaxSeverity)
				}
			},
		},
	},
}

// WorkloadID names a workload as its labels do.
type WorkloadID struct {
	Namespace string `json:"namespace"`
	Type      string `json:"workload_type"`
	Name      string `json:"workload"`
}

func (id WorkloadID) String() string { return cluster.ID(id).String() }

// Advice is a cause, its evidence and its remedy.
type Advice struct {
	Cause    string `json:"cause,omitempty"`
	Evidence string `json:"evidence,omitempty"`
	Remedy   string `json:"remedy,omitempty"`
	// Detail holds the figures that would drift in a label, such as the room that is free.
	Detail string `json:"detail,omitempty"`
}

func adviceOf(found finding.Finding) Advice {
	return Advice{found.Cause, found.Evidence, found.Remedy, found.Detail}
}

// Finding is one series of workload_finding_info, with its Detail.
type Finding struct {
	WorkloadID
	Topic string `json:"topic"`
	Advice
	Pod       string `json:"pod,omitempty"`
	Container string `json:"container,omitempty"`
	Node      string `json:"node,omitempty"`
}

// Evaluate writes the metrics as WriteText does, and returns the findings of that same evaluation.
func (x *Exporter) Evaluate(metrics io.Writer) (findings []Finding, err error) {
	result := x.scrape()
	for i := range result.workloads {
		if found := &result.workloads[i]; len(found.findings) > 0 {
			findings = append(findings, detailedFindings(result.view, &found.Verdicts)...)
		}
	}
	return findings, result.writeText(metrics)
}

func detailedFindings(view *derive.View, verdicts *derive.Verdicts) []Finding {
	findings := []Finding{}
	for _, found := range finding.NewWriter(view, true).Of(verdicts) {
		findings = append(findings, Finding{WorkloadID(verdicts.Workload.ID), string(found.Topic), adviceOf(found), found.Pod, found.Container, found.Node})
	}
	return findings
}
