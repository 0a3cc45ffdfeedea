package placement

import (
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// TiedClaims returns the claims of a pod whose volumes only some nodes can use.
func (s *State) TiedClaims(pod *cluster.PodInfo) []Claim {
	return slices.DeleteFunc(s.ClaimsOf(pod), func(claim Claim) bool { return claim.Volume == nil || claim.Volume.Topology == nil })
}

// DomainOf returns the one domain of a key in which a claim's volume can be used, or "" if there are several.
func (s *State) DomainOf(claim Claim, key string) string {
	topology, domains := claim.Volume.Topology, s.nodes.FailureDomains(key)
	if nodes := s.InTopology(topology); !nodes.Empty() {
		if domain := domains.Of(nodes.Clone().First()); domain != cluster.NoDomain && domains.CountIn(nodes) == 1 {
			return domains.Names[domain]
		}
		return ""
	}
	// An autoscaler may have removed the domain's last node.
	requirements := cluster.Selector(topology.Zones)
	if topology.Affinity != nil && len(topology.Affinity.Terms) == 1 {
		requirements = slices.Concat(requirements, topology.Affinity.Terms[0].Labels)
	}
	for _, requirement := range requirements {
		if requirement.Key == key && requirement.Operator == cluster.In && len(requirement.Values) == 1 {
			return requirement.Values[0]
		}
	}
	return ""
}

// VolumeDomain returns the one domain of a key to which a volume ties the pod, and its claim. The name is empty if none does.
func (s *State) VolumeDomain(pod *cluster.PodInfo, key string) (string, Claim) {
	for _, claim := range s.TiedClaims(pod) {
		if name := s.DomainOf(claim, key); name != "" {
			return name, claim
		}
	}
	return "", Claim{}
}

// LocalClaim returns a claim of the pod whose volume names its nodes.
func (s *State) LocalClaim(pod *cluster.PodInfo) (Claim, bool) {
	for _, claim := range s.TiedClaims(pod) {
		if namesNodes(claim.Volume.Topology.Affinity) {
			return claim, true
		}
	}
	return Claim{}, false
}

// NamesNodes reports whether the pod's own spec lists the nodes that it may use.
func NamesNodes(pod *cluster.PodInfo) bool { return pod.Pin != "" || namesNodes(pod.Placement.Nodes) }

// CanMove reports whether a pod's selectors and volumes leave it a node that is Ready.
func (s *State) CanMove(pod *cluster.PodInfo) bool {
	open := s.Eligible(&pod.PodSpec).Clone().Keep(s.nodes.Ready)
	for _, claim := range s.TiedClaims(pod) {
		open.Keep(s.InTopology(claim.Volume.Topology))
	}
	return !open.Empty()
}

// ClaimsApart returns two claims of a pod that each have nodes, but none in common. It is nil if there are no such two.
func (s *State) ClaimsApart(pod *cluster.PodInfo) []Claim {
	claims := slices.DeleteFunc(s.TiedClaims(pod), func(claim Claim) bool { return s.InTopology(claim.Volume.Topology).Empty() })
	for i, claim := range claims {
		for _, other := range claims[:i] {
			if !s.InTopology(claim.Volume.Topology).Intersects(s.InTopology(other.Volume.Topology)) {
				return []Claim{other, claim}
			}
		}
	}
	return nil
}
