package secret

import "strings"

// This file finds where the value after a name begins and ends, in the notations of shells, JSON, YAML, XML, Python,
// Go and Ruby.

// link is how a value is joined to its name.
type link int

const (
	unlinked link = iota
	// spaced is a link as in: password hunter2, or: ('password', 'hunter2')
	spaced
	// labelled is a link as in: password: hunter2
	labelled
	// assigned is a link as in: password=hunter2, or: <password>hunter2
	assigned
)

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

// linkAfter reads on from the end of a name, and returns where its value begins.
func linkAfter(text string, end int) (_ link, start int) {
	closed := skip(text, end, func(c byte) bool { return isQuote(c) || c == '\\' || c == ']' })
	at := skip(text, closed, isSpace)
	rest := text[at:]
	after := func(sign string) int { return skip(text, at+len(sign), isSpace) }
	switch {
	case strings.HasPrefix(rest, "=>"), strings.HasPrefix(rest, ":="):
		return assigned, after("=>")
	case strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "::"):
		return unlinked, at
	case strings.HasPrefix(rest, "=") && at == closed:
		// An empty value is followed by a space, and then by something else.
		return assigned, at + 1
	case strings.HasPrefix(rest, "="):
		return assigned, after("=")
	case strings.HasPrefix(rest, ">") && at == end:
		return assigned, at + 1
	case strings.HasPrefix(rest, ":"):
		return labelled, after(":")
	case strings.HasPrefix(rest, ",") && closed > end:
		return linkAfterComma(text, after(","))
	case strings.HasPrefix(rest, "is "):
		return spaced, after("is ")
	case at > closed:
		return spaced, at
	}
	return unlinked, at
}

// linkAfterComma reads the next item of a list, or the value in {"name": "PASSWORD", "value": "hunter2"}.
func linkAfterComma(text string, start int) (link, int) {
	key := skip(text, start, func(c byte) bool { return isQuote(c) || c == '\\' })
	if !strings.HasPrefix(text[key:], "value") {
		return spaced, start
	}
	colon := skip(text, key+len("value"), func(c byte) bool { return isQuote(c) || c == '\\' })
	if !strings.HasPrefix(text[colon:], ":") {
		return spaced, start
	}
	return assigned, skip(text, colon+1, isSpace)
}

// longestWeighed bounds the search for the end of a value. A longer value is hidden up to the end of the text.
const longestWeighed = 256

// valueAt returns the value that begins there, without its quotes or brackets.
func valueAt(text string, start int) span {
	// Python writes b'…' and SecretStr('…'), and JSON inside JSON writes \"…\".
	opening := skip(text[:min(len(text), start+len("SecretStr"))], start, isLetter)
	if opening > start+1 && !strings.HasPrefix(text[opening:], "(") {
		opening = start
	}
	quote := skip(text[:min(len(text), opening+len(`\\\`))], opening, func(c byte) bool { return c == '\\' })
	if quote < len(text) && isQuote(text[quote]) {
		if inside := enclosed(text, quote+1, text[opening:quote+1]); opening == start || inside.end < len(text) {
			return inside
		}
	}
	if opening < len(text) {
		if i := strings.IndexByte("([{", text[opening]); i >= 0 && (opening == start || i == 0) {
			return bracketed(text, opening+1, ")]}"[i:i+1])
		}
	}
	return bareValue(text, start)
}

// enclosed runs up to the closing quote, which a backslash before it disarms.
func enclosed(text string, start int, closing string) span {
	for end := start; end < min(len(text), start+longestWeighed); end++ {
		if strings.HasPrefix(text[end:], closing) {
			return span{start, end}
		}
		if text[end] == '\\' {
			end++
		}
	}
	return span{start, len(text)}
}

// bracketed also takes what clings to the closing bracket, because a password may hold brackets.
func bracketed(text string, start int, closing string) span {
	inside := enclosed(text, start, closing)
	if after := inside.end + 1; after < len(text) && isAlphanumeric(text[after]) {
		inside.end = bareValue(text, after).end
	}
	return inside
}

// bareValue runs up to a space, or to the next item of a query or a connection string.
func bareValue(text string, start int) span {
	end := start
	for end < len(text) && isVisible(text[end]) && !opensNextItem(text, end) {
		end++
		if end-start > longestWeighed {
			return span{start, len(text)}
		}
	}
	return span{start, start + len(strings.TrimRight(text[start:end], `.,;:)]}'"\`+"`"))}
}

func opensNextItem(text string, at int) bool {
	if strings.HasPrefix(text[at:], "</") {
		return true
	}
	if text[at] != '&' && text[at] != ';' && text[at] != ',' {
		return false
	}
	end := skip(text, at+1, isOfName)
	isPadding := strings.HasPrefix(text[end:], "==") || end+1 >= len(text)
	return end > at+1 && strings.HasPrefix(text[end:], "=") && !isPadding
}

// endOfHeader takes in the word after a scheme such as Bearer, and every cookie of a list.
func endOfHeader(text string, value span) int {
	end := value.end
	if consistsOf(text[value.start:end], isLetter) && strings.HasPrefix(text[end:], " ") {
		end = bareValue(text, end+1).end
	}
	for strings.HasPrefix(text[end:], "; ") {
		end = bareValue(text, end+len("; ")).end
	}
	return end
}
