package placement

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// rule is one of the scheduler's filters. Each has a file of its own, and every question that this package answers follows from them.
type rule struct {
	cause cluster.Cause
	// applies is false if the rule closes no node to the pod, wherever the pods of its workload go.
	applies func(s *State, pod *cluster.PodInfo) bool
	filter  filter
	// explain says why it closes these nodes. It costs more, and so is asked only about pods in trouble.
	explain func(s *State, pod *cluster.PodInfo, closed cluster.NodeSet) []Obstacle

	// The rest are optional.

	// preempt keeps the nodes that may pass once their pods of lower priority are gone. Without it, preemption cannot mend the rule.
	preempt filter
	// attracts is set if a node can close because a pod leaves it.
	attracts bool
	// confines reports whether a node that is added to the cluster would fail the rule. Without it, a new node can mend the rule.
	confines func(s *State, pod *cluster.PodInfo) bool
	// unmodelled says what the filter cannot judge about the pod.
	unmodelled func(s *State, pod *cluster.PodInfo) Unmodelled
	// excludes is false for a pod that cannot be one of an Exclusion.
	excludes func(pod *cluster.PodInfo) bool
	// outlook says what the rule leaves to the pod's whole workload. Without it, only a simulation can tell.
	outlook func(s *State, o *Outlook)
}

// filter removes from a set the nodes that a rule closes to the pod.
type filter func(s *State, pod *cluster.PodInfo, open cluster.NodeSet)

// The rules are in the scheduler's order, except that the selector comes before cordons and taints, and a
// volume's topology before the limit on volumes. Those are then named only on a node that the pod wants.
var (
	// eligibilityRules look at nodes alone, so pods share their answers.
	eligibilityRules = []*rule{&nodeAffinityRule, &taintRule}
	podRules         = []*rule{&portRule, &capacityRule, &volumeRule, &volumeLimitRule, &spreadRule, &affinityRule, &antiAffinityRule}
	rules            = slices.Concat(eligibilityRules, podRules)
)

func always(*State, *cluster.PodInfo) bool { return true }

func (r *rule) narrow(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	if !open.Empty() && r.applies(s, pod) {
		r.filter(s, pod, open)
	}
}

// Verdict is where a pod may go.
type Verdict struct {
	Open cluster.NodeSet
	// Rejections are in the order of the rules. Each holds the nodes that no earlier rule had closed.
	Rejections []Rejection
}

// Rejection is the nodes that one rule closes.
type Rejection struct {
	Nodes cluster.NodeSet
	rule  *rule
}

// Cause names the rule.
func (r Rejection) Cause() cluster.Cause { return r.rule.cause }

// Cause returns CauseNone if a node is open. Otherwise it is the last rule that rejected a node.
func (v Verdict) Cause() cluster.Cause {
	switch {
	case !v.Open.Empty():
		return cluster.CauseNone
	case len(v.Rejections) == 0:
		return cluster.CauseNoEligibleNode
	}
	return v.Rejections[len(v.Rejections)-1].Cause()
}

// Obstacle is one thing that closes some nodes.
type Obstacle struct {
	Nodes  cluster.NodeSet
	Reason Reason
}

// Reason is the evidence of an Obstacle. Each rule's file defines its own types.
type Reason interface{ Cause() cluster.Cause }

// Open returns a new set of the nodes that the scheduler may give a pod.
func (s *State) Open(pod *cluster.PodInfo) cluster.NodeSet {
	open := s.Eligible(&pod.PodSpec).Clone()
	for _, rule := range podRules {
		rule.narrow(s, pod, open)
	}
	return open
}

// Filter is Open with a rejection for each rule that closes nodes.
func (s *State) Filter(pod *cluster.PodInfo) Verdict { return filterBy(s, rules, pod, s.Present()) }

func filterBy(s *State, rules []*rule, pod *cluster.PodInfo, among cluster.NodeSet) Verdict {
	verdict := Verdict{Open: among}
	closed := s.nodes.None()
	for _, rule := range rules {
		copy(closed, verdict.Open)
		rule.narrow(s, pod, verdict.Open)
		if !closed.Exclude(verdict.Open).Empty() {
			verdict.Rejections = append(verdict.Rejections, Rejection{closed.Clone(), rule})
		}
	}
	return verdict
}

// Confined reports whether a pod could not use any node that might be added to the cluster.
func (s *State) Confined(pod *cluster.PodInfo) bool {
	return slices.ContainsFunc(rules, func(r *rule) bool { return r.confines != nil && r.applies(s, pod) && r.confines(s, pod) })
}

// MayExclude is false for a pod that cannot be one of an Exclusion.
func MayExclude(pod *cluster.PodInfo) bool {
	return slices.ContainsFunc(rules, func(r *rule) bool { return r.excludes != nil && r.excludes(pod) })
}

// Obstacles returns the evidence for a rejection of the pod.
func (s *State) Obstacles(pod *cluster.PodInfo, rejection Rejection) []Obstacle {
	return rejection.rule.explain(s, pod, rejection.Nodes)
}

// EligibilityObstacles returns the evidence of the rules that look at nodes alone, each for the nodes that the one before has left.
func (s *State) EligibilityObstacles(pod *cluster.PodInfo) (obstacles []Obstacle) {
	for _, rejection := range s.Filter(pod).Rejections {
		if rejection.Cause() == cluster.CauseNoEligibleNode {
			obstacles = append(obstacles, s.Obstacles(pod, rejection)...)
		}
	}
	return obstacles
}

// AllObstacles applies each rule by itself, so that it also finds what an earlier rule would hide.
// The rules about other pods look only at the eligible nodes, if there are any.
func (s *State) AllObstacles(pod *cluster.PodInfo) (obstacles []Obstacle) {
	among := s.Present()
	for _, rule := range rules {
		if eligible := s.Eligible(&pod.PodSpec); rule == podRules[0] && !eligible.Empty() {
			among = eligible.Clone()
		}
		open := among.Clone()
		rule.narrow(s, pod, open)
		if closed := among.Clone().Exclude(open); !closed.Empty() {
			obstacles = append(obstacles, rule.explain(s, pod, closed)...)
		}
	}
	return obstacles
}

// addObstacle appends an obstacle unless it closes no node.
func addObstacle(obstacles []Obstacle, nodes cluster.NodeSet, reason Reason) []Obstacle {
	if nodes.Empty() {
		return obstacles
	}
	return append(obstacles, Obstacle{nodes, reason})
}

type eligibleKey struct {
	filter      *cluster.NodeFilter
	tolerations *cluster.Tolerations
}

// Eligible returns the nodes that selector, node affinity, taints and cordons leave.
func (s *State) Eligible(spec *cluster.PodSpec) cluster.SharedNodeSet {
	if spec.Pin == "" && s.nodeChanges == 0 {
		return eligibleAsFound(s, spec.Placement)
	}
	set := s.nodes.None()
	s.AddEligible(set, spec)
	return set.Share()
}

// AddEligible adds the eligible nodes to a set. It makes no set of its own for a pinned pod, such as a DaemonSet's.
func (s *State) AddEligible(set cluster.NodeSet, spec *cluster.PodSpec) {
	eligible := eligibleAsFound(s, spec.Placement)
	if s.nodeChanges > 0 {
		eligible = withoutChangedNodes(s, eligible.Clone(), spec.Placement.Tolerations).Share()
	}
	if spec.Pin == "" {
		set.Include(eligible)
	} else if pin := s.nodes.Index(spec.Pin); eligible.Has(pin) {
		set.Add(pin)
	}
}

func eligibleAsFound(s *State, rules *cluster.Placement) cluster.SharedNodeSet {
	return s.eligible.get(eligibleKey{rules.Nodes, rules.Tolerations}, func() cluster.SharedNodeSet {
		return schedulable(s, rules.Tolerations).Keep(selectedBy(s, rules.Nodes)).Share()
	})
}
