package collector

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
	"github.com/workloadexporter/workload_exporter/collector/internal/derive"
	"github.com/workloadexporter/workload_exporter/collector/internal/finding"
)

// Domain is a zone with a workload's pods there. Without a Name it holds the nodes that are in none, and the pods that have no node.
type Domain struct {
	Name string
	// Nodes has those with an unavailable pod first.
	Nodes []NodePods
}

// NodePods is a workload's pods on one node. Without a Name it holds those that have none.
type NodePods struct {
	Name string
	// NotReady and Cordoned are about the node.
	NotReady, Cordoned bool
	Pods               []PodState
}

// PodState is one pod in a Domain.
type PodState struct {
	Name string
	// Cause is empty for a pod that is available.
	Cause    string
	Outdated bool
}

// layoutOf goes by zone, unless --topology.key names only other labels. A domain that could take a pod is listed even without one.
func layoutOf(view *derive.View, verdicts *finding.Verdicts) (layout []Domain) {
	key := corev1.LabelTopologyZone
	if keys := view.Options.TopologyKeys; len(keys) > 0 && !slices.Contains(keys, key) {
		key = keys[0]
	}
	byDomain := map[string][]NodePods{}
	for _, spread := range verdicts.Topology.Layouts {
		for _, domain := range spread.Domains {
			if spread.Key == key {
				byDomain[domain.Name] = nil
			}
		}
	}
	domains := view.Nodes.FailureDomains(key)
	for name, pods := range podsByNode(view, verdicts) {
		node, index, domainName := NodePods{Name: name, Pods: pods}, view.Nodes.Index(name), ""
		if index != cluster.NoNode {
			node.NotReady, node.Cordoned = !view.Nodes.List[index].Ready, view.Nodes.List[index].Unschedulable
		}
		if domain := domains.Of(index); domain != cluster.NoDomain {
			domainName = domains.Names[domain]
		}
		slices.SortFunc(pods, func(a, b PodState) int {
			return cmp.Or(strings.Compare(b.Cause, a.Cause), strings.Compare(a.Name, b.Name))
		})
		byDomain[domainName] = append(byDomain[domainName], node)
	}
	for _, name := range slices.Sorted(maps.Keys(byDomain)) {
		slices.SortFunc(byDomain[name], func(a, b NodePods) int {
			return cmp.Or(strings.Compare(b.Pods[0].Cause, a.Pods[0].Cause), strings.Compare(a.Name, b.Name))
		})
		layout = append(layout, Domain{name, byDomain[name]})
	}
	return layout
}

func podsByNode(view *derive.View, verdicts *finding.Verdicts) map[string][]PodState {
	workloads, statuses := []*cluster.Workload{verdicts.Workload}, []derive.Status{verdicts.Status}
	if group := verdicts.Status.Group; group != nil {
		workloads, statuses = verdicts.Workload.Members, group.Members
	}
	byNode := map[string][]PodState{}
	for i, workload := range workloads {
		states := map[*cluster.PodInfo]PodState{}
		if statuses[i].Outdated > 0 {
			_, outdated, _, _ := derive.PodsByRevision(view, workload)
			for _, pod := range outdated {
				states[pod] = PodState{Outdated: true}
			}
		}
		if evidence := statuses[i].Evidence; evidence != nil {
			for _, pod := range evidence.Pods {
				states[pod.PodInfo] = PodState{Cause: cmp.Or(pod.Cause.String(), "unavailable"), Outdated: pod.Outdated}
			}
		}
		for _, pod := range workload.Pods {
			state := states[pod]
			if state.Name = pod.Name; state.Cause == "" && !derive.AtWork(view, pod) { // as for a pod that its controller does not count
				state.Cause = cmp.Or(derive.CauseOf(view, pod).String(), "unavailable")
			}
			byNode[pod.NodeName] = append(byNode[pod.NodeName], state)
		}
	}
	return byNode
}
