package placement

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// Misfits is the set of reasons for which a claim cannot take a volume.
type Misfits uint8

// The reasons. Of two volumes with as many, the one with the earlier reasons is nearer.
const (
	TooSmall Misfits = 1 << iota
	WrongAccessMode
	WrongVolumeMode
	NotSelected
	Taken
	WrongClass
)

func misfits(volume *cluster.Volume, claim *cluster.Claim) (found Misfits) {
	offers, wants := volume.Offers, cmp.Or(claim.Wants, volume.Offers)
	add := func(reason Misfits, holds bool) {
		if holds {
			found |= reason
		}
	}
	add(TooSmall, volume.Capacity < claim.Requested)
	for _, mode := range wants.Modes {
		add(WrongAccessMode, !slices.Contains(offers.Modes, mode))
	}
	add(WrongVolumeMode, offers.Block != wants.Block)
	add(NotSelected, !wants.Selector.Matches(offers.Labels))
	add(Taken, !volume.Free() && volume.Claim != claim.Key)
	add(WrongClass, volume.Class != claim.Class)
	return found
}

// Suits reports whether a claim can take a volume that has Offers.
func Suits(volume *cluster.Volume, claim *cluster.Claim) bool { return misfits(volume, claim) == 0 }

// NearMiss is the volume that comes nearest to what a claim asks for.
type NearMiss struct {
	Volume *cluster.Volume
	Misfits
}

// NearestVolume is for an unbound claim that no provisioner serves. It finds nothing if some volume fits, or if none is a candidate.
func (s *State) NearestVolume(claim *cluster.Claim) NearMiss {
	if claim.Volume != "" {
		if named := s.snapshot.Volumes[cluster.Key{Name: claim.Volume}]; named != nil && named.Offers != nil && misfits(named, claim) != 0 {
			return NearMiss{named, misfits(named, claim)}
		}
		return NearMiss{}
	}
	if class := s.snapshot.Classes[cluster.Key{Name: claim.Class}]; class != nil && !class.Static || claim.Class != "" && !s.snapshot.Known.Has(cluster.KindStorageClass) {
		return NearMiss{}
	}
	nearest := s.volumes.nearest.get(offer{claim.Class, fmt.Sprint(claim.Requested, claim.Wants)}, func() NearMiss { return nearestOfAll(s, claim) })
	if nearest.Volume != nil {
		nearest.Misfits = misfits(nearest.Volume, claim) // it may be kept for this very claim
	}
	if nearest.Misfits == 0 {
		return NearMiss{}
	}
	return nearest
}

func nearestOfAll(s *State, claim *cluster.Claim) (nearest NearMiss) {
	anyClaim := new(*claim)
	anyClaim.Key = cluster.Key{Name: "?"}
	for _, volume := range s.snapshot.Volumes {
		if volume.Offers == nil {
			continue
		}
		// A volume of another class is worth naming only if nothing else is wrong with it.
		reasons := misfits(volume, anyClaim)
		if reasons > WrongClass {
			continue
		}
		if nearest.Volume == nil || cmp.Or(cmp.Compare(reasons&WrongClass, nearest.Misfits&WrongClass), cmp.Compare(bits.OnesCount8(uint8(reasons)), bits.OnesCount8(uint8(nearest.Misfits))),
			cmp.Compare(reasons, nearest.Misfits), cmp.Compare(distance(volume, claim), distance(nearest.Volume, claim)), cmp.Compare(volume.Name, nearest.Volume.Name)) < 0 {
			nearest = NearMiss{volume, reasons}
		}
	}
	return nearest
}

func distance(volume *cluster.Volume, claim *cluster.Claim) int64 {
	return max(volume.Capacity-claim.Requested, claim.Requested-volume.Capacity)
}
