package secret

import "strings"

// isOfToken has the characters of base64, in both its alphabets.
func isOfToken(c byte) bool {
	return isAlphanumeric(c) || c == '_' || c == '-' || c == '+' || c == '/'
}

// nextRandomWord finds a word that no person would have made up, with the parts that are joined to it.
func nextRandomWord(text string, from int) span {
	for start := from; start < len(text); {
		if !isOfToken(text[start]) {
			start++
			continue
		}
		end := skip(text, start, isOfToken)
		if s := randomPartOf(text, span{start, end}); !s.isEmpty() {
			return s
		}
		start = end
	}
	return span{}
}

// randomPartOf returns the token from its first random part to its last.
// It leaves the folders around them, if those are words.
func randomPartOf(text string, token span) (random span) {
	if strings.HasPrefix(text[token.start:], "_Z") { // This is a symbol of C++.
		return span{}
	}
	keepsHashes := isNameOfSomething(text, token)
	for start := token.start; start < token.end; start++ {
		end := skip(text, start, isAlphanumeric)
		if part := text[start:end]; looksRandom(part) && (!keepsHashes || !consistsOf(part, isHexDigit)) {
			if random.isEmpty() {
				random.start = start
			}
			random.end = end
		}
		start = end
	}
	if random.isEmpty() {
		return span{}
	}
	return widened(text, token, random)
}

func widened(text string, token, random span) span {
	isInFolder := func(c byte) bool { return c != '/' && isOfToken(c) }
	random = span{skipBack(text, random.start, isInFolder), skip(text, random.end, isInFolder)}
	for random.start > token.start+1 {
		start := skipBack(text, random.start-1, isInFolder)
		if isFolder(text[start : random.start-1]) {
			break
		}
		random.start = start
	}
	for random.end < token.end {
		end := skip(text, random.end+1, isInFolder)
		if isFolder(text[random.end+1 : end]) {
			break
		}
		random.end = end
	}
	return span{max(random.start, token.start), random.end}
}

func isFolder(name string) bool {
	return len(name) > 1 && consistsOf(name, func(c byte) bool { return !isUpper(c) })
}

func isHexDigit(c byte) bool { return isDigit(c) || ('a' <= c && c <= 'f') }

// isNameOfSomething is true where a hash names a file, an image, a commit or a container.
func isNameOfSomething(text string, token span) bool {
	hasExtension := token.end+1 < len(text) && text[token.end] == '.' && isLower(text[token.end+1])
	if hasExtension || strings.Contains(text[token.start:token.end], "/") {
		return true
	}
	near := text[max(token.start-len(`container: \"`), 0):token.start]
	end := skipBack(near, len(near), func(c byte) bool { return !isAlphanumeric(c) })
	before := near[skipBack(near, end, isAlphanumeric):end]
	return isOneOf(before, "sha256", "sha1", "md5", "digest", "checksum",
		"commit", "revision", "ref", "sandbox", "container", "task", "id", "for")
}

// looksRandom is true if too little of a long word is made of pieces that can be spoken.
// A longer name has more real words.
// A number is not random, and neither is one letter that is repeated.
// The hashes in the names of Pods and machines have one case, and are shorter than a secret of one case.
func looksRandom(word string) bool {
	const shortest, shortestOfOneCase = 12, 20
	if len(word) < shortest || consistsOf(word, isDigit) || 2*strings.Count(word, word[len(word)/2:][:1]) > len(word) {
		return false
	}
	hasOneCase := consistsOf(word, func(c byte) bool { return !isUpper(c) }) ||
		consistsOf(word, func(c byte) bool { return !isLower(c) })
	if hasOneCase && len(word) < shortestOfOneCase {
		return false
	}
	if consistsOf(word, isHexDigit) {
		return true
	}
	spoken, acronym := 0, 0
	for start := 0; start < len(word); {
		piece := word[start:endOfPiece(word, start)]
		isAcronym := consistsOf(piece, isUpper)
		switch {
		case isDigit(piece[0]):
		case isAcronym && !hasOneCase && len(piece) <= len("CUDAOOM"):
			acronym = max(acronym, len(piece))
		case canBeSpoken(piece):
			spoken += len(piece)
		}
		start += len(piece)
	}
	if spoken >= len("Error") { // The name of a class has real words beside its acronym.
		spoken += acronym
	}
	if len(word) < shortestOfOneCase {
		return 5*spoken < 3*len(word)
	}
	return 4*spoken < 3*len(word)
}

// endOfPiece splits a word where its case changes: HTTPError2 has the pieces HTTP, Error and 2.
func endOfPiece(word string, start int) int {
	if isDigit(word[start]) {
		return skip(word, start, isDigit)
	}
	capitals := skip(word, start, isUpper)
	end := skip(word, capitals, isLower)
	if capitals > start+1 && end > capitals {
		return capitals - 1
	}
	return end
}

// canBeSpoken is true of letters that open as a word can, with enough vowels and no long run of consonants.
func canBeSpoken(letters string) bool {
	const shortest, mostConsonants = 3, 4
	vowels, consonants := 0, 0
	for i := range len(letters) {
		c := letters[i] | 0x20
		consonants++
		if isVowel(c) {
			vowels, consonants = vowels+1, 0
		}
		isLoneQ := c == 'q' && i+1 < len(letters) && strings.IndexByte("uwl", letters[i+1]|0x20) < 0
		if consonants > mostConsonants || isLoneQ {
			return false
		}
	}
	if len(letters) < shortest || 6*vowels < len(letters) {
		return false
	}
	first, second := letters[0]|0x20, letters[1]|0x20
	return isVowel(first) || isVowel(second) || first == 's' || strings.IndexByte("hlrw", second) >= 0
}

func isVowel(c byte) bool { return strings.IndexByte("aeiouy", c) >= 0 }
