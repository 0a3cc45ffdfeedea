package cluster

import "sync/atomic"

// Spare keeps one large slice from one scrape for the next, so that the garbage collector runs less often.
// A sync.Pool would hide it from a scrape on another processor. The zero value is ready, and safe for concurrent use.
type Spare[T any] struct{ kept atomic.Pointer[[]T] }

// Take returns a slice of zero values. It lets go of a kept one that is far too large.
func (s *Spare[T]) Take(length int) []T {
	if kept := s.kept.Swap(nil); kept != nil && length <= cap(*kept) && cap(*kept) <= 2*length {
		return (*kept)[:length]
	}
	return make([]T, length, length+length/32)
}

// Return takes back a slice that nothing refers to any more.
func (s *Spare[T]) Return(slice []T) {
	clear(slice[:cap(slice)])
	s.kept.Store(&slice)
}
