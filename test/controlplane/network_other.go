//go:build !linux

package controlplane

import "testing"

// InOwnNetwork skips the test, since only Linux has network namespaces.
func InOwnNetwork(t *testing.T) bool {
	t.Skip("it needs a network namespace")
	return false
}
