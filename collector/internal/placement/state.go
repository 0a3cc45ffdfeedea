// Package placement answers "which nodes may this pod use, and who closes the
// others?". It is the only package that knows the scheduler's rules.
package placement

import (
	"iter"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// State is a snapshot plus changes that can be taken back. It changes the
// snapshot's pods in place, so one goroutine uses the two at a time.
//
// Each index is built on first use from the state as it then is, and is kept up
// to date by every later change, including the change that undoes another.
type State struct {
	snapshot *cluster.Snapshot
	nodes    *cluster.Nodes

	// cordoned and lost hold only the nodes that this state has changed.
	cordoned, lost cluster.NodeSet
	// absent holds the spare nodes, which the cluster does not have until they arrive.
	absent      cluster.NodeSet
	nodeChanges int
	// added holds each placed pod in a slice of its own, which is the form that the label index takes.
	added   [][]cluster.PodInfo
	journal []func()

	selected      memo[*cluster.NodeFilter, cluster.SharedNodeSet]
	eligible      memo[eligibleKey, cluster.SharedNodeSet]
	taints        taintIndex
	ports         portIndex
	volumes       volumeIndex
	labels        labelIndex
	scopes        scopeIndex
	existingTerms existingTermIndex
	likeness      *likeness
	byNode        []group
	nominated     []*cluster.PodInfo
	nominating    bool
	lowest        *int32
	indexes       []index
	// cursor is the node near which the next sample of nodes begins.
	cursor int32
}

// index is what one rule keeps about the pods that are on nodes.
type index interface {
	// count notes that a pod has come to its node (1) or is about to leave it (-1).
	count(s *State, pod *cluster.PodInfo, delta int32)
}

// indexOf returns the state's index of a type. It is empty at first, and is told of every change from then on.
func indexOf[T any, P interface {
	*T
	index
}](s *State) P {
	for _, existing := range s.indexes {
		if found, fits := existing.(P); fits {
			return found
		}
	}
	created := P(new(T))
	s.indexes = append(s.indexes, created)
	return created
}

// New returns the state of an unchanged snapshot.
func New(snapshot *cluster.Snapshot) *State {
	return &State{snapshot: snapshot, nodes: snapshot.Nodes, cordoned: snapshot.Nodes.None(), lost: snapshot.Nodes.None(), absent: snapshot.Nodes.None()}
}

// Mark is a point to which a state can return.
type Mark int

// Mark returns the present point.
func (s *State) Mark() Mark { return Mark(len(s.journal)) }

// Rollback undoes every change since the mark.
func (s *State) Rollback(mark Mark) {
	for last := len(s.journal) - 1; last >= int(mark); last-- {
		undo := s.journal[last]
		s.journal = s.journal[:last]
		undo()
	}
}

// OnRollback puts a change that the caller has made into the journal.
func (s *State) OnRollback(undo func()) { s.journal = append(s.journal, undo) }

// Cordon closes a node to new pods, as kubectl cordon does.
func (s *State) Cordon(node int32) { s.setNode(s.cordoned, node, true) }

// Uncordon reopens a node that Cordon closed.
func (s *State) Uncordon(node int32) { s.setNode(s.cordoned, node, false) }

// Lose makes a node unreachable. Its pods stay where they are.
func (s *State) Lose(node int32) { s.setNode(s.lost, node, true) }

// Alive reports whether a node can run pods.
func (s *State) Alive(node int32) bool { return s.nodes.Ready.Has(node) && !s.lost.Has(node) }

func (s *State) setNode(set cluster.NodeSet, node int32, member bool) {
	apply := func(member bool) {
		s.nodeChanges++
		set.Remove(node)
		if member {
			set.Add(node)
		}
	}
	before := set.Has(node)
	apply(member)
	s.journal = append(s.journal, func() { apply(before) })
}

// Place puts a copy of an unplaced pod on a node, and returns the copy. With NoNode the copy exists, but takes no room.
func (s *State) Place(pod *cluster.PodInfo, node int32) *cluster.PodInfo {
	record := *pod.Pod
	if node != cluster.NoNode {
		record.NodeName = s.nodes.List[node].Name
	}
	run := []cluster.PodInfo{{Pod: &record, Workload: pod.Workload, Parent: pod.Parent, Node: node}}
	placed := &run[0]
	s.added = append(s.added, run)
	s.labels.push(run)
	s.visitGroups(placed, func(holder *group) { holder.pods = append(holder.pods, placed) })
	s.count(placed, 1)
	s.journal = append(s.journal, func() {
		s.count(placed, -1)
		s.visitGroups(placed, func(holder *group) { holder.drop(placed) })
		s.labels.pop(run)
		s.added = s.added[:len(s.added)-1]
	})
	return placed
}

// Evict takes a pod away. It is Gone, and its Node is NoNode, until that is undone.
func (s *State) Evict(pod *cluster.PodInfo) { s.change(pod, pod.Pod, cluster.NoNode, true) }

// Strand leaves a pod on its node and not Ready, as happens when the kubelet is gone. If it is deleted too, it never ends.
func (s *State) Strand(pod *cluster.PodInfo, deleted cluster.Time) {
	record := *pod.Pod
	record.Deleted, record.Ready = deleted, false
	s.change(pod, &record, pod.Node, false)
}

func (s *State) change(pod *cluster.PodInfo, record *cluster.Pod, node int32, gone bool) {
	apply := func(record *cluster.Pod, node int32, gone bool) {
		s.count(pod, -1)
		pod.Pod, pod.Node, pod.Gone = record, node, gone
		s.count(pod, 1)
	}
	oldRecord, oldNode, wasGone := pod.Pod, pod.Node, pod.Gone
	apply(record, node, gone)
	s.journal = append(s.journal, func() { apply(oldRecord, oldNode, wasGone) })
}

func (s *State) count(pod *cluster.PodInfo, delta int32) {
	if pod.Node == cluster.NoNode {
		return
	}
	for _, index := range s.indexes {
		index.count(s, pod, delta)
	}
	s.visitGroups(pod, func(holder *group) { holder.dense.count(pod, delta) })
}

// visitGroups visits the groups to which a pod belongs, in the indexes that have been built.
func (s *State) visitGroups(pod *cluster.PodInfo, visit func(*group)) {
	if !pod.Placed() {
		return
	}
	if s.byNode != nil {
		visit(&s.byNode[s.nodes.Index(pod.NodeName)])
	}
	visitPortGroups(s, pod, visit)
	visitClaimGroups(s, pod, visit)
	visitExistingTerms(s, pod, visit)
	s.labels.visitSelections(pod, visit)
}

// bound yields every pod that is on a known node or has been evicted from one.
func (s *State) bound() iter.Seq[*cluster.PodInfo] {
	return func(yield func(*cluster.PodInfo) bool) {
		for _, pods := range slices.Concat([][]cluster.PodInfo{s.snapshot.Pods}, s.added) {
			for i := range pods {
				pod := &pods[i]
				if (pod.Node != cluster.NoNode || pod.Placed() && s.nodes.Index(pod.NodeName) != cluster.NoNode) && !yield(pod) {
					return
				}
			}
		}
	}
}

// PodsOn returns the pods that are on a node.
func (s *State) PodsOn(node int32) []*cluster.PodInfo {
	if s.byNode == nil {
		s.byNode = make([]group, len(s.nodes.List))
		for pod := range s.bound() {
			holder := &s.byNode[s.nodes.Index(pod.NodeName)]
			holder.pods = append(holder.pods, pod)
		}
	}
	return slices.Collect(s.byNode[node].present())
}

// nominatedPods yields the unplaced pods for which the scheduler keeps a node against this pod, with that node.
func (s *State) nominatedPods(pod *cluster.PodInfo) iter.Seq2[*cluster.PodInfo, int32] {
	if !s.nominating {
		s.nominating = true
		for i := range s.snapshot.Pods {
			if other := &s.snapshot.Pods[i]; !other.Placed() && other.NominatedNode != "" {
				s.nominated = append(s.nominated, other)
			}
		}
	}
	return func(yield func(*cluster.PodInfo, int32) bool) {
		for _, other := range s.nominated {
			node := s.nodes.Index(other.NominatedNode)
			if node != cluster.NoNode && !other.Gone && other.Key != pod.Key && other.Placement.Priority >= pod.Placement.Priority && !yield(other, node) {
				return
			}
		}
	}
}

// schedulerBefore guesses the scheduler's version from the newest kubelet,
// which is never ahead of it. An unknown version counts as the latest.
func (s *State) schedulerBefore(minor int) bool {
	return s.nodes.NewestMinor != 0 && s.nodes.NewestMinor < minor
}

// memo keeps computed values. The zero value is ready for use.
type memo[K comparable, V any] map[K]V

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, found := (*m)[key]
	if !found {
		value = compute()
		if *m == nil {
			*m = memo[K, V]{}
		}
		(*m)[key] = value
	}
	return value
}
