package cluster

import "maps"

// Table is a map that gives memory back after most of it is deleted, which
// Go's own maps never do. The zero value is ready for use.
type Table[K comparable, V any] struct {
	entries map[K]V
	peak    int
}

// Get returns the value for a key, or the zero value.
func (t *Table[K, V]) Get(key K) V { return t.entries[key] }

// Set stores a value.
func (t *Table[K, V]) Set(key K, value V) {
	if t.entries == nil {
		t.entries = map[K]V{}
	}
	t.entries[key] = value
	t.peak = max(t.peak, len(t.entries))
}

// Delete removes a key.
func (t *Table[K, V]) Delete(key K) {
	delete(t.entries, key)
	const worthCopying = 256
	if t.peak > worthCopying && len(t.entries) < t.peak/3 {
		smaller := make(map[K]V, len(t.entries))
		maps.Copy(smaller, t.entries)
		t.entries, t.peak = smaller, len(smaller)
	}
}
