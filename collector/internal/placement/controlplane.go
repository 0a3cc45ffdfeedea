package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// controlPlaneRoles are the labels and taints by which installers mark a node that is no worker.
var controlPlaneRoles = []string{"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master", "node-role.kubernetes.io/etcd"}

const legacyRole = "kubernetes.io/role"

func isControlPlane(node *cluster.Node) bool {
	tainted := node.Taints != nil && slices.ContainsFunc(node.Taints.List, func(taint corev1.Taint) bool { return slices.Contains(controlPlaneRoles, taint.Key) })
	role := node.Labels.Get(legacyRole)
	return tainted || role == "master" || role == "control-plane" || slices.ContainsFunc(controlPlaneRoles, node.Labels.Has)
}

// LeftByAccident reports whether the nodes that a pod's selector and affinity leave are all of the control plane, although it does not ask for those.
func (s *State) LeftByAccident(pod *cluster.PodInfo, left cluster.NodeSet) bool {
	filter := pod.Placement.Nodes
	if filter == nil || pod.Pin != "" || NamesNodes(pod) {
		return false
	}
	for node := range left.All() {
		if !isControlPlane(s.nodes.List[node]) {
			return false
		}
	}
	asksForRole := func(requirement cluster.Requirement) bool {
		positive := requirement.Operator == cluster.In || requirement.Operator == cluster.Exists
		return positive && (requirement.Key == legacyRole || slices.Contains(controlPlaneRoles, requirement.Key))
	}
	return !slices.ContainsFunc(filter.Selector, asksForRole) &&
		!slices.ContainsFunc(filter.Terms, func(term cluster.NodeTerm) bool { return slices.ContainsFunc(term.Labels, asksForRole) })
}
