package derive

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// This file applies required pod anti-affinity, which works both ways: a pod
// avoids those that its terms select, and those whose terms select it.

// repeller is one term, with the placed pods of one workload that carry it.
type repeller struct {
	term      *cluster.AffinityTerm
	selector  cluster.Selector
	namespace string
	group     *cluster.Group
	nodes     []int32
}

// repellerKey finds the terms that may select a pod with one label. An empty
// namespace stands for terms that select namespaces, an empty label for terms
// that demand no particular value.
type repellerKey struct {
	namespace string
	label     cluster.Label
}

type repulsionMemo struct {
	repellers map[repellerKey][]*repeller
}

// covers reports whether the term of a pod in namespace own applies to pods in another.
func (e *Evaluation) covers(term *cluster.AffinityTerm, own, namespace string) bool {
	switch {
	case slices.Contains(term.Namespaces, namespace):
		return true
	case !term.SelectsNamespaces:
		return len(term.Namespaces) == 0 && namespace == own
	}
	if record := e.snapshot.Namespaces[cluster.Key{Name: namespace}]; record != nil {
		return term.NamespaceSelector.Matches(record.Labels)
	}
	return len(term.NamespaceSelector) == 0
}

// decidable reports whether the namespaces that a term covers are known.
func (e *Evaluation) decidable(term *cluster.AffinityTerm) bool {
	return len(term.NamespaceSelector) == 0 || e.knows(cluster.KindNamespace)
}

// repels reports whether a term on a pod with the holder's labels selects a pod of the same namespace.
func (e *Evaluation) repels(term *cluster.AffinityTerm, namespace string, holder, other cluster.Labels) bool {
	return e.covers(term, namespace, namespace) && term.SelectorFor(holder).Matches(other)
}

// repelledByOthers adds to closed the nodes that other workloads' pods deny to
// a pod of this shape. It returns false if that cannot be known.
func (e *Evaluation) repelledByOthers(group *cluster.Group, shape *cluster.Shape, closed cluster.NodeSet) bool {
	for i := range shape.Placement.AntiAffinity {
		term := &shape.Placement.AntiAffinity[i]
		if !e.decidable(term) {
			return false
		}
		e.closeAroundSelected(group, term, term.SelectorFor(*shape.Labels), closed)
	}
	repellers := e.repellers()
	for _, namespace := range []string{group.Namespace, ""} {
		for _, label := range append(cluster.Labels{{}}, *shape.Labels...) {
			for _, other := range repellers[repellerKey{namespace, label}] {
				if other.group == group || !other.selector.Matches(*shape.Labels) {
					continue
				}
				if !e.decidable(other.term) {
					return false
				}
				if e.covers(other.term, other.namespace, group.Namespace) {
					domains := e.nodes.Domains(other.term.Key)
					for _, node := range other.nodes {
						domains.AddTo(closed, domains.Of(node))
					}
				}
			}
		}
	}
	return true
}

func (e *Evaluation) closeAroundSelected(group *cluster.Group, term *cluster.AffinityTerm, selector cluster.Selector, closed cluster.NodeSet) {
	domains, placed := e.nodes.Domains(term.Key), e.snapshot.PlacedPods()
	closeIn := func(namespace string) {
		placed[namespace].Each(selector, func(pod *cluster.Member) {
			if pod.Group != group {
				domains.AddTo(closed, domains.Of(pod.Node))
			}
		})
	}
	if !term.SelectsNamespaces {
		for _, namespace := range listedNamespaces(term, group.Namespace) {
			closeIn(namespace)
		}
		return
	}
	for namespace := range placed {
		if e.covers(term, group.Namespace, namespace) {
			closeIn(namespace)
		}
	}
}

func listedNamespaces(term *cluster.AffinityTerm, own string) []string {
	if len(term.Namespaces) == 0 {
		return []string{own}
	}
	return term.Namespaces
}

func (e *Evaluation) repellers() map[repellerKey][]*repeller {
	if e.repulsion.repellers != nil {
		return e.repulsion.repellers
	}
	e.repulsion.repellers = map[repellerKey][]*repeller{}
	type carrier struct {
		term      *cluster.AffinityTerm
		namespace string
		group     *cluster.Group
		labels    *cluster.Labels
	}
	carriers := map[carrier]*repeller{}
	var last carrier
	var entry *repeller
	for i := range e.snapshot.Pods {
		pod := &e.snapshot.Pods[i]
		if pod.Node == cluster.NoNode {
			continue
		}
		for j := range pod.Placement.AntiAffinity {
			term := &pod.Placement.AntiAffinity[j]
			if key := (carrier{term, pod.Namespace, pod.Group, pod.Labels}); key != last {
				last, entry = key, carriers[key]
			}
			if entry == nil {
				entry = &repeller{term: term, selector: term.SelectorFor(*pod.Labels), namespace: pod.Namespace, group: pod.Group}
				carriers[last] = entry
				e.indexRepeller(entry)
			}
			entry.nodes = append(entry.nodes, pod.Node)
		}
	}
	return e.repulsion.repellers
}

func (e *Evaluation) indexRepeller(entry *repeller) {
	namespaces := []string{""}
	if !entry.term.SelectsNamespaces {
		namespaces = listedNamespaces(entry.term, entry.namespace)
	}
	labels := []cluster.Label{{}}
	if rarest := e.snapshot.PlacedPods()[entry.namespace].Rarest(entry.selector); rarest != nil {
		labels = labels[:0]
		for _, value := range rarest.Values {
			labels = append(labels, cluster.Label{Key: rarest.Key, Value: value})
		}
	}
	for _, namespace := range namespaces {
		for _, label := range labels {
			key := repellerKey{namespace, label}
			e.repulsion.repellers[key] = append(e.repulsion.repellers[key], entry)
		}
	}
}
