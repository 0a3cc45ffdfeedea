package placement

import (
	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// rule is one of the scheduler's filters.
type rule struct {
	cause cluster.Cause
	// narrow removes from a set the nodes that the rule closes to the pod.
	narrow func(s *State, pod *cluster.PodInfo, open cluster.NodeSet)
	// explain says why it closes these nodes. It costs more, and so is asked only about pods in trouble.
	explain func(s *State, pod *cluster.PodInfo, closed cluster.NodeSet) []Obstacle
}

// rules are in the scheduler's order, except that the selector comes before
// cordons and taints. A taint is then named only on a node that the pod wants.
var rules = []rule{
	{cluster.CauseNoEligibleNode, keepSelected, explainSelector},
	{cluster.CauseNoEligibleNode, keepTolerated, explainTaints},
	{cluster.CausePortConflict, keepFreePorts, explainPorts},
	{cluster.CauseInsufficientResources, keepRoomy, explainCapacity},
	{cluster.CauseVolumeConflict, keepReachable, explainVolumes},
	{cluster.CauseTopologySpread, keepSpread, explainSpread},
	{cluster.CauseAffinity, keepBesideCompanions, explainAffinity},
	{cluster.CauseAntiAffinity, keepApart, explainAntiAffinity},
}

// eligibilityRules is how many of the rules look at nodes alone, and not at other pods.
const eligibilityRules = 2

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
	return openDespite(s, pod, cluster.CauseNone)
}

func openDespite(s *State, pod *cluster.PodInfo, overlooked cluster.Cause) cluster.NodeSet {
	open := s.Eligible(&pod.PodSpec).Clone()
	for i := eligibilityRules; i < len(rules) && !open.Empty(); i++ {
		if rules[i].cause != overlooked {
			rules[i].narrow(s, pod, open)
		}
	}
	return open
}

// Filter is Open with a rejection for each rule that closes nodes.
func (s *State) Filter(pod *cluster.PodInfo) Verdict {
	verdict := Verdict{Open: s.nodes.Every()}
	closed := s.nodes.None()
	for i := 0; i < len(rules) && !verdict.Open.Empty(); i++ {
		copy(closed, verdict.Open)
		rules[i].narrow(s, pod, verdict.Open)
		if !closed.Exclude(verdict.Open).Empty() {
			verdict.Rejections = append(verdict.Rejections, Rejection{closed.Clone(), &rules[i]})
		}
	}
	return verdict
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
	among := s.nodes.Every()
	for i := range rules {
		if eligible := s.Eligible(&pod.PodSpec); i == eligibilityRules && !eligible.Empty() {
			among = eligible
		}
		open := among.Clone()
		rules[i].narrow(s, pod, open)
		if closed := among.Clone().Exclude(open); !closed.Empty() {
			obstacles = append(obstacles, rules[i].explain(s, pod, closed)...)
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

// Eligible returns the nodes that selector, node affinity, taints and cordons leave. The set must not be changed.
func (s *State) Eligible(spec *cluster.PodSpec) cluster.NodeSet {
	if spec.Pin == "" && s.nodeChanges == 0 {
		return eligibleAsFound(s, spec.Placement)
	}
	set := s.nodes.None()
	s.AddEligible(set, spec)
	return set
}

// AddEligible adds the eligible nodes to a set. It makes no set of its own for a pinned pod, such as a DaemonSet's.
func (s *State) AddEligible(set cluster.NodeSet, spec *cluster.PodSpec) {
	eligible := eligibleAsFound(s, spec.Placement)
	if s.nodeChanges > 0 {
		eligible = withoutChangedNodes(s, eligible.Clone(), spec.Placement.Tolerations)
	}
	if spec.Pin == "" {
		set.Include(eligible)
	} else if pin := s.nodes.Index(spec.Pin); eligible.Has(pin) {
		set.Add(pin)
	}
}

func eligibleAsFound(s *State, rules *cluster.Placement) cluster.NodeSet {
	return s.eligible.get(eligibleKey{rules.Nodes, rules.Tolerations}, func() cluster.NodeSet {
		return schedulable(s, rules.Tolerations).Keep(selectedBy(s, rules.Nodes))
	})
}

// ClosedByOthers returns a new set of the nodes that the ports and anti-affinity of other workloads' pods close to a pod.
func (s *State) ClosedByOthers(pod *cluster.PodInfo) cluster.NodeSet {
	closed := s.nodes.None()
	addHeldPorts(s, closed, pod, pod.Workload)
	addRepelling(s, closed, pod, pod.Workload)
	return closed
}

// Usable returns a new set of the nodes that a pod could use, given room and leaving aside the other pods of its workload.
func (s *State) Usable(pod *cluster.PodInfo) cluster.NodeSet {
	usable := s.Eligible(&pod.PodSpec).Clone().Exclude(s.ClosedByOthers(pod))
	keepReachable(s, pod, usable)
	keepBesideCompanions(s, pod, usable)
	return usable
}

// KeepTied narrows a set to where a pod's volumes, companions and spread keys are. It passes over
// a tie that leads nowhere at all, since that is a fault of its own, or is mended by the same release.
func (s *State) KeepTied(pod *cluster.PodInfo, nodes cluster.NodeSet) cluster.NodeSet {
	ties := besideCompanions(s, pod)
	for _, claim := range s.ClaimsOf(pod) {
		if claim.Volume != nil {
			ties = append(ties, s.Reachable(claim.Volume.Topology))
		}
	}
	for i := range pod.Placement.Spread {
		if constraint := &pod.Placement.Spread[i]; IsHard(constraint) {
			ties = append(ties, s.nodes.Domains(constraint.Key).Labelled)
		}
	}
	for _, tie := range ties {
		if !tie.Empty() {
			nodes.Keep(tie)
		}
	}
	return nodes
}
