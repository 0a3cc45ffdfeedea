package collector

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

// Culprit is one thing outside a workload that is at fault for its problems.
type Culprit struct {
	Kind string `json:"culprit_kind"`
	Name string `json:"culprit"`
	Advice
	// OtherVictims are the other workloads that were read and have a problem with this culprit, whether or not an alert fires for it.
	OtherVictims []WorkloadID `json:"other_victims"`
}

func (x *Exporter) culpritsOf(world *simulate.World, verdicts *finding.Verdicts) (culprits []Culprit) {
	for _, incident := range finding.NewWriter(world.View, true).Incidents(verdicts) {
		kind, name := incident.Labels()
		culprits = append(culprits, Culprit{kind, name, Advice{Evidence: incident.Evidence, Remedy: incident.Remedy}, []WorkloadID{}})
	}
	for _, workload := range world.Workloads {
		if len(culprits) == 0 || workload == verdicts.Workload {
			continue
		}
		problems := x.publisher.Judge(world, workload).Problems
		for i, culprit := range culprits {
			if slices.ContainsFunc(problems, func(problem finding.Problem) bool {
				kind, name := problem.Culprit.Labels()
				return kind == culprit.Kind && name == culprit.Name
			}) {
				culprits[i].OtherVictims = append(culprits[i].OtherVictims, WorkloadID(workload.ID))
			}
		}
	}
	return culprits
}
