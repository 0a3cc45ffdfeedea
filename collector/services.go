package collector

import (
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
)

// ServiceState is a Service that is meant for a workload.
type ServiceState struct {
	Name  string `json:"service"`
	Leads bool   `json:"leads_to_it"`
	// Advice is empty unless it selects no pod, or has a port that leads nowhere.
	Advice
}

func servicesOf(view *derive.View, writer finding.Writer, workload *cluster.Workload) (states []ServiceState) {
	for route := range derive.Routes(view, workload) {
		states = append(states, ServiceState{route.Name, route.Leads, adviceOf(writer.Route(workload, route))})
	}
	slices.SortFunc(states, func(a, b ServiceState) int { return strings.Compare(a.Name, b.Name) })
	return states
}
