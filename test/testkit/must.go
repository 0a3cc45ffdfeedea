// Package testkit holds the small helpers that the tests of several packages share.
package testkit

// Must panics on an error.
func Must(err error) {
	if err != nil {
		panic(err)
	}
}

// Get returns the value, or panics on an error.
func Get[T any](value T, err error) T {
	Must(err)
	return value
}
