package finding

// Sealed holds a value that only the packages of this module can take out again.
//
// A cause.Evidence is a Sealed around the unexported type that makes findings. That lets
// packages judge and incident call the methods of that type, without any of them becoming public.
type Sealed[T any] struct{ value T }

// Seal wraps the value.
func Seal[T any](value T) Sealed[T] { return Sealed[T]{value} }

// Open returns the value in a Sealed, or in a type that is defined as one.
func Open[S ~struct{ value T }, T any](sealed S) T { return Sealed[T](sealed).value }
