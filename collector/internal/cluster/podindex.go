package cluster

import (
	"iter"
	"slices"
)

// PodIndex finds the placed pods of one namespace by label. A nil index is empty.
type PodIndex struct {
	// runs are neighbouring pods with the same labels, which are matched as one.
	runs    [][]Member
	byLabel map[string]map[string][]int32
}

// runs yields the longest stretches of pods that are alike.
func runs(pods []Member, alike func(a, b *Member) bool) iter.Seq[[]Member] {
	return func(yield func([]Member) bool) {
		for start, end := 0, 0; start < len(pods); start = end {
			for end < len(pods) && alike(&pods[start], &pods[end]) {
				end++
			}
			if !yield(pods[start:end]) {
				return
			}
		}
	}
}

func (x *PodIndex) byValue(key string) map[string][]int32 {
	index, built := x.byLabel[key]
	if built {
		return index
	}
	index = map[string][]int32{}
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

// Rarest returns the selector's In requirement that is met least often, or nil if it has none.
func (x *PodIndex) Rarest(selector Selector) *Requirement {
	var rarest *Requirement
	fewest := 0
	for i := range selector {
		requirement := &selector[i]
		if requirement.Operator != In {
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

// Each visits each placed pod that the selector matches, once.
func (x *PodIndex) Each(selector Selector, visit func(*Member)) {
	if x == nil {
		return
	}
	visitRun := func(run []Member) {
		if !selector.Matches(*run[0].Labels) {
			return
		}
		for i := range run {
			if run[i].Node != NoNode {
				visit(&run[i])
			}
		}
	}
	rarest := x.Rarest(selector)
	if rarest == nil {
		for _, run := range x.runs {
			visitRun(run)
		}
		return
	}
	for i, value := range rarest.Values {
		if !slices.Contains(rarest.Values[:i], value) {
			for _, run := range x.byValue(rarest.Key)[value] {
				visitRun(x.runs[run])
			}
		}
	}
}
