package derive

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/workloadexporter/workload_exporter/collector/internal/cluster"
)

// ClaimState is a value of the state label on volume gauges.
type ClaimState uint8

// The states. A claim has the first that holds.
const (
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
	claimUnknown = ClaimStateCount
)

func (s ClaimState) String() string {
	return [...]string{"Orphaned", "Missing", "Terminating", "Lost", "WaitingForConsumer", "Pending", "Stranded", "Resizing", "Bound"}[s]
}

type volumeMemo struct {
	stranded memo[*cluster.Reach, bool]
	claims   map[cluster.Key][]numberedClaim
	sets     map[cluster.Key][]*cluster.Workload
}

// claimState judges a claim that is wanted. A nil claim is missing.
func (e *Evaluation) claimState(claim *cluster.Claim) ClaimState {
	switch {
	case claim == nil:
		return ClaimMissing
	case claim.Terminating:
		return ClaimTerminating
	case claim.Phase == corev1.ClaimLost:
		return ClaimLost
	case claim.Phase != corev1.ClaimBound:
		return e.unboundState(claim)
	case !e.knows(cluster.KindVolume):
		return claimUnknown
	}
	if volume := e.snapshot.Volumes[cluster.Key{Name: claim.Volume}]; volume != nil && volume.Reach != nil {
		if !e.knows(cluster.KindNode) {
			return claimUnknown
		}
		if e.volumes.stranded.get(volume.Reach, func() bool { return e.reachable(volume.Reach).Empty() }) {
			return ClaimStranded
		}
	}
	if claim.Resizing {
		return ClaimResizing
	}
	return ClaimBound
}

func (e *Evaluation) unboundState(claim *cluster.Claim) ClaimState {
	if claim.Class == "" || claim.NodeSelected || claim.Volume != "" {
		return ClaimPending
	}
	if !e.knows(cluster.KindStorageClass) {
		return claimUnknown
	}
	if class := e.snapshot.Classes[cluster.Key{Name: claim.Class}]; class != nil && class.WaitsForConsumer {
		return ClaimWaitingForConsumer
	}
	return ClaimPending
}

// volumeCause returns what an unplaced pod's claims hold against it, if anything.
func (e *Evaluation) volumeCause(pod *cluster.Pod) cluster.Cause {
	if pod.Claims == nil {
		return cluster.CauseNone
	}
	if !e.knows(cluster.KindClaim) {
		return cluster.CauseUnknown
	}
	cause := cluster.CauseNone
	for _, name := range pod.Claims.List {
		switch e.claimState(e.snapshot.Claims[cluster.Key{Namespace: pod.Namespace, Name: name}]) {
		case ClaimMissing, ClaimTerminating, ClaimLost, ClaimPending:
			return cluster.CauseVolumeUnbound
		case ClaimStranded:
			cause = max(cause, cluster.CauseVolumeStranded)
		case claimUnknown:
			cause = cluster.CauseUnknown
		}
	}
	return cause
}
