package derive

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// exclusion is one way in which the pods of a workload keep each other off nodes.
type exclusion struct {
	cause cluster.Cause
	key   string
	// domains is nil for ports, where each node is a slot.
	domains *cluster.Domains
	// sameRevision is set if two new pods exclude each other.
	sameRevision bool
	// nextRevision is set if they would exclude the pods of the rollout after.
	nextRevision bool
	// blockers are the nodes of the outdated pods that exclude a new one.
	blockers []int32
}

// allowsOnePodOn reports whether two new pods would exclude each other on the node.
func (r *rollout) allowsOnePodOn(node int32) bool {
	return slices.ContainsFunc(r.exclusions, func(x exclusion) bool {
		return x.sameRevision && (x.domains == nil || x.domains.Labelled.Has(node))
	})
}

func exclusionsOf(v *View, r *rollout) []exclusion {
	var found []exclusion
	if ports := v.Placement.HostPorts(r.incoming.Placement); len(ports) > 0 {
		byPort := exclusion{cause: cluster.CausePortConflict, sameRevision: true, nextRevision: true}
		byPort.blockers = nodesOf(r.outdated, func(old *cluster.PodInfo) bool {
			return slices.ContainsFunc(v.Placement.HostPorts(old.Placement), func(held cluster.HostPort) bool {
				return slices.ContainsFunc(ports, held.Conflicts)
			})
		})
		found = append(found, byPort)
	}
	for _, key := range antiAffinityKeys(r) {
		repels := func(holder, other *cluster.PodSpec) bool {
			return v.Placement.Repels(holder, key, r.workload.Namespace, *other.Labels)
		}
		byTerm := exclusion{
			cause:        cluster.CauseAntiAffinity,
			key:          key,
			domains:      v.Nodes.Domains(key),
			sameRevision: repels(&r.incoming.PodSpec, &r.incoming.PodSpec),
			nextRevision: repels(new(revised(r.workload, r.incoming.PodSpec, "next")), &r.incoming.PodSpec),
		}
		// An old pod's own terms go on blocking after the template has dropped them.
		byTerm.blockers = nodesOf(r.outdated, func(old *cluster.PodInfo) bool {
			return byTerm.domains.Labelled.Has(old.Node) &&
				(repels(&r.incoming.PodSpec, &old.PodSpec) || repels(&old.PodSpec, &r.incoming.PodSpec))
		})
		if byTerm.sameRevision || byTerm.nextRevision || len(byTerm.blockers) > 0 {
			found = append(found, byTerm)
		}
	}
	return found
}

func antiAffinityKeys(r *rollout) []string {
	var keys []string
	collect := func(rules *cluster.Placement) {
		for i := range rules.AntiAffinity {
			if key := rules.AntiAffinity[i].Key; !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	collect(r.incoming.Placement)
	for _, old := range r.outdated {
		collect(old.Placement)
	}
	slices.Sort(keys)
	return keys
}

func nodesOf(pods []*cluster.PodInfo, accept func(*cluster.PodInfo) bool) []int32 {
	var nodes []int32
	for _, pod := range pods {
		if pod.Node != cluster.NoNode && accept(pod) {
			nodes = append(nodes, pod.Node)
		}
	}
	return nodes
}

// frees reports whether removing a pod from the node opens a slot in the set.
func (x *exclusion) frees(node int32, open cluster.NodeSet) bool {
	if x.domains == nil {
		return open.Has(node)
	}
	return x.domains.Touches(open, x.domains.Of(node))
}
