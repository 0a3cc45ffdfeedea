package placement

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

var taintRule = rule{cause: cluster.CauseNoEligibleNode, applies: always, filter: keepTolerated, explain: explainTaints}

// NodeDown closes the nodes that are not Ready, by the taints that come with that.
type NodeDown struct{}

// Cordoned closes the nodes that are marked unschedulable.
type Cordoned struct{}

// Tainted closes the nodes with a taint that the pod does not tolerate.
type Tainted struct{ Taint corev1.Taint }

// Cause implements Reason.
func (NodeDown) Cause() cluster.Cause { return cluster.CauseNoEligibleNode }

// Cause implements Reason.
func (Cordoned) Cause() cluster.Cause { return cluster.CauseNoEligibleNode }

// Cause implements Reason.
func (Tainted) Cause() cluster.Cause { return cluster.CauseNoEligibleNode }

// The taints that Kubernetes puts on a cordoned node and on a lost one.
var (
	cordonTaint  = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	lostTaint    = corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule}
	lostEviction = corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute}
)

type taintIndex struct {
	// list holds each distinct taint with its nodes, sorted by its text.
	list              []taintedNodes
	cordoned, drained cluster.NodeSet
	tolerated         memo[*cluster.Tolerations, cluster.SharedNodeSet]
}

type taintedNodes struct {
	taint corev1.Taint
	nodes cluster.NodeSet
}

func taintsOf(s *State) *taintIndex {
	index := &s.taints
	if index.cordoned != nil {
		return index
	}
	index.cordoned = s.nodes.None()
	byTaint := memo[corev1.Taint, cluster.NodeSet]{}
	for i, node := range s.nodes.List {
		if node.Unschedulable {
			index.cordoned.Add(int32(i))
		}
		if node.Taints != nil {
			for _, taint := range node.Taints.List {
				taint.TimeAdded = nil
				byTaint.get(taint, s.nodes.None).Add(int32(i))
			}
		}
	}
	for taint, nodes := range byTaint {
		index.list = append(index.list, taintedNodes{taint, nodes})
	}
	slices.SortFunc(index.list, func(a, b taintedNodes) int { return strings.Compare(a.taint.ToString(), b.taint.ToString()) })
	return index
}

// CordonedNodes returns the nodes that the snapshot shows as cordoned.
func (s *State) CordonedNodes() cluster.SharedNodeSet { return taintsOf(s).cordoned.Share() }

func keepTolerated(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	withoutChangedNodes(s, open.Keep(schedulable(s, pod.Placement.Tolerations)), pod.Placement.Tolerations)
}

// explainTaints gives each node one reason, the first of: it is down, it is cordoned, it has a taint.
func explainTaints(s *State, pod *cluster.PodInfo, closed cluster.NodeSet) (obstacles []Obstacle) {
	index, left := taintsOf(s), closed.Clone()
	take := func(nodes cluster.NodeSet, reason Reason) {
		if left.Intersects(nodes) {
			obstacles = append(obstacles, Obstacle{left.Clone().Keep(nodes), reason})
			left.Exclude(nodes)
		}
	}
	take(s.nodes.Every().Exclude(s.nodes.Ready).Include(s.lost), NodeDown{})
	if !tolerates(pod.Placement.Tolerations, &cordonTaint) {
		take(index.cordoned.Clone().Include(s.cordoned), Cordoned{})
	}
	for i := range index.list {
		if entry := &index.list[i]; left.Intersects(entry.nodes) && !tolerates(pod.Placement.Tolerations, &entry.taint) {
			take(entry.nodes, Tainted{entry.taint})
		}
	}
	return obstacles
}

// toleratedBy returns the nodes whose taints, as the snapshot shows them, are all tolerated.
func toleratedBy(s *State, tolerations *cluster.Tolerations) cluster.SharedNodeSet {
	index := taintsOf(s)
	return index.tolerated.get(tolerations, func() cluster.SharedNodeSet {
		set := s.nodes.Every()
		for i := range index.list {
			if !tolerates(tolerations, &index.list[i].taint) {
				set.Exclude(index.list[i].nodes)
			}
		}
		return set.Share()
	})
}

// schedulable returns a new set of the tolerated nodes, less those that the snapshot shows as cordoned.
func schedulable(s *State, tolerations *cluster.Tolerations) cluster.NodeSet {
	set := toleratedBy(s, tolerations).Clone()
	if !tolerates(tolerations, &cordonTaint) {
		set.Exclude(s.taints.cordoned)
	}
	return set
}

// withoutChangedNodes removes from a set the nodes that this state has tainted or does not have yet, and returns it.
func withoutChangedNodes(s *State, set cluster.NodeSet, tolerations *cluster.Tolerations) cluster.NodeSet {
	if s.nodeChanges == 0 {
		return set
	}
	if !tolerates(tolerations, &cordonTaint) {
		set.Exclude(s.cordoned)
	}
	if !tolerates(tolerations, &lostTaint) || !tolerates(tolerations, &lostEviction) {
		set.Exclude(s.lost)
	}
	return set.Exclude(s.absent)
}

// OpenOnceReady returns those of some dead nodes that no cordon or taint of their owner's would close to the pod.
func (s *State) OpenOnceReady(pod *cluster.PodInfo, dead cluster.NodeSet) cluster.NodeSet {
	open := dead.Clone()
	for _, entry := range taintsOf(s).list {
		if key := entry.taint.Key; key != corev1.TaintNodeUnreachable && key != corev1.TaintNodeNotReady && !tolerates(pod.Placement.Tolerations, &entry.taint) {
			open.Exclude(entry.nodes)
		}
	}
	return open
}

// StaysOnLostNode reports whether Kubernetes never evicts the pod from an unreachable node.
func StaysOnLostNode(pod *cluster.PodInfo) bool {
	if pod.Placement.Tolerations == nil {
		return false
	}
	// The first toleration that matches decides.
	for _, toleration := range pod.Placement.Tolerations.List {
		if toleration.ToleratesTaint(klog.Logger{}, &lostEviction, comparisonOperators) {
			return toleration.TolerationSeconds == nil
		}
	}
	return false
}

// The API server accepts Gt and Lt only where the scheduler honours them.
const comparisonOperators = true

func tolerates(tolerations *cluster.Tolerations, taint *corev1.Taint) bool {
	if tolerations == nil {
		return false
	}
	for i := range tolerations.List {
		if tolerations.List[i].ToleratesTaint(klog.Logger{}, taint, comparisonOperators) {
			return true
		}
	}
	return false
}
