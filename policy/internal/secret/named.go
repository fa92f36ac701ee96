package secret

import (
	"cmp"
	"strings"
)

// nextNamedValue finds the whole value that goes with the name of a credential.
func nextNamedValue(text string, from int) span {
	var before, passwordFlags string
	for start := from; start < len(text); {
		if !isOfName(text[start]) {
			start++
			continue
		}
		end := skip(text, start, isOfName)
		name := text[start:end]
		value := valueOfFlag(text, span{start, end}, passwordFlags)
		if value.isEmpty() {
			value = valueOfName(text, span{start, end}, before)
		}
		if !value.isEmpty() {
			return value
		}
		before, passwordFlags, start = name, cmp.Or(passwordFlagsOf(name), passwordFlags), end
	}
	return span{}
}

// valueOfFlag reads the flags whose names do not tell: -u USER:PASSWORD, and those with one letter.
func valueOfFlag(text string, name span, passwordFlags string) span {
	flag := text[name.start:name.end]
	if len(flag) < 2 || flag[0] != '-' {
		return span{}
	}
	takesUser := flag == "-u" || flag == "--user" || flag == "--proxy-user"
	takesPassword := passwordFlags != "" && flag[1] == passwordFlags[0]
	if takesPassword && len(flag) > 2 {
		return bareValue(text, name.start+2)
	}
	if !takesUser && !takesPassword {
		return span{}
	}
	_, start := linkAfter(text, name.end)
	value := valueAt(text, start)
	user, _, hasPassword := strings.Cut(text[value.start:min(value.end, value.start+longestWeighed)], ":")
	switch {
	case strings.HasPrefix(user, "-"):
		return span{}
	case takesPassword:
		return value
	case hasPassword && !consistsOf(user, isDigit): // Digits are a user and a group.
		return span{value.start + len(user) + 1, value.end}
	}
	return span{}
}

// valueOfName weighs what the name means against how the value is joined to it, and what the value looks like.
func valueOfName(text string, name span, before string) span {
	word := text[name.start:name.end]
	m := meaningOf(word)
	isScheme := word == "Bearer" || word == "bearer" || word == "Basic"
	switch {
	case isScheme, m == mayBeSecret && isOneOf(before, "api", "access", "secret", "license"):
		m = credential
	case word == "BY" && before == "IDENTIFIED":
		m = password
	case m == harmless, word == "PWD", word == "OLDPWD":
		return span{}
	}
	link, start := linkAfter(text, name.end)
	endsAPath := name.start > 0 && text[name.start-1] == '/'
	if link == unlinked || (endsAPath && link != assigned) {
		return span{}
	}
	value := valueAt(text, start)
	shown := text[value.start:min(value.end, value.start+longestWeighed)]
	if word[0] == '-' && !strings.HasPrefix(shown, "--") {
		link = assigned
	}
	// "fetch token: expired" and "GetSecret: Failure responding" are sentences.
	goesOn := strings.HasPrefix(text[value.end:], " ") && consistsOf(shown, isLetter)
	isSentence := consistsOf(word, isLetter) && (consistsOf(word[1:], isLower) || goesOn)
	isQuoted := value.start > start
	var hides bool
	switch {
	case isOneOf(shown, placeholder, "None", "null", "nil", "true", "false"):
	case m == mayBeSecret:
		hides = link != spaced && isGarbled(shown)
	case link == assigned, link == labelled && (m >= password || isQuoted || !isSentence):
		hides = true
	case link == spaced && isOneOf(word, "secret"): // Kubernetes writes: secret "db-v2" not found
	case link == spaced && m == password && isQuoted && !isQuote(text[name.end]):
		hides = true
	case isScheme:
		hides = isGarbled(shown) || len(shown) >= len("authentication!")
	default:
		hides = isGarbled(shown)
	}
	switch {
	case !hides:
		return span{}
	case m == header && !isQuoted:
		value.end = endOfHeader(text, value)
	}
	return value
}

// isGarbled is true of a value that is neither a word, a number nor a path, such as hunter2.
func isGarbled(value string) bool {
	const shortest = 6
	isPath := strings.Contains(value, "/") && !strings.HasSuffix(value, "=")
	if len(value) < shortest || isPath || skip(value, 0, func(c byte) bool { return !isLetter(c) }) == len(value) {
		return false
	}
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool {
		return r == '_' || r == '-' || r == '.' || r == ' '
	}) {
		hasDigit, hasSymbol := strings.ContainsAny(part, "0123456789"), strings.ContainsAny(part, "!@#$%^&*+")
		if len(part) >= shortest && (hasDigit || hasSymbol) && !consistsOf(part, isDigit) {
			return true
		}
	}
	return false
}
