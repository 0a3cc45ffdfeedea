package placement

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// offer is a class, and what one pod's claims ask of it.
type offer struct{ class, wanted string }

// canProvide returns the nodes on which a pod's unbound claim can get a volume, or nil for all of them.
func canProvide(s *State, pod *cluster.PodInfo, claim *cluster.Claim) cluster.SharedNodeSet {
	class := s.snapshot.Classes[cluster.Key{Name: claim.Class}]
	if class == nil || !class.Static && class.Topology == nil || class.Static && !s.snapshot.Known.Has(cluster.KindVolume) {
		return nil
	}
	// Each claim needs a volume of its own. The scheduler serves the smallest first.
	var queue []*cluster.Claim
	for _, other := range s.ClaimsOf(pod) {
		if other.State == ClaimWaitingForConsumer && other.Record.Class == claim.Class && !slices.Contains(queue, other.Record) {
			queue = append(queue, other.Record)
		}
	}
	slices.SortStableFunc(queue, func(a, b *cluster.Claim) int { return cmp.Compare(a.Requested, b.Requested) })
	queue = queue[:slices.Index(queue, claim)+1]
	key := offer{class: claim.Class}
	for _, queued := range queue {
		key.wanted += fmt.Sprintln(queued.Requested, queued.Wants)
	}
	return s.volumes.offered.get(key, func() cluster.SharedNodeSet {
		set := servesLast(s, queue)
		if !class.Static {
			set.Include(s.InTopology(class.Topology))
		}
		return set.Share()
	})
}

// servesLast returns a new set of the nodes on which a free volume is left for the last claim, once each before it has taken the smallest that suits it.
func servesLast(s *State, queue []*cluster.Claim) cluster.NodeSet {
	served := make([]cluster.NodeSet, len(queue))
	for i := range served {
		served[i] = s.nodes.None()
	}
	reached, taken := s.nodes.None(), s.nodes.None()
	for _, volume := range freeVolumes(s, queue[0].Class) {
		copy(reached, s.InTopology(volume.Topology))
		for i, claim := range queue {
			if Suits(volume, claim) {
				copy(taken, reached)
				served[i].Include(taken.Exclude(served[i]))
				reached.Exclude(taken)
			}
		}
	}
	return served[len(queue)-1]
}

// freeVolumes returns the volumes of a class that any claim may take, the smallest first.
func freeVolumes(s *State, class string) []*cluster.Volume {
	return s.volumes.free.get(class, func() (free []*cluster.Volume) {
		for _, volume := range s.snapshot.Volumes {
			if volume.Offers != nil && volume.Free() && volume.Class == class {
				free = append(free, volume)
			}
		}
		slices.SortFunc(free, func(a, b *cluster.Volume) int {
			return cmp.Or(cmp.Compare(a.Capacity, b.Capacity), cmp.Compare(a.Name, b.Name))
		})
		return free
	})
}
