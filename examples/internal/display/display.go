// Package display keeps text from a cluster safe to show.
package display

import (
	"strings"
	"unicode"
)

// Printable keeps text on one line, and keeps it from steering a terminal.
func Printable(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool {
		return r == ' ' || !unicode.IsPrint(r)
	}), " ")
}

// Short is Printable, cut to about that many characters. It cuts the middle, because runtimes put the cause at the end.
func Short(text string, limit int) string {
	runes := []rune(Printable(text))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit/4]) + " ... " + string(runes[len(runes)-limit*3/4:])
}
