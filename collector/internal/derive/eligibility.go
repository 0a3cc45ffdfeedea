package derive

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// This file alone answers "which nodes may this pod use?". The sets that it
// returns are shared and must be cloned before they are changed.

type eligibilityMemo struct {
	selected  memo[*cluster.NodeFilter, cluster.NodeSet]
	tolerated memo[*cluster.Tolerations, cluster.NodeSet]
	eligible  memo[eligibilityKey, cluster.NodeSet]
	byTaints  map[*cluster.Taints]cluster.NodeSet
	cordoned  cluster.NodeSet
}

type eligibilityKey struct {
	filter      *cluster.NodeFilter
	tolerations *cluster.Tolerations
}

// candidates is a set of nodes, cut down to one if the pod is pinned. It saves
// making a set for each pod of a DaemonSet.
type candidates struct {
	set    cluster.NodeSet
	pin    int32
	pinned bool
}

func (c candidates) empty() bool {
	if c.pinned {
		return !c.set.Has(c.pin)
	}
	return c.set.Empty()
}

func (c candidates) within(other cluster.NodeSet) bool {
	if c.pinned {
		return c.empty() || other.Has(c.pin)
	}
	return c.set.Within(other)
}

func (c candidates) addTo(other cluster.NodeSet) {
	if !c.pinned {
		other.Include(c.set)
	} else if c.set.Has(c.pin) {
		other.Add(c.pin)
	}
}

// clone returns the candidates as a set that may be changed.
func (c candidates) clone() cluster.NodeSet {
	set := make(cluster.NodeSet, len(c.set))
	c.addTo(set)
	return set
}

func (e *Evaluation) pinned(set cluster.NodeSet, pin string) candidates {
	if pin == "" {
		return candidates{set: set}
	}
	return candidates{set, e.nodes.Index(pin), true}
}

// eligible returns the nodes that selector, node affinity, taints and cordons leave.
func (e *Evaluation) eligible(shape *cluster.Shape) candidates {
	key := eligibilityKey{shape.Placement.Nodes, shape.Placement.Tolerations}
	return e.pinned(e.eligibility.eligible.get(key, func() cluster.NodeSet {
		set := e.tolerated(key.tolerations).Clone().Keep(e.selected(key.filter))
		if !tolerates(key.tolerations, &corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}) {
			set.Exclude(e.eligibility.cordoned)
		}
		return set
	}), shape.Pin)
}

// eligibleForAny returns a new set of the nodes that any of the pods may use.
func (e *Evaluation) eligibleForAny(pods []*cluster.Member) cluster.NodeSet {
	set := e.nodes.None()
	var last *cluster.Member
	for _, pod := range pods {
		if last == nil || pod.Placement != last.Placement || pod.Pin != last.Pin {
			e.eligible(&pod.Shape).addTo(set)
		}
		last = pod
	}
	return set
}

// selected returns the nodes that pass a selector and affinity.
func (e *Evaluation) selected(filter *cluster.NodeFilter) cluster.NodeSet {
	return e.eligibility.selected.get(filter, func() cluster.NodeSet {
		if filter == nil {
			return e.nodes.Every()
		}
		set := e.labelled(filter.Selector)
		if !filter.Affinity {
			return set
		}
		anyTerm := e.nodes.None()
		for _, term := range filter.Terms {
			if len(term.Labels)+len(term.Names) > 0 {
				anyTerm.Include(e.keepNamed(e.labelled(term.Labels), term.Names))
			}
		}
		return set.Keep(anyTerm)
	})
}

// labelled returns a new set of the nodes that a selector matches.
func (e *Evaluation) labelled(selector cluster.Selector) cluster.NodeSet {
	set := e.nodes.Every()
	for i := range selector {
		requirement := &selector[i]
		domains := e.nodes.Domains(requirement.Key)
		switch requirement.Operator {
		case cluster.In:
			set.Keep(e.inDomains(domains, requirement.Values))
		case cluster.NotIn:
			set.Exclude(e.inDomains(domains, requirement.Values))
		case cluster.Exists:
			set.Keep(domains.Labelled)
		case cluster.DoesNotExist:
			set.Exclude(domains.Labelled)
		default:
			accepted := e.nodes.None()
			for domain, value := range domains.Names {
				if requirement.Accepts(value, true) {
					domains.AddTo(accepted, int32(domain))
				}
			}
			set.Keep(accepted)
		}
	}
	return set
}

func (e *Evaluation) inDomains(domains *cluster.Domains, names []string) cluster.NodeSet {
	set := e.nodes.None()
	for _, name := range names {
		domains.AddTo(set, domains.Find(name))
	}
	return set
}

func (e *Evaluation) keepNamed(set cluster.NodeSet, requirements cluster.Selector) cluster.NodeSet {
	for _, requirement := range requirements {
		named := e.nodes.None()
		for _, name := range requirement.Values {
			named.Add(e.nodes.Index(name))
		}
		if requirement.Operator == cluster.NotIn {
			set.Exclude(named)
		} else {
			set.Keep(named)
		}
	}
	return set
}

// tolerated returns the nodes whose taints are all tolerated.
func (e *Evaluation) tolerated(tolerations *cluster.Tolerations) cluster.NodeSet {
	if e.eligibility.byTaints == nil {
		e.indexTaints()
	}
	return e.eligibility.tolerated.get(tolerations, func() cluster.NodeSet {
		set := e.nodes.Every()
		for taints, nodes := range e.eligibility.byTaints {
			if slices.ContainsFunc(taints.List, func(taint corev1.Taint) bool { return !tolerates(tolerations, &taint) }) {
				set.Exclude(nodes)
			}
		}
		return set
	})
}

func (e *Evaluation) indexTaints() {
	e.eligibility.byTaints = map[*cluster.Taints]cluster.NodeSet{}
	e.eligibility.cordoned = e.nodes.None()
	for i, node := range e.nodes.List {
		if node.Unschedulable {
			e.eligibility.cordoned.Add(int32(i))
		}
		if node.Taints == nil {
			continue
		}
		if e.eligibility.byTaints[node.Taints] == nil {
			e.eligibility.byTaints[node.Taints] = e.nodes.None()
		}
		e.eligibility.byTaints[node.Taints].Add(int32(i))
	}
}

func tolerates(tolerations *cluster.Tolerations, taint *corev1.Taint) bool {
	if tolerations == nil {
		return false
	}
	// The API server accepts Gt and Lt only where the scheduler honours them.
	const comparisonOperators = true
	for i := range tolerations.List {
		if tolerations.List[i].ToleratesTaint(klog.Logger{}, taint, comparisonOperators) {
			return true
		}
	}
	return false
}

// reachable returns the nodes from which a volume can be used.
func (e *Evaluation) reachable(reach *cluster.Reach) cluster.NodeSet {
	set := e.selected(reach.Affinity).Clone()
	if len(reach.Zones) == 0 {
		return set
	}
	zoned := e.nodes.None()
	for _, key := range cluster.VolumeZoneLabels {
		zoned.Include(e.nodes.Domains(key).Labelled)
	}
	for _, zone := range reach.Zones {
		domains := e.nodes.Domains(zone.Key)
		// A node with no zone labels at all passes: the cluster may have one zone.
		passing := e.nodes.Every().Exclude(zoned).Include(e.inDomains(domains, zone.Values))
		if current, old := currentZoneLabel[zone.Key]; old {
			passing.Include(e.inDomains(e.nodes.Domains(current), zone.Values).Exclude(domains.Labelled))
		}
		set.Keep(passing)
	}
	return set
}

var currentZoneLabel = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
}
