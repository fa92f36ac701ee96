// Package secret hides the credentials in text that a program wrote.
//
// It goes by shape, because no list of known tokens is complete. Each shape has a file:
//
//	address.go   the user part of a URL or a connection string
//	named.go     the value of a key, a variable or a flag that is named as a credential
//	random.go    a word that looks random
//
// A secret that has none of these shapes, such as a plain word with no name before it, is not found.
package secret

import "strings"

const placeholder = "***"

// span is a part of a text, from start up to end. The zero span stands for none.
type span struct{ start, end int }

func (s span) isEmpty() bool { return s.end <= s.start }

// Mask returns the text with *** in place of each credential. Its time is linear in the length of the text.
// If it finds no credential, it returns the text as it is. Otherwise it also drops the text's colours.
func Mask(text string) string {
	plain := WithoutColours(text)
	masked := plain
	// The shapes that know where a value ends come first. A random word is often only a part of a value.
	for _, next := range [...]func(text string, from int) span{
		nextPrivateKey, nextUserPart, nextNamedValue, nextRandomWord,
	} {
		masked = hideAll(masked, next)
	}
	if masked == plain {
		return text
	}
	return masked
}

func hideAll(text string, next func(text string, from int) span) string {
	var out []byte
	copied := 0
	for s := next(text, 0); !s.isEmpty(); s = next(text, copied) {
		out = append(append(out, text[copied:s.start]...), placeholder...)
		copied = s.end
	}
	if copied == 0 {
		return text
	}
	return string(append(out, text[copied:]...))
}

// WithoutColours drops the escape sequences with which a program colours its text or moves the cursor.
func WithoutColours(text string) string {
	const opening = "\x1b["
	if !strings.Contains(text, opening) {
		return text
	}
	var out strings.Builder
	for text != "" {
		before, sequence, _ := strings.Cut(text, opening)
		out.WriteString(before)
		text = strings.TrimLeft(sequence, "0123456789;:?")
		if text != "" && isLetter(text[0]) {
			text = text[1:]
		}
	}
	return out.String()
}

// nextPrivateKey finds the body of a PEM block that holds a key.
// A block that was cut short runs to the end of the text.
func nextPrivateKey(text string, from int) span {
	const dashes = "-----"
	for {
		_, rest, found := strings.Cut(text[from:], dashes+"BEGIN ")
		label, body, _ := strings.Cut(rest, dashes)
		if !found {
			return span{}
		}
		from = len(text) - len(body)
		if !strings.Contains(label, "PRIVATE KEY") {
			continue
		}
		if key, _, _ := strings.Cut(body, dashes+"END "); key != "" {
			return span{from, from + len(key)}
		}
	}
}

func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isLetter(c byte) bool       { return isLower(c) || isUpper(c) }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isQuote(c byte) bool        { return c == '"' || c == '\'' || c == '`' }
func isVisible(c byte) bool      { return c > ' ' }

// skip returns the position of the first byte, from that one on, that is not of the class.
func skip(text string, from int, isOfClass func(byte) bool) int {
	for from < len(text) && isOfClass(text[from]) {
		from++
	}
	return from
}

// skipBack returns where the bytes of the class begin that come just before that position.
func skipBack(text string, end int, isOfClass func(byte) bool) int {
	for end > 0 && isOfClass(text[end-1]) {
		end--
	}
	return end
}

func consistsOf(text string, isOfClass func(byte) bool) bool {
	return skip(text, 0, isOfClass) == len(text)
}

func isOneOf(word string, words ...string) bool {
	for _, other := range words {
		if len(word) == len(other) && strings.EqualFold(word, other) {
			return true
		}
	}
	return false
}
