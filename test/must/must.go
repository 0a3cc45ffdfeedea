// Package must ends a test whose own set-up fails.
package must

// Succeed panics on an error.
func Succeed(err error) {
	if err != nil {
		panic(err)
	}
}

// Get returns the value, or panics on an error.
func Get[T any](value T, err error) T {
	Succeed(err)
	return value
}
