package cluster

import (
	"slices"
	"testing"
)

func TestASpareIsReusedOnlyWhenItFits(t *testing.T) {
	for length, wantReused := range map[int]bool{100: true, 102: true, 60: true, 40: false, 200: false} {
		var spare Spare[int]
		first := spare.Take(100)
		for i := range first {
			first[i] = 1
		}
		spare.Return(first[:10])
		second, third := spare.Take(length), spare.Take(length)
		if reused := &second[0] == &first[0]; reused != wantReused || len(second) != length {
			t.Errorf("for %d: got %d, reused: %t", length, len(second), reused)
		}
		if slices.Contains(second, 1) {
			t.Errorf("for %d: old values are left", length)
		}
		if &third[0] == &second[0] {
			t.Errorf("for %d: two takers share one slice", length)
		}
	}
}
