package placement

import (
	"math"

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

// Unmodelled is something that bears on where a pod goes, and that the rules here cannot judge.
type Unmodelled uint8

// Where several apply, the last is named.
const (
	AllModelled Unmodelled = iota
	UnknownClaims
	TruncatedSpec
	// DynamicResources is dynamic resource allocation, or an extended resource that no node advertises.
	DynamicResources
	NodeFeatures
	OtherScheduler
	UnknownNamespaces
)

// UnmodelledIn says what cannot be judged about a pod.
func (s *State) UnmodelledIn(pod *cluster.PodInfo) (found Unmodelled) {
	switch {
	case pod.Placement.Scheduler != "":
		found = OtherScheduler
	case pod.Placement.NeedsFeature:
		found = NodeFeatures
	case pod.Placement.Truncated || pod.Resources.Truncated:
		found = TruncatedSpec
	}
	for _, rule := range rules {
		if rule.unmodelled != nil && rule.applies(s, pod) {
			found = max(found, rule.unmodelled(s, pod))
		}
	}
	return found
}
