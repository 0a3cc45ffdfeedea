package testkit

import (
	"strings"
	"testing"
)

// Says checks a text against fragments. One that starts with "!" must be absent.
func Says(t *testing.T, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if fragment, absent := strings.CutPrefix(fragment, "!"); strings.Contains(text, fragment) == absent {
			t.Errorf("%q is absent: %v, in: %s", fragment, !absent, text)
		}
	}
}
