package cluster

// EmptyReplicaSet is the record of a Deployment's ReplicaSet that wants no pod and counts none. Most ReplicaSets
// are such, so it keeps only its outline, and what links a pod that is terminating or has failed to the Deployment.
type EmptyReplicaSet struct {
	Owner   *Owner
	Name    string
	UID     UID
	Outline Outline
}

// Identity implements Record.
func (e *EmptyReplicaSet) Identity() Key { return Key{e.Owner.Namespace, e.Name} }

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
