package collector

import (
	"slices"
	"time"
)

// Outcome is what a Scenario would do.
type Outcome struct {
	At      time.Time `json:"evaluated_at"`
	Drained []string  `json:"drained"`
	Lost    []string  `json:"lost"`
	Each    bool      `json:"each"`
	// StuckNodes are those whose drain does not finish.
	StuckNodes []string `json:"stuck_nodes"`
	// NodesAdded is nil unless the scenario may add nodes.
	NodesAdded []LikeNodes `json:"nodes_added,omitzero"`
	// NodesNeeded is what it would add if it might, provided that this changes some workload's counts.
	NodesNeeded []LikeNodes        `json:"nodes_needed,omitempty"`
	Workloads   []AffectedWorkload `json:"workloads"`
	// Groups has the sums of each group that has a member among the workloads.
	Groups []AffectedWorkload `json:"groups,omitempty"`
	// NotSeen names the kinds and objects that could not be read.
	NotSeen []string `json:"not_seen,omitempty"`
	// Forbidden names the kinds that could change the answer but could not be read. The answer is then uncertain.
	Forbidden []string `json:"forbidden,omitempty"`
}

// LikeNodes is some copies of a node that the cluster has.
type LikeNodes struct {
	Like  string `json:"like"`
	Zone  string `json:"zone"`
	Count int    `json:"count"`
}

// AffectedWorkload is one that has a pod on the nodes, or loses one to preemption.
type AffectedWorkload struct {
	WorkloadID
	Desired         int `json:"desired"`
	AvailableBefore int `json:"available_before"`
	AvailableAfter  int `json:"available_after"`
	// LeastAvailable is the fewest that it has at any moment.
	LeastAvailable int `json:"least_available"`
	NotEvicted     int `json:"not_evicted"`
	Advice
	// UnlessNodesAreAdded is set if like nodes would change AvailableAfter or NotEvicted, and MendedByNodes if it would then not fall short.
	UnlessNodesAreAdded bool `json:"unless_nodes_are_added,omitempty"`
	MendedByNodes       bool `json:"mended_by_nodes,omitempty"`
	// DependsOnOrder is set if other choices by the scheduler give other counts.
	DependsOnOrder bool `json:"depends_on_order,omitempty"`
	// LosesEmptyDir is set if a pod that is drained has such a volume.
	LosesEmptyDir bool `json:"loses_empty_dir,omitempty"`
	// Group is set for a member of one.
	Group string `json:"group,omitempty"`
	// Doubt names a rule that bears on its pods but is not modelled.
	Doubt string `json:"doubt,omitempty"`
}

// FallsShort reports whether the workload blocks a drain or ends with fewer available pods.
func (w AffectedWorkload) FallsShort() bool {
	return w.NotEvicted > 0 || w.AvailableAfter < w.AvailableBefore
}

// GoesDown reports whether the workload had an available pod and ends with none. The member of a group leaves that to its group.
func (w AffectedWorkload) GoesDown() bool {
	return w.AvailableBefore > 0 && w.AvailableAfter == 0 && w.Group == ""
}

// FallsShort reports whether any workload does.
func (o *Outcome) FallsShort() bool {
	return slices.ContainsFunc(o.Workloads, AffectedWorkload.FallsShort)
}

// Fails reports whether a drain cannot finish, or a workload or a group goes down.
func (o *Outcome) Fails() bool {
	return len(o.StuckNodes) > 0 || slices.ContainsFunc(slices.Concat(o.Workloads, o.Groups), AffectedWorkload.GoesDown)
}

// Review is the loss of each domain of a node label, one at a time.
type Review struct {
	Key     string          `json:"key"`
	Domains []DomainOutcome `json:"domains"`
}

// DomainOutcome is the loss of the nodes that have one value of the label.
type DomainOutcome struct {
	Domain string `json:"domain"`
	*Outcome
}
