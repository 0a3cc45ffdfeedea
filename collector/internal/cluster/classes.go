package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// LimitRange is a LimitRange's record, with the API server's defaults.
type LimitRange struct {
	Key
	Limits []corev1.LimitRangeItem
}

// PriorityClass is a PriorityClass's record.
type PriorityClass struct {
	Key
	Value                  int32
	Default, NeverPreempts bool
}

// RuntimeClass is a RuntimeClass's record.
type RuntimeClass struct {
	Key
	Overhead    Resources
	Selector    Selector
	Tolerations []corev1.Toleration
}

// PriorityClassNamed returns the default class for no name. It returns nil if there is none, or if neither its object nor a running pod shows it.
func (s *Snapshot) PriorityClassNamed(name string) *PriorityClass {
	if s.priorities == nil {
		s.priorities = map[string]*PriorityClass{}
		for name, value := range map[string]int32{"system-node-critical": 2_000_001_000, "system-cluster-critical": 2_000_000_000} {
			s.priorities[name] = &PriorityClass{Key: Key{Name: name}, Value: value}
		}
		for i := 0; i < len(s.Pods) && !s.Known.Has(KindPriorityClass); i++ {
			if rules := s.Pods[i].Placement; rules.PriorityClass != "" && s.priorities[rules.PriorityClass] == nil {
				s.priorities[rules.PriorityClass] = &PriorityClass{Key: Key{Name: rules.PriorityClass}, Value: rules.Priority, NeverPreempts: rules.NeverPreempts}
			}
		}
		for _, class := range s.PriorityClasses {
			if s.priorities[class.Name] = class; class.Default && (s.priorities[""] == nil || class.Value < s.priorities[""].Value) {
				s.priorities[""] = class
			}
		}
	}
	return s.priorities[name]
}

// WithClasses gives a template what admission takes from its PriorityClass and its RuntimeClass, as far as those are known.
func (s *Snapshot) WithClasses(template PodSpec) PodSpec {
	if template.Placement.Admitted {
		return template
	}
	priority, runtime := s.PriorityClassNamed(template.Placement.PriorityClass), s.RuntimeClasses[Key{Name: template.Placement.RuntimeClass}]
	if priority == nil && runtime == nil {
		return template
	}
	rules := new(*template.Placement)
	if template.Placement, rules.Admitted = rules, true; priority != nil {
		rules.PriorityClass, rules.Priority, rules.NeverPreempts = priority.Name, priority.Value, priority.NeverPreempts
	}
	if runtime != nil {
		var nodes NodeFilter
		if rules.Nodes != nil {
			nodes = *rules.Nodes
		}
		nodes.Selector, rules.Nodes = slices.Concat(nodes.Selector, runtime.Selector), &nodes
		tolerations := runtime.Tolerations
		if rules.Tolerations != nil {
			tolerations = slices.Concat(rules.Tolerations.List, tolerations)
		}
		rules.Tolerations, template.Resources = &Tolerations{tolerations}, withOverhead(*template.Resources, runtime.Overhead)
	}
	return template
}

// withOverhead adds to every request, and to the limits that are set.
func withOverhead(needs ResourceRequirements, overhead Resources) *ResourceRequirements {
	needs.Usage, needs.Limits = slices.Clone(needs.Usage), slices.Clone(needs.Limits)
	for _, extra := range overhead {
		at := slices.IndexFunc(needs.Usage, func(usage Usage) bool { return usage.Name >= extra.Name })
		if at < 0 {
			at = len(needs.Usage)
		}
		if at == len(needs.Usage) || needs.Usage[at].Name != extra.Name {
			needs.Usage = slices.Insert(needs.Usage, at, Usage{Name: extra.Name})
		}
		total := Sum(needs.Usage[at].Requested, extra.Value)
		needs.Usage[at] = Usage{extra.Name, total, total, total, total}
	}
	for i, limit := range needs.Limits {
		needs.Limits[i].Value = Sum(limit.Value, overhead.Get(limit.Name))
	}
	return &needs
}
