package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

var volumeRule = rule{
	cause: cluster.CauseVolumeConflict, applies: hasClaims, filter: keepWithVolumes, explain: explainVolumes, confines: volumesConfine, outlook: volumeOutlook,
	unmodelled: func(s *State, pod *cluster.PodInfo) Unmodelled {
		if slices.ContainsFunc(s.ClaimsOf(pod), func(claim Claim) bool { return claim.State == ClaimUnknown }) {
			return UnknownClaims
		}
		return AllModelled
	},
}

func hasClaims(_ *State, pod *cluster.PodInfo) bool { return pod.Claims != nil }

// ClaimUnusable closes every node, because the claim is unbound or no node can reach its volume.
type ClaimUnusable struct{ Claim }

// VolumeNodeConflict closes the nodes from which a claim's volume cannot be used, or on which it cannot get one.
type VolumeNodeConflict struct{ Claim }

// ClaimInUse is a claim that another pod holds: on every node if it is ReadWriteOncePod, and else on all but the holder's.
type ClaimInUse struct {
	Claim
	Holder *cluster.PodInfo
}

// Cause implements Reason.
func (c ClaimUnusable) Cause() cluster.Cause {
	if c.State == ClaimStranded {
		return cluster.CauseVolumeStranded
	}
	return cluster.CauseVolumeUnbound
}

// Cause implements Reason.
func (VolumeNodeConflict) Cause() cluster.Cause { return cluster.CauseVolumeConflict }

// Cause implements Reason.
func (ClaimInUse) Cause() cluster.Cause { return cluster.CauseVolumeConflict }

type volumeIndex struct {
	inTopology memo[*cluster.VolumeTopology, cluster.SharedNodeSet]
	free       memo[string, []*cluster.Volume]
	offered    memo[offer, cluster.SharedNodeSet]
	nearest    memo[offer, NearMiss]
	// users holds the pods of each claim that only one pod or one node can have.
	users memo[cluster.Key, *group]
}

func keepWithVolumes(s *State, pod *cluster.PodInfo, open cluster.NodeSet) {
	for _, claim := range s.ClaimsOf(pod) {
		if allowed, _ := allowedBy(s, pod, claim); allowed != nil {
			open.Keep(allowed)
		}
	}
}

func explainVolumes(s *State, pod *cluster.PodInfo, closed cluster.NodeSet) (obstacles []Obstacle) {
	for _, claim := range s.ClaimsOf(pod) {
		if allowed, reason := allowedBy(s, pod, claim); allowed != nil {
			obstacles = addObstacle(obstacles, closed.Clone().Exclude(allowed), reason)
		}
	}
	return obstacles
}

func volumesConfine(s *State, pod *cluster.PodInfo) bool {
	return slices.ContainsFunc(s.ClaimsOf(pod), func(claim Claim) bool {
		switch _, reason := allowedBy(s, pod, claim); reason.(type) {
		case ClaimInUse, ClaimUnusable:
			return true
		}
		return claim.Volume != nil && claim.Volume.Topology != nil && namesNodes(claim.Volume.Topology.Affinity)
	})
}

func volumeOutlook(s *State, o *Outlook) {
	for _, claim := range s.ClaimsOf(o.pod) {
		if claim.Volume != nil {
			o.tie(s.InTopology(claim.Volume.Topology))
		}
		if allowed, _ := allowedBy(s, o.pod, claim); allowed != nil {
			o.tie(allowed)
		}
		o.unproven = o.unproven || claim.Exclusive()
	}
}

// allowedBy returns the nodes that one claim leaves to a pod, or nil for all of them.
func allowedBy(s *State, pod *cluster.PodInfo, claim Claim) (cluster.SharedNodeSet, Reason) {
	switch {
	case claim.State == ClaimUnknown:
		return nil, nil
	case claim.State == ClaimPending && claim.Record.SelectedNode != "":
		return namedNodes(s, claim.Record.SelectedNode).Share(), ClaimUnusable{claim}
	case claim.State.Unbound(), claim.State == ClaimStranded:
		return s.nodes.None().Share(), ClaimUnusable{claim}
	}
	if claim.Record.OnePod {
		if holder := holderOf(s, claim); holder != nil && holder.Key != pod.Key {
			return s.nodes.None().Share(), ClaimInUse{claim, holder}
		}
	}
	if claim.State == ClaimWaitingForConsumer {
		return canProvide(s, pod, claim.Record), VolumeNodeConflict{claim}
	}
	if claim.Volume == nil || claim.Volume.Topology == nil {
		return nil, nil
	}
	return s.InTopology(claim.Volume.Topology), VolumeNodeConflict{claim}
}

// InTopology returns the nodes from which a volume can be used.
func (s *State) InTopology(topology *cluster.VolumeTopology) cluster.SharedNodeSet {
	if topology == nil {
		return selectedBy(s, nil)
	}
	return s.volumes.inTopology.get(topology, func() cluster.SharedNodeSet {
		if len(topology.Zones) == 0 {
			return selectedBy(s, topology.Affinity)
		}
		set, zoned := selectedBy(s, topology.Affinity).Clone(), s.nodes.None()
		for _, key := range cluster.VolumeZoneLabels {
			zoned.Include(s.nodes.Domains(key).Labelled)
		}
		for _, zone := range topology.Zones {
			domains := s.nodes.Domains(zone.Key)
			// A node with no zone labels at all passes: the cluster may have one zone.
			passing := s.nodes.Every().Exclude(zoned).Include(inDomains(s, domains, zone.Values))
			if current, old := currentZoneLabel[zone.Key]; old {
				passing.Include(inDomains(s, s.nodes.Domains(current), zone.Values).Exclude(domains.Labelled))
			}
			set.Keep(passing)
		}
		return set.Share()
	})
}

var currentZoneLabel = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
}

// Exclusive reports whether only one pod, or the pods of only one node, can use the claim at a time.
func (c Claim) Exclusive() bool {
	return c.Record != nil && (c.Record.OnePod || c.Volume != nil && c.Volume.OneNode)
}

func visitClaimGroups(s *State, pod *cluster.PodInfo, visit func(*group)) {
	if s.volumes.users == nil || pod.Claims == nil {
		return
	}
	for i, name := range pod.Claims.List {
		if !slices.Contains(pod.Claims.List[:i], name) {
			visit(s.volumes.users.get(cluster.Key{Namespace: pod.Namespace, Name: name}, func() *group { return &group{} }))
		}
	}
}

// holderOf returns the pod that has a claim attached, or nil. One that runs has it, and otherwise the one that came first.
func holderOf(s *State, claim Claim) (holder *cluster.PodInfo) {
	if s.volumes.users == nil {
		s.volumes.users = memo[cluster.Key, *group]{}
		for pod := range s.bound() {
			visitClaimGroups(s, pod, func(users *group) { users.pods = append(users.pods, pod) })
		}
	}
	users := s.volumes.users[claim.Record.Key]
	if users == nil {
		return nil
	}
	for pod := range users.present() {
		if holder == nil || pod.Phase > holder.Phase || pod.Phase == holder.Phase && pod.Created < holder.Created {
			holder = pod
		}
	}
	return holder
}

// DiskHeld returns a disk that a placed pod waits for because it is attached to another node.
// The scheduler does not look at this, which is how a pod comes to be placed there.
func (s *State) DiskHeld(pod *cluster.PodInfo) (ClaimInUse, bool) {
	for _, claim := range s.ClaimsOf(pod) {
		if claim.Volume != nil && claim.Volume.OneNode {
			if holder := holderOf(s, claim); holder != nil && holder.Node != pod.Node {
				return ClaimInUse{claim, holder}, true
			}
		}
	}
	return ClaimInUse{}, false
}
