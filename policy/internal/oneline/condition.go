package oneline

import "strings"

// The limits of a metav1.Condition.
const (
	maxReason  = 1024
	maxMessage = 32 * 1024
)

// Reason makes the text a valid reason of a condition. If it does not begin with a letter, it gets the prefix.
func Reason(text, prefix string) string {
	text = strings.Map(func(r rune) rune {
		if isLetter(r) || ('0' <= r && r <= '9') {
			return r
		}
		return '_'
	}, text)
	if text == "" || !isLetter(rune(text[0])) {
		text = prefix + text
	}
	return text[:min(len(text), maxReason)]
}

// ForCondition cuts the text to the length that a condition's message may have.
func ForCondition(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxMessage)], "")
}

func isLetter(r rune) bool { return ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') }
