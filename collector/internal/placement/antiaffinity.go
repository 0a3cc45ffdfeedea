package placement

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Required pod anti-affinity works both ways: a pod avoids those that its terms select, and those whose terms select it.

// KeptApart closes the domains that hold the pods of one workload.
type KeptApart struct {
	Key    string
	Holder cluster.ID
	// Theirs is set if the term is the holder's and not the pod's own.
	Theirs bool
}

// Cause implements Reason.
func (KeptApart) Cause() cluster.Cause { return cluster.CauseAntiAffinity }

// carrier is one anti-affinity term, with all the placed pods that carry it.
type carrier struct {
	group
	term     *cluster.AffinityTerm
	scope    *scope
	selector cluster.Selector
}

type carrierIndex struct {
	// byTarget finds the terms that may select a pod with one label. An empty namespace stands
	// for terms that cover many, and an empty label for terms that requirements no particular value.
	byTarget  map[target][]*carrier
	byContent memo[carrierContent, *carrier]
}

type target struct {
	namespace string
	label     cluster.Label
}

type carrierContent struct {
	scope         *scope
	key, selector string
}

func visitCarriers(s *State, pod *cluster.PodInfo, visit func(*group)) {
	if s.carriers.byTarget == nil || len(pod.Placement.AntiAffinity) == 0 {
		return
	}
	const few = 4
	seen := make([]*carrier, 0, few)
	for i := range pod.Placement.AntiAffinity {
		if found := carrierOf(s, pod, &pod.Placement.AntiAffinity[i]); !slices.Contains(seen, found) {
			seen = append(seen, found)
			visit(&found.group)
		}
	}
}

func carrierOf(s *State, pod *cluster.PodInfo, term *cluster.AffinityTerm) *carrier {
	within, selector := scopeOf(s, term, pod.Namespace), term.SelectorFor(*pod.Labels)
	return s.carriers.byContent.get(carrierContent{within, term.Key, selector.Fingerprint()}, func() *carrier {
		created := &carrier{term: term, scope: within, selector: selector}
		if pod.Workload != nil {
			created.pods = make([]*cluster.PodInfo, 0, min(len(pod.Workload.Pods), largeGroup))
		}
		indexCarrier(s, created, pod.Namespace)
		return created
	})
}

func indexCarrier(s *State, entry *carrier, home string) {
	namespaces := entry.scope.names
	if entry.scope.wide() || !decidable(s, entry.term) {
		namespaces = []string{""}
	}
	labels := []cluster.Label{{}}
	if rarest := podsIn(s, home).rarest(entry.selector); rarest != nil {
		labels = labels[:0]
		for _, value := range rarest.Values {
			labels = append(labels, cluster.Label{Key: rarest.Key, Value: value})
		}
	}
	for _, namespace := range namespaces {
		for _, label := range labels {
			s.carriers.byTarget[target{namespace, label}] = append(s.carriers.byTarget[target{namespace, label}], entry)
		}
	}
}

// visitCarriersAgainst visits the terms of placed pods whose selector matches the pod, whatever their namespaces.
func visitCarriersAgainst(s *State, pod *cluster.PodInfo, visit func(*carrier)) {
	if s.carriers.byTarget == nil {
		s.carriers.byTarget = map[target][]*carrier{}
		var sibling *cluster.PodInfo
		var carried []*group
		for holder := range s.bound() {
			// Neighbouring pods nearly always carry the same terms, which are then looked up once.
			if sibling == nil || holder.Placement != sibling.Placement || holder.Labels != sibling.Labels || holder.Namespace != sibling.Namespace {
				sibling, carried = holder, carried[:0]
				visitCarriers(s, holder, func(carriers *group) { carried = append(carried, carriers) })
			}
			for _, carriers := range carried {
				carriers.pods = append(carriers.pods, holder)
			}
		}
	}
	if len(s.carriers.byTarget) == 0 {
		return
	}
	lookUp := func(label cluster.Label) {
		for _, namespace := range [...]string{pod.Namespace, ""} {
			for _, other := range s.carriers.byTarget[target{namespace, label}] {
				if other.selector.Matches(*pod.Labels) {
					visit(other)
				}
			}
		}
	}
	lookUp(cluster.Label{})
	for _, label := range *pod.Labels {
		lookUp(label)
	}
}

// repulsion is the pods that one term keeps apart from a pod.
type repulsion struct {
	key     string
	theirs  bool
	pods    *group
	belongs func(*cluster.PodInfo) bool
}

func visitRepulsions(s *State, pod *cluster.PodInfo, visit func(repulsion)) {
	for i := range pod.Placement.AntiAffinity {
		term := &pod.Placement.AntiAffinity[i]
		within, selector := scopeOf(s, term, pod.Namespace), term.SelectorFor(*pod.Labels)
		visit(repulsion{term.Key, false, matchingPods(s, within, selector), func(other *cluster.PodInfo) bool {
			return within.has(other.Namespace) && selector.Matches(*other.Labels)
		}})
	}
	visitCarriersAgainst(s, pod, func(entry *carrier) {
		if entry.scope.has(pod.Namespace) {
			visit(repulsion{entry.term.Key, true, &entry.group, func(other *cluster.PodInfo) (belongs bool) {
				visitCarriers(s, other, func(carriers *group) { belongs = belongs || carriers == &entry.group })
				return belongs
			}})
		}
	})
}

func addRepelling(s *State, closed cluster.NodeSet, pod *cluster.PodInfo, except *cluster.Workload) {
	visitRepulsions(s, pod, func(r repulsion) { addAround(s, closed, r.pods, s.nodes.Domains(r.key), ignoring{except, r.belongs}) })
}

func keepApart(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	closed := s.nodes.None()
	addRepelling(s, closed, pod, nil)
	open.Exclude(closed)
}

// namedHolders bounds the workloads that one term's evidence names. A term may select the whole cluster.
const namedHolders = 20

func explainAntiAffinity(s *State, pod *cluster.PodInfo, closed cluster.NodeSet) (obstacles []Obstacle) {
	found := memo[KeptApart, cluster.NodeSet]{}
	visitRepulsions(s, pod, func(r repulsion) {
		domains, named := s.nodes.Domains(r.key), 0
		for holder := range r.pods.present() {
			domain, reason := domains.Of(holder.Node), KeptApart{Key: r.key, Holder: holder.Holder()}
			if !domains.Touches(closed, domain) {
				continue
			}
			if _, known := found[reason]; !known && r.theirs {
				reason.Theirs = true
			}
			if _, known := found[reason]; !known {
				if named++; named > namedHolders {
					return
				}
			}
			domains.AddTo(found.get(reason, s.nodes.None), domain)
		}
	})
	for _, reason := range slices.SortedFunc(maps.Keys(found), func(a, b KeptApart) int { return cmp.Or(a.Holder.Compare(b.Holder), strings.Compare(a.Key, b.Key)) }) {
		obstacles = append(obstacles, Obstacle{found[reason].Keep(closed), reason})
	}
	return obstacles
}

// Repels reports whether a pod's terms on one key select another pod of its namespace.
func (s *State) Repels(holder *cluster.PodSpec, key, namespace string, other cluster.Labels) bool {
	for i := range holder.Placement.AntiAffinity {
		term := &holder.Placement.AntiAffinity[i]
		if term.Key == key && scopeOf(s, term, namespace).has(namespace) && term.SelectorFor(*holder.Labels).Matches(other) {
			return true
		}
	}
	return false
}
