package derive

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// exclusion is one way in which the pods of a workload keep each other off nodes.
type exclusion struct {
	cause cluster.Cause
	// domains is nil for ports, where each node is a slot.
	domains *cluster.Domains
	// sameRevision is set if two new pods exclude each other.
	sameRevision bool
	// nextRevision is set if they would exclude the pods of the rollout after.
	nextRevision bool
	// blockers are the nodes of the outdated pods that exclude a new one.
	blockers []int32
}

// rollout is a Deployment or DaemonSet, seen as old pods and the new pod that is to replace them.
type rollout struct {
	group      *cluster.Group
	incoming   cluster.Shape
	current    []*cluster.Member
	outdated   []*cluster.Member
	exclusions []exclusion
}

// allowsOnePodOn reports whether two new pods would exclude each other on the node.
func (r *rollout) allowsOnePodOn(node int32) bool {
	return slices.ContainsFunc(r.exclusions, func(x exclusion) bool {
		return x.sameRevision && (x.domains == nil || x.domains.Labelled.Has(node))
	})
}

func (r *rollout) revisionLabel() string {
	if r.group.Object.Kind == cluster.KindDaemonSet {
		return cluster.LabelRevisionHash
	}
	return cluster.LabelTemplateHash
}

// revised returns labels as a pod of another, unused revision would have them.
func (r *rollout) revised(labels cluster.Labels, revision string) cluster.Labels {
	return labels.With(r.revisionLabel(), "("+revision+")")
}

func (e *Evaluation) describeRollout(group *cluster.Group, latest *latestTemplate) rollout {
	described := rollout{group: group, incoming: *group.Object.Template}
	var sample *cluster.Member
	for _, pod := range group.Pods {
		switch {
		case pod.Parent == nil || pod.Terminating():
		case !latest.made(pod):
			described.outdated = append(described.outdated, pod)
		default:
			described.current = append(described.current, pod)
			if sample == nil || newer(pod, sample) {
				sample = pod
			}
		}
	}
	if sample == nil {
		described.incoming.Labels = new(described.revised(*described.incoming.Labels, "new"))
		return described
	}
	// A real pod shows what admission adds to the template: tolerations, selectors, sidecars.
	described.incoming = sample.Shape
	described.incoming.Pin = group.Object.Template.Pin
	return described
}

func (e *Evaluation) exclusions(r *rollout) []exclusion {
	var found []exclusion
	if ports := e.hostPorts(r.incoming.Placement); len(ports) > 0 {
		byPort := exclusion{cause: cluster.CausePortConflict, sameRevision: true, nextRevision: true}
		byPort.blockers = nodesOf(r.outdated, func(old *cluster.Member) bool {
			return slices.ContainsFunc(e.hostPorts(old.Placement), func(held cluster.HostPort) bool {
				return slices.ContainsFunc(ports, held.Conflicts)
			})
		})
		found = append(found, byPort)
	}
	for _, key := range antiAffinityKeys(r) {
		repels := func(holder *cluster.Placement, holderLabels, other cluster.Labels) bool {
			for i := range holder.AntiAffinity {
				if term := &holder.AntiAffinity[i]; term.Key == key && e.repels(term, r.group.Namespace, holderLabels, other) {
					return true
				}
			}
			return false
		}
		placement, labels := r.incoming.Placement, *r.incoming.Labels
		byTerm := exclusion{
			cause:        cluster.CauseAntiAffinity,
			domains:      e.nodes.Domains(key),
			sameRevision: repels(placement, labels, labels),
			nextRevision: repels(placement, r.revised(labels, "next"), labels),
		}
		// An old pod's own terms go on blocking after the template has dropped them.
		byTerm.blockers = nodesOf(r.outdated, func(old *cluster.Member) bool {
			return byTerm.domains.Labelled.Has(old.Node) &&
				(repels(placement, labels, *old.Labels) || repels(old.Placement, *old.Labels, labels))
		})
		if byTerm.sameRevision || byTerm.nextRevision || len(byTerm.blockers) > 0 {
			found = append(found, byTerm)
		}
	}
	return found
}

func antiAffinityKeys(r *rollout) []string {
	var keys []string
	collect := func(placement *cluster.Placement) {
		for i := range placement.AntiAffinity {
			if key := placement.AntiAffinity[i].Key; !slices.Contains(keys, key) {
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

func nodesOf(pods []*cluster.Member, accept func(*cluster.Member) bool) []int32 {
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
