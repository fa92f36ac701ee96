package output

import (
	"strings"
	"unicode"
)

// level is how grave a logger says that its line is.
type level uint8

const (
	noLevel level = iota
	infoLevel
	warningLevel
	errorLevel
)

// levelNamed also knows the numbers of pino and bunyan.
func levelNamed(name string) level {
	var capitals [len("CRITICAL")]byte
	if len(name) > len(capitals) {
		return noLevel
	}
	for i := range len(name) {
		capitals[i] = byte(unicode.ToUpper(rune(name[i])))
	}
	switch string(capitals[:len(name)]) {
	case "TRACE", "DEBUG", "INFO", "NOTICE", "NOTE", "DBG", "INF", "10", "20", "30":
		return infoLevel
	case "WARN", "WARNING", "WRN", "40":
		return warningLevel
	case "ERROR", "ERR", "SEVERE", "CRITICAL", "CRIT", "FATAL", "FTL", "PANIC", "50", "60":
		return errorLevel
	}
	return noLevel
}

// levelIn finds a level among the first words of a line, and returns the rest of the line after it.
// A level is in capitals, in square brackets, or is glog's letter before the date.
func levelIn(text string) (_ level, rest string) {
	if l := levelOfGlog(strings.TrimPrefix(text, "[")); l != noLevel {
		_, rest, _ = strings.Cut(text, "] ")
		return l, rest
	}
	const longestPrefix, mostPlainWords = 90, 2
	plainWords := 0
	for start := 0; start < min(len(text), longestPrefix) && plainWords <= mostPlainWords; start++ {
		end := start
		for end < len(text) && isLetter(text[end]) {
			end++
		}
		word := text[start:end]
		if len(word) < len("ERR") {
			start = end
			continue
		}
		before, after := byteAt(text, start-1), byteAt(text, end)
		isApart := strings.IndexByte(" \t[]|:-!(", before) >= 0 && strings.IndexByte(" \t[]|:-!)", after) >= 0
		if isApart && (word[1] < 'a' || (before == '[' && after != ':')) {
			if l := levelNamed(word); l != noLevel {
				return l, strings.TrimLeft(text[end:], " \t]|:-!")
			}
		}
		if before == ' ' && after == ' ' {
			plainWords++
		}
		start = end
	}
	return noLevel, text
}

// byteAt takes all that lies outside the text for a space.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return ' '
	}
	return text[i]
}

// levelOfGlog knows "E0110 10:30:00", "E110 10:30:00" and "E ProcessGroupNCCL.cpp:475]".
func levelOfGlog(text string) level {
	date := lengthOfDigitsAnd(text[min(len(text), 1):], "")
	file, _, _ := strings.Cut(text[min(len(text), 2):], " ")
	isGlog := byteAt(text, 1+date) == ' ' && (date >= 3 || (date == 0 && strings.Contains(file, ".c")))
	switch {
	case !isGlog:
	case text[0] == 'I':
		return infoLevel
	case text[0] == 'W':
		return warningLevel
	case text[0] == 'E', text[0] == 'F':
		return errorLevel
	}
	return noLevel
}
