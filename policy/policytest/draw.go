package policytest

import "pgregory.net/rapid"

// oneOf shrinks toward the first choice.
func oneOf[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

func rarely(t *rapid.T, label string) bool {
	return oneOf(t, label, false, false, false, true)
}

func sometimes[T any](t *rapid.T, label string, values *rapid.Generator[T]) *T {
	if !rapid.Bool().Draw(t, "has "+label) {
		return nil
	}
	value := values.Draw(t, label)
	return &value
}
