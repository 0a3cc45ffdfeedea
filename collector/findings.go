package collector

import (
	"io"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
)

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
	Problem     string `json:"problem"`
	Topic       string `json:"topic"`
	TopologyKey string `json:"topology_key,omitempty"`
	Advice
	Pod       string `json:"pod,omitempty"`
	Container string `json:"container,omitempty"`
	Node      string `json:"node,omitempty"`
	// These two name the one thing outside the workload that is at fault, if there is one.
	CulpritKind string `json:"culprit_kind,omitempty"`
	Culprit     string `json:"culprit,omitempty"`
	// WhyNoAlert says why failing pods would have no alert. Whether they have one is up to the rules.
	WhyNoAlert string `json:"-"`
}

// Evaluate writes the metrics as WriteText does, and returns the findings of that same evaluation.
func (x *Exporter) Evaluate(metrics io.Writer) (findings []Finding, err error) {
	scrape := x.scrape()
	for verdicts := range scrape.Verdicts {
		findings = append(findings, wordedFindings(finding.NewWriter(scrape.World.View, true), verdicts)...)
	}
	return findings, scrape.WriteText(metrics)
}

func wordedFindings(writer finding.Writer, verdicts *finding.Verdicts) []Finding {
	findings := []Finding{}
	for _, found := range writer.Of(verdicts) {
		kind, culprit := found.Culprit.Labels()
		findings = append(findings, Finding{
			WorkloadID: WorkloadID(verdicts.Workload.ID), Problem: string(found.Problem), Topic: string(found.Topic), TopologyKey: found.TopologyKey,
			Advice: adviceOf(found), Pod: found.Pod, Container: found.Container, Node: found.Node, CulpritKind: kind, Culprit: culprit,
			WhyNoAlert: finding.WhyNoAlert(verdicts),
		})
	}
	return findings
}
