package oneline

import (
	"slices"
	"strings"
)

const masked = "***"

// Mask replaces the credentials in the text: the value of a flag, a variable or a key that is named as one,
// the password in a URL, and the tokens that are known by how they begin. It cannot find a secret that looks like any other word.
func Mask(text string) string {
	var out strings.Builder
	var before string
	copied, endOfBefore := 0, 0
	for start := 0; start < len(text); start++ {
		if isSeparator(text[start]) {
			continue
		}
		end := start
		for end < len(text) && !isSeparator(text[end]) {
			end++
		}
		word, between := text[start:end], text[endOfBefore:start]
		isPassword := between == ":" && strings.HasPrefix(before, "//") && strings.HasPrefix(text[end:], "@")
		if isPassword || isToken(word) || isValueOf(before, between, word) {
			out.WriteString(text[copied:start] + masked)
			end = endOfValue(text, start, end, isPassword)
			copied = end
		}
		before, endOfBefore, start = word, end, end
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

func isSeparator(c byte) bool { return c <= ' ' || strings.IndexByte(`"'=:,;&?@()[]{}\`, c) >= 0 }

// endOfValue goes on to the closing quote or the next space, because a password may hold any character.
func endOfValue(text string, start, end int, isInURL bool) int {
	closers := " \t\r\n\"'&,"
	if start > 0 && (text[start-1] == '"' || text[start-1] == '\'') {
		closers = text[start-1:start] + "\n"
	}
	if isInURL {
		return end
	}
	if length := strings.IndexAny(text[end:], closers); length >= 0 {
		return end + length
	}
	return len(text)
}

// isValueOf reports whether the word is the value of a credential with that name. Kubernetes' own messages, such as
// `secret "creds" not found` and `failed to fetch token: timed out`, name no value.
func isValueOf(name, between, word string) bool {
	switch {
	case name == "Bearer", name == "Basic":
		return between == " " && looksRandom(word)
	case !isNamedAsCredential(name):
		return false
	case strings.Trim(between, `"' \`) == "=", strings.HasPrefix(name, "-") && !strings.HasPrefix(word, "--"):
		return true
	case strings.Trim(between, `"' \`) == ":":
		return strings.ContainsAny(between[:1], `"'\`) || looksRandom(word) || strings.HasSuffix(strings.ToLower(name), "password")
	}
	return false
}

func isNamedAsCredential(name string) bool {
	endsIn := func(suffix string) bool {
		return len(name) >= len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix)
	}
	return slices.ContainsFunc([]string{
		"password", "passwd", "passphrase", "secret", "token", "apikey", "accesskey", "accountkey", "secretkey", "-key", "_key", "credential", "credentials",
		"signature", "-auth", "_auth", "_pass", "-pass", "_pwd",
	}, endsIn) || name == "sig" || name == "key" || name == "pwd"
}

func looksRandom(word string) bool {
	const shortest = 8
	return len(word) >= shortest && strings.ContainsAny(word, "0123456789") && !strings.HasPrefix(word, "/")
}

// isToken knows the tokens of Hugging Face, OpenAI, GitHub, GitLab, Slack, AWS and Google, and JSON Web Tokens.
func isToken(word string) bool {
	const shortest = 20
	return len(word) >= shortest && !strings.Contains(word[:shortest], ".") && slices.ContainsFunc([]string{
		"hf_", "sk-", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "AKIA", "ASIA", "AIza", "eyJ",
	}, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}
