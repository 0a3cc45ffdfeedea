package cluster

import (
	"iter"
	"slices"
)

// PodIndex finds the pods of one namespace by label. A nil index is empty.
type PodIndex struct {
	pods    []*Member
	byLabel map[string]map[string][]*Member
}

func (x *PodIndex) byValue(key string) map[string][]*Member {
	index, built := x.byLabel[key]
	if built {
		return index
	}
	index = map[string][]*Member{}
	for _, pod := range x.pods {
		if value, found := pod.Labels.Lookup(key); found {
			index[value] = append(index[value], pod)
		}
	}
	if x.byLabel == nil {
		x.byLabel = map[string]map[string][]*Member{}
	}
	x.byLabel[key] = index
	return index
}

// Rarest returns the selector's In requirement that the fewest pods meet, or nil if it has none.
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

// Select yields each pod that the selector matches, once.
func (x *PodIndex) Select(selector Selector) iter.Seq[*Member] {
	return func(yield func(*Member) bool) {
		if x == nil {
			return
		}
		visit := func(pods []*Member) bool {
			for _, pod := range pods {
				if selector.Matches(*pod.Labels) && !yield(pod) {
					return false
				}
			}
			return true
		}
		rarest := x.Rarest(selector)
		if rarest == nil {
			visit(x.pods)
			return
		}
		for i, value := range rarest.Values {
			if !slices.Contains(rarest.Values[:i], value) && !visit(x.byValue(rarest.Key)[value]) {
				return
			}
		}
	}
}
