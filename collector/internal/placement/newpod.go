package placement

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// NewPod returns an unplaced pod that a workload might create. It leaves out
// what cannot be judged beforehand: claims that come with the pod, and devices that no node advertises.
func (s *State) NewPod(workload *cluster.Workload, name string, spec cluster.PodSpec) *cluster.PodInfo {
	spec.Resources = withoutUnadvertised(s, spec.Resources)
	if spec.Claims != nil && len(spec.Claims.Ephemeral) > 0 {
		spec.Claims = &cluster.ClaimNames{List: spec.Claims.List}
	}
	record := &cluster.Pod{Key: cluster.Key{Namespace: workload.Namespace, Name: name}, PodSpec: spec, PodStatus: cluster.PlainStatus, Created: math.MaxInt32}
	return &cluster.PodInfo{Pod: record, Workload: workload, Node: cluster.NoNode}
}

// Doubt is a reason why the rules here may not be all that decides where a pod goes.
type Doubt uint8

// The doubts.
const (
	Certain Doubt = iota
	// DoubtDevices is dynamic resource allocation, or an extended resource that no node advertises.
	DoubtDevices
	DoubtScheduler
	DoubtTruncated
	DoubtClaims
	DoubtNamespaces
)

// DoubtAbout returns the first doubt that applies to a pod.
func (s *State) DoubtAbout(pod *cluster.PodInfo) Doubt {
	switch rules := pod.Placement; {
	case !s.NamespacesKnownFor(pod):
		return DoubtNamespaces
	case rules.Scheduler != "":
		return DoubtScheduler
	case rules.ClaimsDevices || slices.ContainsFunc(pod.Resources.Usage, s.unadvertised):
		return DoubtDevices
	case rules.Truncated || pod.Resources.Truncated:
		return DoubtTruncated
	case slices.ContainsFunc(s.ClaimsOf(pod), func(claim Claim) bool { return claim.State == ClaimUnknown }):
		return DoubtClaims
	}
	return Certain
}

// NamespacesKnownFor is false if a term that bears on the pod selects namespaces by labels that are unknown.
func (s *State) NamespacesKnownFor(pod *cluster.PodInfo) bool {
	if s.snapshot.Known.Has(cluster.KindNamespace) {
		return true
	}
	undecidable := func(term cluster.AffinityTerm) bool { return !decidable(s, &term) }
	known := !slices.ContainsFunc(pod.Placement.Affinity, undecidable) && !slices.ContainsFunc(pod.Placement.AntiAffinity, undecidable)
	visitCarriersAgainst(s, pod, func(entry *carrier) { known = known && decidable(s, entry.term) })
	return known
}

// Confined reports whether a pod of this spec could not use any node that might be added to the cluster.
func (s *State) Confined(namespace string, spec *cluster.PodSpec) bool {
	if spec.Pin != "" || namesNodes(spec.Placement.Nodes) ||
		slices.ContainsFunc(spec.Placement.Affinity, func(term cluster.AffinityTerm) bool { return term.Key == corev1.LabelHostname }) {
		return true
	}
	return spec.Claims != nil && slices.ContainsFunc(spec.Claims.List, func(name string) bool {
		volume := s.ClaimNamed(cluster.Key{Namespace: namespace, Name: name}).Volume
		return volume != nil && volume.Topology != nil && namesNodes(volume.Topology.Affinity)
	})
}
