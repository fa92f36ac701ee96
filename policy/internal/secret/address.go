package secret

import "strings"

// nextUserPart finds what stands before the @ of an address, as in https://TOKEN@host and app:PASSWORD@tcp(db).
func nextUserPart(text string, from int) span {
	for {
		offset := strings.IndexByte(text[from:], '@')
		if offset < 0 {
			return span{}
		}
		start := from + skipBack(text[from:], offset, isVisible)
		end := skip(text[:min(len(text), from+offset+longestWeighed)], from+offset, isVisible)
		if s := userPartOf(text[start:end]); !s.isEmpty() {
			return span{start + s.start, start + s.end}
		}
		from = end
	}
}

// userPartOf reads one word, which may hold several addresses, and returns the first user part.
func userPartOf(word string) span {
	const afterScheme = "://"
	if !strings.Contains(word, afterScheme) {
		return passwordOf(word)
	}
	for rest := word; ; {
		_, after, found := strings.Cut(rest, afterScheme)
		if !found {
			return span{}
		}
		address, _, _ := strings.Cut(after, afterScheme)
		if length := lengthOfUser(address); length > 0 {
			start := len(word) - len(after)
			return span{start, start + length}
		}
		rest = after
	}
}

// lengthOfUser reads what follows a URL's scheme. A password may hold any character, also / and @.
func lengthOfUser(address string) int {
	authority := address
	if end := strings.IndexAny(address, `/?"'`); end >= 0 {
		authority = address[:end]
	}
	user, _, _ := strings.Cut(authority, "@")
	_, afterColon, hasColon := strings.Cut(user, ":")
	isPort := user == authority && (consistsOf(afterColon, isDigit) || strings.HasPrefix(authority, "["))
	if !hasColon || isPort {
		return max(strings.LastIndexByte(authority, '@'), 0)
	}
	// An @ in the path cannot be told from one in the password, so it is safer to take the last.
	first := strings.IndexByte(address, '@')
	if closing := strings.IndexAny(address[first+1:], `"'`); closing >= 0 {
		address = address[:first+1+closing]
	}
	return strings.LastIndexByte(address, '@')
}

// passwordOf reads an address that has no scheme. An image's name:tag@digest has the same form.
func passwordOf(word string) span {
	at := strings.LastIndexByte(word, '@')
	opening := strings.LastIndexAny(word[:at], `"'`) + 1
	colon, host := strings.IndexByte(word[opening:at], ':'), word[at+1:]
	if colon <= 0 || host == "" || strings.HasPrefix(host, "sha256:") || strings.Contains(word[opening:at], "::") {
		return span{}
	}
	return span{opening + colon + 1, at}
}
