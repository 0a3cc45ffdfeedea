package placement

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// labelIndex finds placed pods by namespace and label.
type labelIndex struct {
	byNamespace map[string]*podIndex
	everywhere  *podIndex
	// selections holds the answers that were dear to find. Their pods number selectedPods in all.
	selections   map[selectionKey]*selection
	bySelector   cluster.SelectorIndex[*selection]
	selectedPods int
}

type selectionKey struct {
	scope    *scope
	selector string
}

type selection struct {
	group
	scope    *scope
	selector cluster.Selector
}

// podIndex holds runs of neighbouring pods that have the same namespace and labels, and are matched as one.
type podIndex struct {
	runs    [][]cluster.PodInfo
	byLabel map[string]map[string][]int32
}

func (x *podIndex) push(run []cluster.PodInfo) {
	for key, byValue := range x.byLabel {
		if value, found := run[0].Labels.Lookup(key); found {
			byValue[value] = append(byValue[value], int32(len(x.runs)))
		}
	}
	x.runs = append(x.runs, run)
}

func (x *podIndex) pop(run []cluster.PodInfo) {
	x.runs = x.runs[:len(x.runs)-1]
	for key, byValue := range x.byLabel {
		if value, found := run[0].Labels.Lookup(key); found {
			byValue[value] = byValue[value][:len(byValue[value])-1]
		}
	}
}

func (x *labelIndex) visitIndexes(namespace string, visit func(*podIndex)) {
	if x.byNamespace != nil {
		visit(x.in(namespace))
	}
	if x.everywhere != nil {
		visit(x.everywhere)
	}
}

func (x *labelIndex) in(namespace string) *podIndex {
	index := x.byNamespace[namespace]
	if index == nil {
		index = &podIndex{}
		x.byNamespace[namespace] = index
	}
	return index
}

func (x *labelIndex) push(run []cluster.PodInfo) {
	x.visitIndexes(run[0].Namespace, func(index *podIndex) { index.push(run) })
}

func (x *labelIndex) pop(run []cluster.PodInfo) {
	x.visitIndexes(run[0].Namespace, func(index *podIndex) { index.pop(run) })
}

func (x *labelIndex) visitSelections(pod *cluster.PodInfo, visit func(*group)) {
	for candidates := range x.bySelector.Candidates(*pod.Labels) {
		for _, kept := range candidates {
			if kept.scope.has(pod.Namespace) && kept.selector.Matches(*pod.Labels) {
				visit(&kept.group)
			}
		}
	}
}

func visitRuns(s *State, visit func([]cluster.PodInfo)) {
	pods := s.snapshot.Pods
	for start, end := 0, 0; start < len(pods); start = end {
		for end < len(pods) && pods[end].Labels == pods[start].Labels && pods[end].Namespace == pods[start].Namespace {
			end++
		}
		visit(pods[start:end])
	}
	for _, run := range s.added {
		visit(run)
	}
}

func podsIn(s *State, namespace string) *podIndex {
	if s.labels.byNamespace == nil {
		s.labels.byNamespace = map[string]*podIndex{}
		visitRuns(s, func(run []cluster.PodInfo) { s.labels.in(run[0].Namespace).push(run) })
	}
	return s.labels.in(namespace)
}

func podsEverywhere(s *State) *podIndex {
	if s.labels.everywhere == nil {
		s.labels.everywhere = &podIndex{}
		visitRuns(s, s.labels.everywhere.push)
	}
	return s.labels.everywhere
}

func (x *podIndex) byValue(key string) map[string][]int32 {
	index, built := x.byLabel[key]
	if built {
		return index
	}
	index = make(map[string][]int32, min(len(x.runs), largeGroup))
	for i, run := range x.runs {
		if value, found := run[0].Labels.Lookup(key); found {
			index[value] = append(index[value], int32(i))
		}
	}
	if x.byLabel == nil {
		x.byLabel = map[string]map[string][]int32{}
	}
	x.byLabel[key] = index
	return index
}

// rarest returns the selector's In requirement that is met least often, or nil if it has none.
func (x *podIndex) rarest(selector cluster.Selector) (rarest *cluster.Requirement) {
	if len(selector) == 1 && selector[0].Operator == cluster.In {
		return &selector[0]
	}
	fewest := 0
	for i := range selector {
		requirement := &selector[i]
		if requirement.Operator != cluster.In {
			continue
		}
		count := 0
		for _, value := range requirement.Values {
			count += len(x.byValue(requirement.Key)[value])
		}
		if rarest == nil || count < fewest {
			rarest, fewest = requirement, count
		}
	}
	return rarest
}

// visitCandidates visits, once each, the runs that the selector may match.
func (x *podIndex) visitCandidates(selector cluster.Selector, visit func([]cluster.PodInfo)) {
	rarest := x.rarest(selector)
	if rarest == nil {
		for _, run := range x.runs {
			visit(run)
		}
		return
	}
	for i, value := range rarest.Values {
		if !slices.Contains(rarest.Values[:i], value) {
			for _, run := range x.byValue(rarest.Key)[value] {
				visit(x.runs[run])
			}
		}
	}
}

// VisitMatching visits each pod of a namespace that a selector matches, placed or not.
func (s *State) VisitMatching(namespace string, selector cluster.Selector, visit func(*cluster.PodInfo)) {
	podsIn(s, namespace).visitCandidates(selector, func(run []cluster.PodInfo) {
		if selector.Matches(*run[0].Labels) {
			for i := range run {
				visit(&run[i])
			}
		}
	})
}

// usualPods is room for the pods of most workloads.
const usualPods = 16

// matchingPods returns the pods that a selector matches in a scope.
func matchingPods(s *State, within *scope, selector cluster.Selector) *group {
	few, many := appendMatching(s, make([]*cluster.PodInfo, 0, usualPods), within, selector)
	if many != nil {
		return many
	}
	return &group{pods: few}
}

// appendMatching appends the pods to a slice, unless they are dear to find. It then returns a group that is kept up to date.
func appendMatching(s *State, pods []*cluster.PodInfo, within *scope, selector cluster.Selector) ([]*cluster.PodInfo, *group) {
	index := &s.labels
	if len(index.selections) > 0 {
		if kept := index.selections[selectionKey{within, selector.Fingerprint()}]; kept != nil {
			return nil, &kept.group
		}
	}
	work := 0
	collect := func(run []cluster.PodInfo) {
		if work++; within.has(run[0].Namespace) && selector.Matches(*run[0].Labels) {
			for i := range run {
				if run[i].Placed() {
					pods = append(pods, &run[i])
				}
			}
		}
	}
	if within.wide() {
		podsEverywhere(s).visitCandidates(selector, collect)
	} else {
		for _, namespace := range within.names {
			podsIn(s, namespace).visitCandidates(selector, collect)
		}
	}
	if work+len(pods) <= largeGroup {
		return pods, nil
	}
	// A change may have to look at each kept selection, so their number is bounded as well as their size.
	const mostSelections = 256
	if index.selections == nil || len(index.selections) >= mostSelections || index.selectedPods > 4*len(s.snapshot.Pods) {
		index.selections, index.bySelector, index.selectedPods = map[selectionKey]*selection{}, cluster.SelectorIndex[*selection]{}, 0
	}
	kept := &selection{group{pods: slices.Clone(pods)}, within, selector}
	index.bySelector.Add(selector, kept)
	index.selections[selectionKey{within, selector.Fingerprint()}], index.selectedPods = kept, index.selectedPods+len(pods)
	return nil, &kept.group
}
