package cluster

import (
	"iter"
	"math/bits"
	"slices"
)

// NoNode is the index of a node that is not in the snapshot.
const NoNode = -1

// NodeSet is a bit for each node of a snapshot: 79 words for 5,000 nodes, so
// that no question about a workload has to visit them all.
type NodeSet []uint64

// SharedNodeSet is a set that others hold too. It has no method that changes it, and does not pass for a NodeSet.
type SharedNodeSet []uint64

// AnyNodeSet is the type of a parameter that is only read. Both kinds of set pass for it.
type AnyNodeSet = []uint64

// Clone returns a copy that may be changed.
func (s SharedNodeSet) Clone() NodeSet { return NodeSet(s).Clone() }

// Has reports whether the set holds a node.
func (s SharedNodeSet) Has(node int32) bool { return NodeSet(s).Has(node) }

// Empty reports whether the set holds no node.
func (s SharedNodeSet) Empty() bool { return NodeSet(s).Empty() }

// Intersects reports whether the sets share a node.
func (s SharedNodeSet) Intersects(other AnyNodeSet) bool { return NodeSet(s).Intersects(other) }

// Within reports whether every node of s is in other.
func (s SharedNodeSet) Within(other AnyNodeSet) bool { return NodeSet(s).Within(other) }

// Share gives the set away. The caller must not change it again.
func (s NodeSet) Share() SharedNodeSet { return SharedNodeSet(s) }

// Has reports whether the set holds a node. No set holds NoNode.
func (s NodeSet) Has(node int32) bool { return node >= 0 && s[node/64]&(1<<(node%64)) != 0 }

// Add puts a node into the set. It ignores NoNode.
func (s NodeSet) Add(node int32) {
	if node >= 0 {
		s[node/64] |= 1 << (node % 64)
	}
}

// Remove takes a node out of the set.
func (s NodeSet) Remove(node int32) {
	if node >= 0 {
		s[node/64] &^= 1 << (node % 64)
	}
}

// First returns the set's first node, or NoNode.
func (s NodeSet) First() int32 {
	for node := range s.All() {
		return node
	}
	return NoNode
}

// Clone returns a copy that may be changed.
func (s NodeSet) Clone() NodeSet { return slices.Clone(s) }

// Keep removes the nodes that are not in other, and returns s.
func (s NodeSet) Keep(other AnyNodeSet) NodeSet {
	for i := range s {
		s[i] &= other[i]
	}
	return s
}

// Include adds the nodes of other, and returns s.
func (s NodeSet) Include(other AnyNodeSet) NodeSet {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

// Exclude removes the nodes of other, and returns s.
func (s NodeSet) Exclude(other AnyNodeSet) NodeSet {
	for i := range s {
		s[i] &^= other[i]
	}
	return s
}

// Intersects reports whether the sets share a node.
func (s NodeSet) Intersects(other AnyNodeSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

// Within reports whether every node of s is in other.
func (s NodeSet) Within(other AnyNodeSet) bool {
	for i := range s {
		if s[i]&^other[i] != 0 {
			return false
		}
	}
	return true
}

// Empty reports whether the set holds no node.
func (s NodeSet) Empty() bool { return !s.Intersects(s) }

// Count returns the number of nodes.
func (s NodeSet) Count() int { return s.CountShared(s) }

// CountShared returns the number of nodes that are in both sets.
func (s NodeSet) CountShared(other AnyNodeSet) int {
	count := 0
	for i := range s {
		count += bits.OnesCount64(s[i] & other[i])
	}
	return count
}

// All yields the nodes in order.
func (s NodeSet) All() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(int32(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// From yields the nodes in order from the word that holds start, and then those before it.
func (s NodeSet) From(start int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for offset := range s {
			i := (int(start)/64 + offset) % len(s)
			for word := s[i]; word != 0; word &= word - 1 {
				if !yield(int32(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
