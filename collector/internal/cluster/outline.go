package cluster

import (
	"cmp"
	"slices"
	"strings"
)

// Outline is what is kept of one revision's pod template, so that two revisions can be told apart.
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
	PartCount
)

func (p Part) String() string {
	return [...]string{
		"environment", "command", "readiness probe", "liveness probe", "startup probe", "security context", "service account", "pull secrets",
		"volumes", "ports", "node selector", "affinity", "tolerations", "spread constraints", "labels or annotations", "other settings",
	}[p]
}

// PastRevision is a ReplicaSet or a ControllerRevision.
type PastRevision struct {
	Name string
	// Hash is a DaemonSet revision's label, which its pods have too.
	Hash string
	*Outline
}

func newestFirst(a, b PastRevision) int {
	return cmp.Or(cmp.Compare(b.Number, a.Number), cmp.Compare(b.Created, a.Created), strings.Compare(b.Name, a.Name))
}

// RevisionsOf returns the revisions of a workload whose outlines are known, the newest first.
func (s *Snapshot) RevisionsOf(workload *Workload) (revisions []PastRevision) {
	if s.revisionsByOwner == nil {
		s.indexRevisions()
	}
	for _, revision := range s.revisionsByOwner[workload.ID] {
		if revision.owner.Matches(workload.Controller.UID) {
			revisions = append(revisions, revision.PastRevision)
		}
	}
	for _, set := range workload.Children {
		revisions = append(revisions, PastRevision{Name: set.Name, Outline: set.Outline})
	}
	revisions = slices.DeleteFunc(revisions, func(revision PastRevision) bool { return revision.Outline == nil || revision.Containers == nil })
	slices.SortFunc(revisions, newestFirst)
	return revisions
}

type ownedRevision struct {
	PastRevision
	owner UID
}

func (s *Snapshot) indexRevisions() {
	s.revisionsByOwner = make(map[ID][]ownedRevision, len(s.retired))
	add := func(owner *Owner, revision PastRevision) {
		id := ID{owner.Namespace, owner.Type, owner.Name}
		s.revisionsByOwner[id] = append(s.revisionsByOwner[id], ownedRevision{revision, owner.UID})
	}
	for _, revision := range s.revisions {
		add(revision.Owner, PastRevision{revision.Name, revision.Hash, &revision.Outline})
	}
	for _, retired := range s.retired {
		for _, entry := range retired.list {
			add(retired.owner, PastRevision{Name: entry.name, Outline: entry.outline})
		}
	}
}
