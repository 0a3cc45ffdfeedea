package cluster

import "slices"

// EmptyReplicaSet is the record of a Deployment's ReplicaSet that wants no pod and counts none. Most ReplicaSets
// are such, so it keeps only what links a pod that is terminating or has failed to the Deployment.
type EmptyReplicaSet struct {
	Owner *Owner
	Name  string
	UID   UID
}

// Identity implements Record.
func (e *EmptyReplicaSet) Identity() Key { return Key{e.Owner.Namespace, e.Name} }

// RetiredReplicaSet is an EmptyReplicaSet on its way into the store, which keeps the outlines of only the newest.
type RetiredReplicaSet struct {
	*EmptyReplicaSet
	Outline *Outline
}

// keptOutlines allows for a Deployment that is scaled to zero, whose newest revision is empty too.
const keptOutlines = 2

// retiredOutlines are those of one Deployment's empty ReplicaSets, the newest first. It is replaced, never changed.
type retiredOutlines struct {
	owner *Owner
	list  [keptOutlines]namedOutline
}

type namedOutline struct {
	name    string
	outline *Outline
}

// noteOutline replaces what is kept of an empty ReplicaSet's template. With nil, it forgets that.
func (s *Store) noteOutline(set *EmptyReplicaSet, outline *Outline) {
	var list []namedOutline
	if kept := s.retired.Get(set.Owner); kept != nil {
		list = slices.DeleteFunc(slices.Clone(kept.list[:]), func(entry namedOutline) bool { return entry.outline == nil || entry.name == set.Name })
	}
	if outline != nil {
		list = append(list, namedOutline{set.Name, outline})
	}
	if len(list) == 0 {
		s.retired.Delete(set.Owner)
		return
	}
	slices.SortFunc(list, func(a, b namedOutline) int {
		return newestFirst(PastRevision{Name: a.name, Outline: a.outline}, PastRevision{Name: b.name, Outline: b.outline})
	})
	next := &retiredOutlines{owner: set.Owner}
	copy(next.list[:], list)
	s.retired.Set(set.Owner, next)
}

// replicaSetsInUse copies the ReplicaSets, leaving out the empty ones that none of the pods names.
func (s *Store) replicaSetsInUse(pods []*Pod) (inUse records) {
	stored := &s.tables[KindReplicaSet]
	for _, record := range stored.list {
		if _, empty := record.(*EmptyReplicaSet); !empty {
			inUse.set(record)
		}
	}
	for i, pod := range pods {
		if !pod.Owner.Is(KindReplicaSet) || i > 0 && pod.Owner == pods[i-1].Owner {
			continue
		}
		if set, empty := stored.get(pod.Owner.Key).(*EmptyReplicaSet); empty {
			inUse.set(&Controller{Key: set.Identity(), Kind: KindReplicaSet, UID: set.UID, Owner: set.Owner, Observed: true})
		}
	}
	return inUse
}

// handOverMemory gives a Deployment what still matters of an empty ReplicaSet's former pods.
func (s *Store) handOverMemory(set *EmptyReplicaSet) {
	key := ownerKey{set.Identity(), KindReplicaSet.Type()}
	former := s.memories.Get(key)
	s.memories.Delete(key)
	if former.LastGone == 0 && len(former.Failed) == 0 {
		return
	}
	s.remember(set.Owner, func(memory *Memory) {
		memory.LastGone = max(memory.LastGone, former.LastGone)
		for _, pod := range former.Failed {
			if pod.Evicted {
				memory.Failed = keepLatest(memory.Failed, pod)
			}
		}
	})
}
