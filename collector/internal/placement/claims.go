package placement

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// ClaimState is a value of the state label on volume gauges.
type ClaimState uint8

// The states. A claim has the first that holds.
const (
	// ClaimOrphaned is for a StatefulSet to judge, since only it knows which claims it wants.
	ClaimOrphaned ClaimState = iota
	ClaimMissing
	ClaimTerminating
	ClaimLost
	ClaimWaitingForConsumer
	ClaimPending
	ClaimStranded
	ClaimResizing
	ClaimBound
	ClaimStateCount
	// ClaimUnknown is for a claim that depends on a kind that is unknown.
	ClaimUnknown = ClaimStateCount
)

func (s ClaimState) String() string {
	return [...]string{"Orphaned", "Missing", "Terminating", "Lost", "WaitingForConsumer", "Pending", "Stranded", "Resizing", "Bound", "Unknown"}[s]
}

// Unbound reports whether the claim keeps a pod from every node because it has no volume to offer.
func (s ClaimState) Unbound() bool {
	return s == ClaimMissing || s == ClaimTerminating || s == ClaimLost || s == ClaimPending
}

// Claim is a claim that a pod mounts. Record and Volume are nil if they do not exist.
type Claim struct {
	Name   string
	State  ClaimState
	Record *cluster.Claim
	Volume *cluster.Volume
}

// ClaimNamed judges one claim.
func (s *State) ClaimNamed(key cluster.Key) Claim {
	claim := Claim{Name: key.Name, Record: s.snapshot.Claims[key]}
	if claim.Record != nil && claim.Record.Volume != "" {
		claim.Volume = s.snapshot.Volumes[cluster.Key{Name: claim.Record.Volume}]
	}
	claim.State = stateOfClaim(s, claim.Record, claim.Volume)
	return claim
}

// ClaimsOf judges the claims that a pod mounts.
func (s *State) ClaimsOf(pod *cluster.PodInfo) (claims []Claim) {
	if pod.Claims == nil {
		return nil
	}
	for _, name := range pod.Claims.List {
		claims = append(claims, s.ClaimNamed(cluster.Key{Namespace: pod.Namespace, Name: name}))
	}
	for _, volume := range pod.Claims.Ephemeral {
		claims = append(claims, s.ClaimNamed(cluster.Key{Namespace: pod.Namespace, Name: pod.Name + "-" + volume}))
	}
	return claims
}

func stateOfClaim(s *State, claim *cluster.Claim, volume *cluster.Volume) ClaimState {
	known := s.snapshot.Known
	switch {
	case claim == nil && !known.Has(cluster.KindClaim):
		return ClaimUnknown
	case claim == nil:
		return ClaimMissing
	case claim.Terminating:
		return ClaimTerminating
	case claim.Phase == corev1.ClaimLost:
		return ClaimLost
	case claim.Phase != corev1.ClaimBound:
		return unboundState(s, claim)
	case !known.Has(cluster.KindVolume), volume != nil && volume.Topology != nil && !known.Has(cluster.KindNode):
		return ClaimUnknown
	case volume != nil && volume.Topology != nil && s.InTopology(volume.Topology).Empty():
		return ClaimStranded
	case claim.Resizing:
		return ClaimResizing
	}
	return ClaimBound
}

func unboundState(s *State, claim *cluster.Claim) ClaimState {
	if claim.Class == "" || claim.SelectedNode != "" || claim.Volume != "" {
		return ClaimPending
	}
	if !s.snapshot.Known.Has(cluster.KindStorageClass) {
		return ClaimUnknown
	}
	if class := s.snapshot.Classes[cluster.Key{Name: claim.Class}]; class != nil && class.WaitsForConsumer {
		return ClaimWaitingForConsumer
	}
	return ClaimPending
}

// ClaimCause returns what an unplaced pod's claims hold against it on every node, and the claim that does so.
func (s *State) ClaimCause(pod *cluster.PodInfo) (cause cluster.Cause, culprit Claim) {
	for _, claim := range s.ClaimsOf(pod) {
		switch {
		case claim.State.Unbound():
			return cluster.CauseVolumeUnbound, claim
		case claim.State == ClaimUnknown:
			cause, culprit = cluster.CauseUnknown, claim
		case claim.State == ClaimStranded && cause == cluster.CauseNone:
			cause, culprit = cluster.CauseVolumeStranded, claim
		}
	}
	return cause, culprit
}
