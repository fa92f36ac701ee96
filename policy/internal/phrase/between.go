package phrase

import "strings"

// Between returns the text from the first opening to the next closing, or nothing.
func Between(text, opening, closing string) string {
	_, rest, _ := strings.Cut(text, opening)
	inside, _, _ := strings.Cut(rest, closing)
	return inside
}
