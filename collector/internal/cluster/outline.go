package cluster

import "slices"

// Outline is what is kept of one revision's pod template, so that two revisions can be told apart.
// Most belong to ReplicaSets that are kept only for a rollback, so it is small.
type Outline struct {
	// Images has the image of each of the Containers, with a space after it.
	Images     string
	Containers *ContainerOutlines
	Number     int64
	Created    Time
	// Parts has a randomly seeded digest of each, which reveals nothing of its values. An empty part has 0.
	Parts [PartCount]uint32
}

// ContainerOutlines is shared, since revisions seldom change it.
type ContainerOutlines struct{ List []ContainerOutline }

// ContainerOutline is a container's size.
type ContainerOutline struct {
	Name             string
	Requests, Limits Resources
}

// Part is a piece of a pod template of which only the name is ever told.
type Part uint8

// The parts.
const (
	PartEnvironment Part = iota
	PartCommand
	PartReadinessProbe
	PartLivenessProbe
	PartStartupProbe
	PartSecurityContext
	PartServiceAccount
	PartPullSecrets
	PartVolumes
	PartPorts
	PartNodeSelector
	PartAffinity
	PartTolerations
	PartSpread
	PartMetadata
	PartOther
	// PartRestart is the annotation that `kubectl rollout restart` sets.
	PartRestart
	PartCount
)

func (p Part) String() string {
	return [...]string{
		"environment", "command", "readiness probe", "liveness probe", "startup probe", "security context", "service account", "pull secrets",
		"volumes", "ports", "node selector", "affinity", "tolerations", "spread constraints", "labels or annotations", "other settings", "time of restart",
	}[p]
}

// PastRevision is a ReplicaSet or a ControllerRevision.
type PastRevision struct {
	Name string
	// Hash is a DaemonSet revision's label, which its pods have too.
	Hash string
	*Outline
}

// RevisionsOf returns the revisions of a workload whose templates could be read, in no order.
func (s *Snapshot) RevisionsOf(workload *Workload) []PastRevision {
	if s.revisionsByOwner == nil {
		s.revisionsByOwner = map[ID][]Record{}
		for _, record := range s.revisions {
			owner, _ := revisionIn(record)
			if owner != nil {
				id := ID{owner.Namespace, owner.Type, owner.Name}
				s.revisionsByOwner[id] = append(s.revisionsByOwner[id], record)
			}
		}
	}
	records := s.revisionsByOwner[workload.ID]
	revisions := slices.Grow([]PastRevision(nil), len(records))
	for _, record := range records {
		if owner, revision := revisionIn(record); revision.Outline != nil && revision.Containers != nil && owner.UID.Matches(workload.Controller.UID) {
			revisions = append(revisions, revision)
		}
	}
	return revisions
}

func revisionIn(record Record) (*Owner, PastRevision) {
	switch record := record.(type) {
	case *EmptyReplicaSet:
		return record.Owner, PastRevision{Name: record.Name, Outline: &record.Outline}
	case *Controller:
		return record.Owner, PastRevision{Name: record.Name, Outline: record.Outline}
	case *Revision:
		return record.Owner, PastRevision{record.Name, record.Hash, &record.Outline}
	}
	return nil, PastRevision{}
}
