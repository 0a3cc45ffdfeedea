package cluster

import (
	"sync"
)

// Store holds the current record of every object. It is safe for concurrent use.
type Store struct {
	mutex  sync.Mutex
	tables [KindCount]records
	// memories holds what a watch has shown of each stored controller's former pods.
	memories Table[ownerKey, Memory]
	origins  Table[ownerKey, originMemory]
	retired  Table[*Owner, *retiredOutlines]
	// customResources holds the resource of each custom workload_type.
	customResources map[string]string
	// clock is nil for a dump, in which the order of objects means nothing.
	clock func() Time
}

// ownerKey names a controller by its workload_type.
type ownerKey struct {
	Key
	workloadType string
}

// NewStore makes an empty store.
func NewStore() *Store { return &Store{customResources: map[string]string{}} }

// NoteChanges makes the store note when specs change and pods go, which only a watch can know.
func (s *Store) NoteChanges(clock func() Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.clock = clock
}

// Get returns an object's record, or nil.
func (s *Store) Get(kind Kind, key Key) Record {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.tables[kind].get(key)
}

// Put stores a record, which the caller must not touch again, and returns the one it replaces.
func (s *Store) Put(kind Kind, record Record) (previous Record) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	previous = s.tables[kind].get(record.Identity())
	if old, wasEmpty := previous.(*EmptyReplicaSet); wasEmpty {
		s.noteOutline(old, nil)
	}
	switch record := record.(type) {
	case *Pod:
		old, _ := previous.(*Pod)
		if old != nil && *old == *record {
			return previous
		}
		s.notePod(record, old)
	case *Controller:
		old, _ := previous.(*Controller)
		s.noteSpec(record, old)
		s.noteOutcome(record)
		s.noteOrigin(record, 1)
		s.noteOrigin(old, -1)
	case *RetiredReplicaSet:
		s.handOverMemory(record.EmptyReplicaSet)
		s.noteOutline(record.EmptyReplicaSet, record.Outline)
		s.tables[kind].set(record.EmptyReplicaSet)
		return previous
	case *CustomWorkload:
		var old *Controller
		if custom, found := previous.(*CustomWorkload); found {
			old = custom.Controller
		}
		s.noteSpec(record.Controller, old)
		s.customResources[record.Type] = record.Resource
	case *Event:
		if old, found := previous.(*Event); found {
			s.tables[kind].set(record.merged(old))
			return previous
		}
		defer s.trimEvents()
	}
	s.tables[kind].set(record)
	return previous
}

// Delete removes an object's record, if there is one.
func (s *Store) Delete(kind Kind, key Key) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch old := s.tables[kind].get(key).(type) {
	case *Pod:
		s.notePod(nil, old)
	case *Controller:
		s.memories.Delete(ownerKey{key, kind.Type()})
		s.noteOrigin(old, -1)
	case *EmptyReplicaSet:
		s.noteOutline(old, nil)
	case *CustomWorkload:
		s.memories.Delete(ownerKey{old.Key, old.Type})
	}
	s.tables[kind].delete(key)
}

// Records returns the records of one kind, in no order.
func (s *Store) Records(kind Kind) []Record {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return recordsOf[Record](s, kind)
}

// Count returns how many records of a kind are stored.
func (s *Store) Count(kind Kind) int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.tables[kind].list)
}
