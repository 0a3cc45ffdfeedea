package cluster

import "slices"

// records holds one kind's records in the order of their arrival. That is the
// order of their memory, and keeps a workload's pods together, which makes a
// scrape several times faster than walking a map.
type records struct {
	list      []Record
	positions Table[Key, int32] // from 1, so that 0 means absent
}

func (r *records) get(key Key) Record {
	if position := r.positions.Get(key); position > 0 {
		return r.list[position-1]
	}
	return nil
}

func (r *records) set(record Record) {
	key := record.Identity()
	position := r.positions.Get(key)
	if position == 0 {
		r.list = append(r.list, nil)
		position = int32(len(r.list))
	}
	r.list[position-1] = record
	r.positions.Set(key, position) // even if unchanged, so that the old record's name can be freed
}

func (r *records) delete(key Key) {
	position := r.positions.Get(key)
	if position == 0 {
		return
	}
	last := r.list[len(r.list)-1]
	r.list[position-1] = last
	r.positions.Set(last.Identity(), position)
	r.positions.Delete(key)
	r.list = slices.Delete(r.list, len(r.list)-1, len(r.list))
	if len(r.list) < cap(r.list)/4 {
		r.list = slices.Clone(r.list)
	}
}
