package collector

import (
	"iter"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
)

// Culprit is one thing outside a workload that is at fault for its problems.
type Culprit struct {
	Kind string `json:"culprit_kind"`
	Name string `json:"culprit"`
	Advice
	// OtherVictims are the other workloads that were read and have a problem with this culprit, whether or not an alert fires for it.
	OtherVictims []WorkloadID `json:"other_victims"`
}

func culpritsOf(writer finding.Writer, verdicts *finding.Verdicts, everyone iter.Seq[*finding.Verdicts]) (culprits []Culprit) {
	for _, incident := range writer.Incidents(verdicts) {
		kind, name := incident.Labels()
		culprits = append(culprits, Culprit{kind, name, Advice{Evidence: incident.Evidence, Remedy: incident.Remedy}, []WorkloadID{}})
	}
	if len(culprits) == 0 {
		return nil
	}
	for other := range everyone {
		for i, culprit := range culprits {
			if other.Workload != verdicts.Workload && slices.ContainsFunc(other.Problems, func(problem finding.Problem) bool {
				kind, name := problem.Culprit.Labels()
				return kind == culprit.Kind && name == culprit.Name
			}) {
				culprits[i].OtherVictims = append(culprits[i].OtherVictims, WorkloadID(other.Workload.ID))
			}
		}
	}
	return culprits
}
