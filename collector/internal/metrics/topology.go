package metrics

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/simulate"
)

var topologyGauges = gaugeGroup{
	name:  "topology",
	help:  "skew and survival across zones and other failure domains",
	needs: Ownership | cluster.Kinds(cluster.KindNode, cluster.KindDeployment, cluster.KindStatefulSet, cluster.KindDaemonSet),
	judge: func(world *simulate.World, v *verdicts) { v.Topology = derive.TopologyOf(world.View, v.Workload) },
	gauges: []*gauge{
		{
			name:   "workload_topology_skew",
			help:   "Pods in the fullest domain minus the global minimum, as the scheduler counts them. Without a constraint: most minus fewest of the workload's own placed pods.",
			labels: []string{"topology_key", "when_unsatisfiable"},
			perWorkload: func(v *verdicts, out *samples) {
				for _, skew := range v.Topology.Skews {
					out.add(float64(skew.Skew), skew.Key, skew.WhenUnsatisfiable)
				}
			},
		},
		{
			name:   "workload_topology_max_skew",
			help:   "The spread constraint's maxSkew.",
			labels: []string{"topology_key", "when_unsatisfiable"},
			perWorkload: func(v *verdicts, out *samples) {
				for _, skew := range v.Topology.Skews {
					if skew.WhenUnsatisfiable != "" {
						out.add(float64(skew.MaxSkew), skew.Key, skew.WhenUnsatisfiable)
					}
				}
			},
		},
		{
			name:   "workload_topology_ready_pods",
			help:   "Ready pods in each domain that holds one of the workload's pods or a node eligible for them.",
			labels: []string{"topology_key", "domain"},
			perWorkload: func(v *verdicts, out *samples) {
				for _, layout := range v.ownLayouts() {
					for _, domain := range layout.Domains {
						out.add(float64(domain.Ready), layout.Key, domain.Name)
					}
				}
			},
		},
		domainGauge("workload_topology_unavailable_pods", "Pods that are not available, in the domain that they are in or that a volume ties them to. Present only when above 0.",
			func(domain derive.DomainPods) int { return domain.Unavailable }),
		domainGauge("workload_topology_outdated_pods", "Pods in each domain that are not of the latest template. Present only when above 0.",
			func(domain derive.DomainPods) int { return domain.Outdated }),
		{
			name:   "workload_topology_surviving_pods",
			help:   "Ready pods that are left if the workload's fullest domain is lost.",
			labels: []string{"topology_key"},
			perWorkload: func(v *verdicts, out *samples) {
				for _, layout := range v.ownLayouts() {
					out.add(float64(layout.Surviving), layout.Key)
				}
			},
		},
		{
			name:   "workload_topology_disrupted_domains",
			help:   "Domains in which the workload has an unready, crash-looping or terminating pod, apart from the planned starts of a scale-up or a rollout.",
			labels: []string{"topology_key"},
			perWorkload: func(v *verdicts, out *samples) {
				for _, layout := range v.ownLayouts() {
					addDisrupted(layout, out)
				}
			},
		},
		{
			name:   "workload_group_disrupted_domains",
			help:   "Domains in which any member of a group is disrupted.",
			labels: []string{"topology_key"},
			perWorkload: func(v *verdicts, out *samples) {
				if v.Workload.Members != nil {
					for _, layout := range v.Topology.Layouts {
						addDisrupted(layout, out)
					}
				}
			},
		},
		{
			name: "workload_topology_max_disrupted_domains",
			help: "Domains that may be disrupted at once: the annotation workload-exporter/max-disrupted-domains, else 1 for a StatefulSet or a custom kind whose own pods have claims.",
			perWorkload: func(v *verdicts, out *samples) {
				if limit := v.Topology.MaxDisrupted; limit != nil {
					out.add(float64(*limit))
				}
			},
		},
		{
			name: "workload_topology_on_one_node",
			help: "The number of pods, if there are two or more, all on one node, and they could use others.",
			perWorkload: func(v *verdicts, out *samples) {
				if v.Topology.OneNode != "" {
					out.addPositive(v.Workload.Controller.Desired())
				}
			},
		},
		{
			name:   "workload_topology_majority_pods",
			help:   "Ready pods in the domain that has over half but not all of a StatefulSet or a pod-owning custom kind, if there are domains enough to avoid that.",
			labels: []string{"topology_key", "domain"},
			perWorkload: func(v *verdicts, out *samples) {
				for _, layout := range v.ownLayouts() {
					if layout.Majority != nil {
						out.addPositive(layout.Majority.Ready, layout.Key, layout.Majority.Name)
					}
				}
			},
		},
	},
}

// ownLayouts is empty for a group, so that no sum counts a pod twice.
func (v *verdicts) ownLayouts() []derive.Layout {
	if v.Workload.Members != nil {
		return nil
	}
	return v.Topology.Layouts
}

func addDisrupted(layout derive.Layout, out *samples) {
	if !layout.Unsure {
		out.add(float64(layout.Disrupted), layout.Key)
	}
}

func domainGauge(name, help string, read func(derive.DomainPods) int) *gauge {
	return &gauge{name: name, help: help, labels: []string{"topology_key", "domain"}, perWorkload: func(v *verdicts, out *samples) {
		for _, layout := range v.ownLayouts() {
			for _, domain := range layout.Domains {
				if !layout.Unsure {
					out.addPositive(read(domain), layout.Key, domain.Name)
				}
			}
		}
	}}
}
