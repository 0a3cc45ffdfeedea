package placement

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Required pod anti-affinity works both ways: a pod avoids those that its terms select, and those whose terms select it.
var antiAffinityRule = rule{
	cause: cluster.CauseAntiAffinity, applies: always, filter: keepApart, explain: explainAntiAffinity, outlook: antiAffinityOutlook,
	excludes: func(pod *cluster.PodInfo) bool { return len(pod.Placement.AntiAffinity) > 0 },
	preempt: keepOrPreemptible(keepApart, func(s *State, pod *cluster.PodInfo, visit func(*group)) {
		visitRepulsions(s, pod, func(r repulsion) { visit(r.pods) })
	}),
	unmodelled: func(s *State, pod *cluster.PodInfo) Unmodelled {
		found := unmodelledInTerms(s, pod.Placement.AntiAffinity)
		if !s.snapshot.Known.Has(cluster.KindNamespace) {
			visitTermsAgainst(s, pod, func(existing *existingTerm) {
				found = max(found, unmodelledInTerms(s, []cluster.AffinityTerm{*existing.term}))
			})
		}
		return found
	},
}

// KeptApart closes the domains that hold the pods of one workload.
type KeptApart struct {
	Key    string
	Holder cluster.ID
	// Theirs is set if the term is the holder's and not the pod's own.
	Theirs bool
}

// Cause implements Reason.
func (KeptApart) Cause() cluster.Cause { return cluster.CauseAntiAffinity }

// existingTerm is one anti-affinity term, with all the placed pods that carry it.
type existingTerm struct {
	group
	term     *cluster.AffinityTerm
	scope    *scope
	selector cluster.Selector
}

type existingTermIndex struct {
	// byTarget finds the terms that may select a pod with one label. An empty namespace stands
	// for terms that cover many, and an empty label for terms that require no particular value.
	byTarget  map[target][]*existingTerm
	byContent memo[termContent, *existingTerm]
}

type target struct {
	namespace string
	label     cluster.Label
}

type termContent struct {
	scope         *scope
	key, selector string
}

func visitExistingTerms(s *State, pod *cluster.PodInfo, visit func(*group)) {
	if s.existingTerms.byTarget == nil || len(pod.Placement.AntiAffinity) == 0 {
		return
	}
	const few = 4
	seen := make([]*existingTerm, 0, few)
	for i := range pod.Placement.AntiAffinity {
		if found := existingTermOf(s, pod, &pod.Placement.AntiAffinity[i]); !slices.Contains(seen, found) {
			seen = append(seen, found)
			visit(&found.group)
		}
	}
}

func existingTermOf(s *State, pod *cluster.PodInfo, term *cluster.AffinityTerm) *existingTerm {
	within, selector := scopeOf(s, term, pod.Namespace), term.SelectorFor(*pod.Labels)
	return s.existingTerms.byContent.get(termContent{within, term.Key, selector.Fingerprint()}, func() *existingTerm {
		created := &existingTerm{term: term, scope: within, selector: selector}
		if pod.Workload != nil {
			created.pods = make([]*cluster.PodInfo, 0, min(len(pod.Workload.Pods), largeGroup))
		}
		indexTerm(s, created, pod.Namespace)
		return created
	})
}

func indexTerm(s *State, entry *existingTerm, home string) {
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
			s.existingTerms.byTarget[target{namespace, label}] = append(s.existingTerms.byTarget[target{namespace, label}], entry)
		}
	}
}

// visitTermsAgainst visits the terms of placed pods whose selector matches the pod, whatever their namespaces.
func visitTermsAgainst(s *State, pod *cluster.PodInfo, visit func(*existingTerm)) {
	if s.existingTerms.byTarget == nil {
		s.existingTerms.byTarget = map[target][]*existingTerm{}
		var sibling *cluster.PodInfo
		var groups []*group
		for holder := range s.bound() {
			// Neighbouring pods nearly always carry the same terms, which are then looked up once.
			if sibling == nil || holder.Placement != sibling.Placement || holder.Labels != sibling.Labels || holder.Namespace != sibling.Namespace {
				sibling, groups = holder, groups[:0]
				visitExistingTerms(s, holder, func(holders *group) { groups = append(groups, holders) })
			}
			for _, holders := range groups {
				holders.pods = append(holders.pods, holder)
			}
		}
	}
	if len(s.existingTerms.byTarget) == 0 {
		return
	}
	lookUp := func(label cluster.Label) {
		for _, namespace := range [...]string{pod.Namespace, ""} {
			for _, other := range s.existingTerms.byTarget[target{namespace, label}] {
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
	visitTermsAgainst(s, pod, func(entry *existingTerm) {
		if entry.scope.has(pod.Namespace) {
			visit(repulsion{entry.term.Key, true, &entry.group, func(other *cluster.PodInfo) (belongs bool) {
				visitExistingTerms(s, other, func(holders *group) { belongs = belongs || holders == &entry.group })
				return belongs
			}})
		}
	})
}

func keepApart(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	visitRepulsions(s, pod, func(r repulsion) {
		closed := s.nodes.None()
		addAround(s, closed, r.pods, s.nodes.Domains(r.key), ignoring{})
		open.Exclude(closed)
	})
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

func antiAffinityOutlook(s *State, o *Outlook) {
	var keys []string
	visitRepulsions(s, o.pod, func(r repulsion) {
		others := o.ignoringOwn()
		others.belongs = r.belongs
		addAround(s, o.closedByOthers(), r.pods, s.nodes.Domains(r.key), others)
		keys = append(keys, r.key)
	})
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		// An old pod's own terms go on blocking after the template has dropped them.
		found := Exclusion{Cause: cluster.CauseAntiAffinity, Key: key, WithinRevision: repels(s, o.pod, key, o.pod)}
		found.AcrossRevisions = o.anyOldPod(func(old *cluster.PodInfo) bool { return repels(s, o.pod, key, old) || repels(s, old, key, o.pod) })
		if found.WithinRevision || found.AcrossRevisions {
			o.exclude(found)
		}
	}
}

// repels reports whether a pod's terms on one key select another pod.
func repels(s *State, holder *cluster.PodInfo, key string, other *cluster.PodInfo) bool {
	for i := range holder.Placement.AntiAffinity {
		term := &holder.Placement.AntiAffinity[i]
		if term.Key == key && scopeOf(s, term, holder.Namespace).has(other.Namespace) && term.SelectorFor(*holder.Labels).Matches(*other.Labels) {
			return true
		}
	}
	return false
}
