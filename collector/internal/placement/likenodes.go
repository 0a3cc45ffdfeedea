package placement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Model is a node of which like nodes are copies.
type Model struct {
	Node      int32
	Preferred bool
	// Daemons holds one pod of each DaemonSet there, and its static pods.
	Daemons []*cluster.PodInfo

	record  *cluster.Node
	csiNode *cluster.CSINode
}

// likeness sorts the Ready nodes into sorts that no rule tells apart, but by their size.
type likeness struct {
	sorts    [][]int32
	csiNodes map[string]*cluster.CSINode
}

// Models returns, in order, the largest of each sort of node that is Ready and not lost. Among equals it takes a preferred one.
func (s *State) Models(lost, preferred cluster.NodeSet) (models []Model) {
	for _, sort := range likenessOf(s).sorts {
		var largest []int32
		for _, node := range sort {
			covered := func(other int32) bool {
				return covers(s, other, node) && (preferred.Has(other) || !preferred.Has(node) || !covers(s, node, other))
			}
			if !lost.Has(node) && !slices.ContainsFunc(largest, covered) {
				largest = append(slices.DeleteFunc(largest, func(other int32) bool { return covers(s, node, other) }), node)
			}
		}
		for _, node := range largest {
			record := s.nodes.List[node]
			models = append(models, Model{node, preferred.Has(node), daemonsOn(s, node), record, s.likeness.csiNodes[record.Name]})
		}
	}
	slices.SortFunc(models, func(a, b Model) int { return int(a.Node - b.Node) })
	return models
}

// covers reports whether a node has as much of everything as another.
func covers(s *State, node, other int32) bool {
	has := s.nodes.List[node].Allocatable
	return !slices.ContainsFunc(s.nodes.List[other].Allocatable, func(amount cluster.Amount) bool { return has.Get(amount.Name) < amount.Value })
}

func likenessOf(s *State) *likeness {
	if s.likeness != nil {
		return s.likeness
	}
	s.likeness = &likeness{csiNodes: map[string]*cluster.CSINode{}}
	for _, csiNode := range s.snapshot.CSINodes {
		s.likeness.csiNodes[csiNode.Name] = csiNode
	}
	keys, places := labelKeysInUse(s), memo[string, int]{}
	for node := range s.nodes.Ready.Clone().All() {
		at := places.get(sortOf(s, node, keys), func() int {
			s.likeness.sorts = append(s.likeness.sorts, nil)
			return len(s.likeness.sorts) - 1
		})
		s.likeness.sorts[at] = append(s.likeness.sorts[at], node)
	}
	return s.likeness
}

func sortOf(s *State, node int32, keys map[string]bool) string {
	record := s.nodes.List[node]
	var traits []string
	for _, label := range record.Labels {
		if keys[label.Key] && !namesItself(record, label) {
			traits = append(traits, "label "+label.Key+"="+label.Value)
		}
	}
	for _, taint := range lastingTaints(record) {
		traits = append(traits, "taint "+taint.ToString())
	}
	for _, pod := range daemonsOn(s, node) {
		traits = append(traits, pod.Workload.String())
	}
	if csiNode := s.likeness.csiNodes[record.Name]; csiNode != nil {
		traits = append(traits, fmt.Sprint(csiNode.Limits))
	}
	slices.Sort(traits)
	return strings.Join(traits, "\n")
}

// labelKeysInUse returns the node labels that some pod, template or volume looks at, and the zone.
func labelKeysInUse(s *State) map[string]bool {
	keys, seen := map[string]bool{corev1.LabelTopologyZone: true}, map[*cluster.Placement]bool{}
	addSelector := func(selector cluster.Selector) {
		for _, requirement := range selector {
			keys[requirement.Key] = true
		}
	}
	addFilter := func(filter *cluster.NodeFilter) {
		if filter != nil {
			addSelector(filter.Selector)
			for _, term := range filter.Terms {
				addSelector(term.Labels)
			}
		}
	}
	addRules := func(rules *cluster.Placement) {
		if seen[rules] {
			return
		}
		seen[rules] = true
		addFilter(rules.Nodes)
		for _, constraint := range rules.Spread {
			keys[constraint.Key] = true
		}
		for _, term := range slices.Concat(rules.Affinity, rules.AntiAffinity) {
			keys[term.Key] = true
		}
	}
	addTopology := func(topology *cluster.VolumeTopology) {
		if topology != nil {
			addFilter(topology.Affinity)
			addSelector(topology.Zones)
		}
	}
	for i := range s.snapshot.Pods {
		addRules(s.snapshot.Pods[i].Placement)
	}
	for _, workload := range s.snapshot.Workloads {
		if workload.Released && workload.Controller != nil && workload.Controller.Template != nil {
			addRules(workload.Controller.Template.Placement)
		}
	}
	for _, volume := range s.snapshot.Volumes {
		addTopology(volume.Topology)
	}
	for _, class := range s.snapshot.Classes {
		addTopology(class.Topology)
	}
	return keys
}

// namesItself reports whether a label holds the node's name, as those of the drivers of local volumes do.
func namesItself(node *cluster.Node, label cluster.Label) bool {
	hostname, named := node.Labels.Lookup(corev1.LabelHostname)
	return label.Value == node.Name || named && label.Value == hostname
}

func daemonsOn(s *State, node int32) (daemons []*cluster.PodInfo) {
	for _, pod := range s.PodsOn(node) {
		if pod.Workload != nil && pod.Workload.StaysOnItsNodes() && !pod.Terminating() &&
			!slices.ContainsFunc(daemons, func(other *cluster.PodInfo) bool { return other.Workload == pod.Workload }) {
			daemons = append(daemons, pod)
		}
	}
	return daemons
}

// These start the keys of the taints that a node has only until it is set up, and of those that tell of its state or its end.
var (
	startTaints = []string{
		"node.cloudprovider.kubernetes.io/", "karpenter.sh/unregistered", "node.cilium.io/agent-not-ready", "ebs.csi.aws.com/agent-not-ready",
		"ignore-taint.cluster-autoscaler.kubernetes.io/", "startup-taint.cluster-autoscaler.kubernetes.io/",
	}
	stateTaints = []string{
		"node.kubernetes.io/", TaintKarpenterDrains, TaintAutoscalerDrains, "status-taint.cluster-autoscaler.kubernetes.io/",
		"aws-node-termination-handler/", "cloud.google.com/impending-node-termination",
	}
)

// MarksAStart reports whether a taint is known to go once its node is set up.
func MarksAStart(taint corev1.Taint) bool { return among(startTaints, taint) }

func among(starts []string, taint corev1.Taint) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(taint.Key, start) })
}

func lastingTaints(node *cluster.Node) []corev1.Taint {
	if node.Taints == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(node.Taints.List), func(taint corev1.Taint) bool {
		return among(startTaints, taint) || among(stateTaints, taint)
	})
}

// Copy returns a like node, under a name that no real one can have, and its limits on volumes if it has any.
func (m Model) Copy(number int) (*cluster.Node, *cluster.CSINode) {
	node := *m.record
	node.Name, node.Unschedulable, node.Deleting = fmt.Sprintf("%s (copy %d)", node.Name, number), false, false
	node.Labels, node.Taints = slices.Clone(node.Labels), &cluster.Taints{List: lastingTaints(m.record)}
	for i, label := range node.Labels {
		if namesItself(m.record, label) {
			node.Labels[i].Value = node.Name
		}
	}
	if m.csiNode == nil {
		return &node, nil
	}
	return &node, &cluster.CSINode{Key: node.Key, Limits: m.csiNode.Limits}
}

// SetAside takes the nodes from this one on to be spares, which no rule sees until they arrive.
func (s *State) SetAside(first int32) {
	for node := first; int(node) < len(s.nodes.List); node++ {
		s.absent.Add(node)
	}
	s.nodeChanges++
}

// Present returns a new set of the nodes that are not spares.
func (s *State) Present() cluster.NodeSet { return s.nodes.Every().Exclude(s.absent) }

// Arrive makes a spare node one of the cluster's.
func (s *State) Arrive(node int32) { s.setNode(s.absent, node, false) }

// FilterOnArrival judges those spare nodes that are eligible, as if each came alone.
func (s *State) FilterOnArrival(pod *cluster.PodInfo, spares cluster.NodeSet) Verdict {
	eligible := spares.Clone().Keep(eligibleAsFound(s, pod.Placement))
	if pod.Pin != "" {
		clear(eligible)
	}
	return filterBy(s, podRules, pod, eligible)
}

// CompareSize orders pods by the CPU that they ask for, and then by the memory.
func CompareSize(a, b *cluster.PodInfo) int {
	asked := func(pod *cluster.PodInfo, resource string) (amount int64) {
		visitNeeds(pod.Resources, func(need cluster.Amount) {
			if need.Name == resource {
				amount = need.Value
			}
		})
		return amount
	}
	return cmp.Or(cmp.Compare(asked(a, cluster.ResourceCPU), asked(b, cluster.ResourceCPU)), cmp.Compare(asked(a, "memory"), asked(b, "memory")))
}
