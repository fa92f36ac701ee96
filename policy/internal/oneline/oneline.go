// Package oneline makes text that a workload or a runtime wrote fit into a message.
package oneline

import (
	"strings"
	"unicode"

	"github.com/jobverdict/jobverdict/policy/internal/secret"
)

// An Event's note holds 1,024 bytes, and a workload can write 4,096. Runtimes put
// the cause of an error at the end, so most of the room goes to the end.
const (
	keptAtStart = 100
	keptAtEnd   = 300
)

// Whole returns the text as one printable line, and cuts nothing.
func Whole(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool {
		return r == ' ' || !unicode.IsPrint(r)
	}), " ")
}

// Detail returns a colon and the text as one short, printable line, with its credentials masked.
// It returns nothing for blank text.
func Detail(text string) string {
	text = Whole(secret.Mask(text))
	if text == "" {
		return ""
	}
	if len(text) > keptAtStart+keptAtEnd {
		text = text[:keptAtStart] + " ... " + text[len(text)-keptAtEnd:]
	}
	return ": " + strings.ToValidUTF8(text, "")
}
