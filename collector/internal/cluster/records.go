package cluster

import (
	"hash/maphash"
	"maps"
	"slices"
)

// records holds one kind's records in the order of their arrival. That is the
// order of their memory, and keeps a workload's pods together, which makes a
// scrape several times faster than walking a map.
type records struct {
	list      []Record
	positions Table[KeyDigest, int32] // from 1, so that 0 means absent
}

// KeyDigest stands for a key in a third of its size, and holds no pointer for the garbage collector
// to follow. It has 96 bits from random seeds, so that equal digests mean equal keys.
type KeyDigest [3]uint32

var keySeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

// Digest returns the key's digest, which is valid within this process.
func (k Key) Digest() KeyDigest {
	first, second := maphash.Comparable(keySeeds[0], k), maphash.Comparable(keySeeds[1], k)
	return KeyDigest{uint32(first), uint32(first >> 32), uint32(second)}
}

func (r *records) clone() records {
	return records{slices.Clone(r.list), Table[KeyDigest, int32]{entries: maps.Clone(r.positions.entries)}}
}

// index returns a record's place in the list, or -1.
func (r *records) index(key Key) int32 { return r.positions.Get(key.Digest()) - 1 }

func (r *records) get(key Key) Record {
	if index := r.index(key); index >= 0 {
		return r.list[index]
	}
	return nil
}

func (r *records) set(record Record) {
	digest := record.Identity().Digest()
	if position := r.positions.Get(digest); position > 0 {
		r.list[position-1] = record
		return
	}
	r.list = append(r.list, record)
	r.positions.Set(digest, int32(len(r.list)))
}

func (r *records) delete(key Key) {
	position := r.positions.Get(key.Digest())
	if position == 0 {
		return
	}
	last := r.list[len(r.list)-1]
	r.list[position-1] = last
	r.positions.Set(last.Identity().Digest(), position)
	r.positions.Delete(key.Digest())
	r.list = slices.Delete(r.list, len(r.list)-1, len(r.list))
	if len(r.list) < cap(r.list)/4 {
		r.list = slices.Clone(r.list)
	}
}
