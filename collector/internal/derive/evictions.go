package derive

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// zoneHealth is one zone as the node controller counts it.
type zoneHealth struct{ nodes, down int }

// These are kube-controller-manager's defaults.
const (
	unhealthyZonePercent = 55
	largeZone            = 50
)

func (z zoneHealth) haltsEvictions() bool {
	return z.down > 2 && z.down < z.nodes && 100*z.down >= unhealthyZonePercent*z.nodes && z.nodes <= largeZone
}

type regionAndZone struct{ region, zone string }

func zoneOfController(node *cluster.Node) regionAndZone {
	label := func(key string) string {
		value, _ := node.Labels.Lookup(key)
		return value
	}
	return regionAndZone{
		cmp.Or(label(corev1.LabelFailureDomainBetaRegion), label(corev1.LabelTopologyRegion)),
		cmp.Or(label(corev1.LabelFailureDomainBetaZone), label(corev1.LabelTopologyZone)),
	}
}

// Unevicted returns the dead nodes whose pods the node controller would leave alone if these were lost too.
// It suspects the network if every node is down, or most but not all of a small zone.
func Unevicted(v *View, lost cluster.NodeSet) cluster.NodeSet {
	down := v.Nodes.Every().Exclude(v.Nodes.Ready).Include(lost)
	counted, zones, anyUp := v.Placement.Present(), map[regionAndZone]zoneHealth{}, false
	counted.Exclude(v.Nodes.Domains("node.kubernetes.io/exclude-disruption").Labelled)
	if down.CountShared(counted) <= 2 && !counted.Within(down) {
		return v.Nodes.None()
	}
	for node := range counted.All() {
		key := zoneOfController(v.Nodes.List[node])
		zone := zones[key]
		if zone.nodes++; down.Has(node) {
			zone.down++
		}
		zones[key], anyUp = zone, anyUp || !down.Has(node)
	}
	for node := range down.Clone().All() {
		if anyUp && !zones[zoneOfController(v.Nodes.List[node])].haltsEvictions() {
			down.Remove(node)
		}
	}
	return down
}

// EvictionsHalted reports whether Kubernetes leaves the pods on a dead node alone. The taint that evicts them may have come before the rest went down.
func EvictionsHalted(v *View, node int32) bool {
	if v.outages.unevicted == nil {
		v.outages.unevicted = Unevicted(v, v.Nodes.None())
	}
	taints := v.Nodes.List[node].Taints
	return v.outages.unevicted.Has(node) && (taints == nil || !slices.ContainsFunc(taints.List, func(taint corev1.Taint) bool {
		return taint.Effect == corev1.TaintEffectNoExecute && (taint.Key == corev1.TaintNodeUnreachable || taint.Key == corev1.TaintNodeNotReady)
	}))
}
