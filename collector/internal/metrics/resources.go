package metrics

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

var resourceGauges = gaugeGroup{
	name:  "resources",
	help:  "requested, allocated and reserved resources, and in-place resizes",
	needs: Ownership | cluster.Kinds(cluster.KindNode),
	judge: func(world *simulate.World, v *verdicts) { v.Resources = derive.ResourcesOf(world.View, v.Workload) },
	gauges: []*gauge{
		workloadTotalGauge("workload_resource_requested", "What the specs of the workload's pods ask for, placed or not.", requested),
		workloadTotalGauge("workload_resource_allocated", "What nodes have granted the workload's placed pods.", allocated),
		workloadTotalGauge("workload_resource_reserved", "What the scheduler charges for the workload's placed pods.", reserved),
		{
			name:   "workload_resource_template",
			help:   "What the workload's pods would ask for if they were made anew. Present only while that differs from what they ask for now, outside a rollout. It needs the kinds that the conditions collector watches.",
			labels: []string{"resource", "unit"},
			perWorkload: func(v *verdicts, out *samples) {
				for _, amount := range v.Resources.Template {
					out.add(cluster.InUnit(amount.Name, amount.Value), amount.Name, cluster.Unit(amount.Name))
				}
			},
		},
		nodeTotalGauge("workload_node_resource_requested", "What the specs of the node's pods ask for.", requested),
		nodeTotalGauge("workload_node_resource_allocated", "What the node has granted its pods.", allocated),
		nodeTotalGauge("workload_node_resource_reserved", "What the scheduler charges for the node's pods.", reserved),
		nodeTotalGauge("workload_node_resource_allocatable", "What the node offers to pods.", func(t derive.Total) int64 { return t.Allocatable }),
		{
			name:   "workload_domain_resource_free",
			help:   "What is unreserved on a failure domain's nodes that are Ready and not cordoned.",
			labels: []string{"topology_key", "domain", "resource", "unit"},
			perScrape: func(s *Scrape, out *samples) {
				for _, room := range s.rooms {
					for _, free := range room.Free {
						out.add(cluster.InUnit(free.Name, free.Allocatable), room.Key, room.Domain, free.Name, cluster.Unit(free.Name))
					}
				}
			},
		},
		driftGauge("workload_container_resource_requested", "What the container's spec asks for. Present only while requested, allocated and actual differ.",
			func(d cluster.ContainerDrift) int64 { return d.Requested }),
		driftGauge("workload_container_resource_allocated", "What the node has granted the container. Present only while requested, allocated and actual differ.",
			func(d cluster.ContainerDrift) int64 { return d.Allocated }),
		driftGauge("workload_container_resource_actual", "What the container runs with. Present only while requested, allocated and actual differ.",
			func(d cluster.ContainerDrift) int64 { return d.Actual }),
		resizeGauge("workload_pod_resize", "1 for the state of a pod's in-place resize: Proposed, InProgress, Deferred, Infeasible or Error.",
			func(cluster.ResizeStage) float64 { return 1 }),
		resizeGauge("workload_pod_resize_start_timestamp_seconds", "When the resize entered that state, where the pod records it.",
			func(stage cluster.ResizeStage) float64 { return float64(stage.Since) }),
	},
}

func requested(total derive.Total) int64 { return total.Requested }
func allocated(total derive.Total) int64 { return total.Allocated }
func reserved(total derive.Total) int64  { return total.Reserved }

func addTotals(totals derive.Totals, read func(derive.Total) int64, out *samples) {
	for _, total := range totals {
		out.add(cluster.InUnit(total.Name, read(total)), total.Name, cluster.Unit(total.Name))
	}
}

func workloadTotalGauge(name, help string, read func(derive.Total) int64) *gauge {
	return &gauge{name: name, help: help, labels: []string{"resource", "unit"},
		perWorkload: func(v *verdicts, out *samples) { addTotals(v.Resources.Totals, read, out) }}
}

func nodeTotalGauge(name, help string, read func(derive.Total) int64) *gauge {
	return &gauge{name: name, help: help, labels: []string{"resource", "unit"},
		perNode: func(totals derive.Totals, out *samples) { addTotals(totals, read, out) }}
}

func driftGauge(name, help string, read func(cluster.ContainerDrift) int64) *gauge {
	return &gauge{name: name, help: help, labels: []string{"pod", "container", "resource", "unit"}, perWorkload: func(v *verdicts, out *samples) {
		for _, pod := range v.Resources.Resizing {
			for _, drift := range pod.Resize.Drift {
				out.add(cluster.InUnit(drift.Resource, read(drift)), pod.Name, drift.Container, drift.Resource, cluster.Unit(drift.Resource))
			}
		}
	}}
}

// resizeGauge leaves out a stage for which read gives 0.
func resizeGauge(name, help string, read func(cluster.ResizeStage) float64) *gauge {
	return &gauge{name: name, help: help, labels: []string{"pod", "state"}, perWorkload: func(v *verdicts, out *samples) {
		for _, pod := range v.Resources.Resizing {
			for _, stage := range pod.Resize.Stages {
				if value := read(stage); value != 0 {
					out.add(value, pod.Name, string(stage.State))
				}
			}
		}
	}}
}
