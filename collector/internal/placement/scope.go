package placement

import (
	"slices"
	"strings"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// scope is the namespaces to which a term applies. Equal scopes are one object, so that workloads share their answers.
type scope struct {
	// names is sorted. It is empty if all is set.
	names []string
	all   bool
}

type scopeIndex struct {
	single  memo[string, *scope]
	ofTerm  memo[*cluster.AffinityTerm, *scope]
	byText  memo[string, *scope]
	overlap memo[[2]*scope, *scope]
	byLabel map[cluster.Label][]*cluster.Namespace
}

func (c *scope) has(namespace string) bool {
	if c.all {
		return true
	}
	_, found := slices.BinarySearch(c.names, namespace)
	return found
}

// wide reports whether one search of the whole cluster beats a search of each namespace.
func (c *scope) wide() bool {
	const few = 8
	return c.all || len(c.names) > few
}

func scopeOfOne(s *State, namespace string) *scope {
	return s.scopes.single.get(namespace, func() *scope { return &scope{names: []string{namespace}} })
}

// scopeOf returns the namespaces that a term covers on a pod in its own namespace.
func scopeOf(s *State, term *cluster.AffinityTerm, own string) *scope {
	if !term.SelectsNamespaces && len(term.Namespaces) == 0 {
		return scopeOfOne(s, own)
	}
	return s.scopes.ofTerm.get(term, func() *scope {
		if term.SelectsNamespaces && len(term.NamespaceSelector) == 0 {
			return s.scopes.byText.get("", func() *scope { return &scope{all: true} })
		}
		return s.scopes.byText.get(strings.Join(term.Namespaces, ",")+"/"+term.NamespaceSelector.Fingerprint(), func() *scope {
			names := slices.Clone(term.Namespaces)
			if term.SelectsNamespaces {
				names = append(names, namespacesMatching(s, term.NamespaceSelector)...)
			}
			slices.Sort(names)
			return &scope{names: slices.Compact(names)}
		})
	})
}

func namespacesMatching(s *State, selector cluster.Selector) (names []string) {
	consider := func(namespace *cluster.Namespace) {
		if selector.Matches(namespace.Labels) {
			names = append(names, namespace.Name)
		}
	}
	at := slices.IndexFunc(selector, func(requirement cluster.Requirement) bool { return requirement.Operator == cluster.In })
	if at < 0 {
		for _, namespace := range s.snapshot.Namespaces {
			consider(namespace)
		}
		return names
	}
	if s.scopes.byLabel == nil {
		s.scopes.byLabel = map[cluster.Label][]*cluster.Namespace{}
		for _, namespace := range s.snapshot.Namespaces {
			for _, label := range namespace.Labels {
				s.scopes.byLabel[label] = append(s.scopes.byLabel[label], namespace)
			}
		}
	}
	for _, value := range selector[at].Values {
		for _, namespace := range s.scopes.byLabel[cluster.Label{Key: selector[at].Key, Value: value}] {
			consider(namespace)
		}
	}
	return names
}

func overlapOf(s *State, a, b *scope) *scope {
	switch {
	case a == b || b.all:
		return a
	case a.all:
		return b
	}
	return s.scopes.overlap.get([2]*scope{a, b}, func() *scope {
		return &scope{names: slices.DeleteFunc(slices.Clone(a.names), func(name string) bool { return !b.has(name) })}
	})
}

// decidable reports whether the namespaces that a term covers are known.
func decidable(s *State, term *cluster.AffinityTerm) bool {
	return len(term.NamespaceSelector) == 0 || s.snapshot.Known.Has(cluster.KindNamespace)
}

func unmodelledInTerms(s *State, terms []cluster.AffinityTerm) Unmodelled {
	for i := range terms {
		if !decidable(s, &terms[i]) {
			return UnknownNamespaces
		}
	}
	return AllModelled
}
