package finding

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

// Verdicts is all that has been found about one workload. A part that was not asked for is empty.
type Verdicts struct {
	Workload  *cluster.Workload
	Status    derive.Status
	Topology  derive.Topology
	Ports     *derive.PortConflicts
	Deadlocks []simulate.Deadlock
	Resources derive.PodResources
	Volumes   *derive.Volumes
	Drain     *derive.Drain
	Serving   *derive.Serving
	// Release is set in the gate.
	Release *simulate.Outcome
	Routing derive.Routing
	// Problems follow from all of the above.
	Problems []Problem
	// PredictionSkipped is set if a simulation did not fit the workload's share of steps.
	PredictionSkipped bool
}
