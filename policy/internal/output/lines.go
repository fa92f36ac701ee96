package output

import (
	"cmp"
	"iter"
	"strings"
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/secret"
)

// This file is the first stage. It cuts the text into lines, and takes off what terminals,
// clocks and launchers have added.

// line is one line as the program printed it.
type line struct {
	// text has no space at either end.
	text string
	// tag is the name that a launcher gave the worker which printed the line. It is empty if there is none.
	tag        string
	isIndented bool
	// level is that of a structured line. The level of any other line is still in its text.
	level level
}

// linesOf yields the lines with their offsets in the text, and leaves out the blank ones.
// A carriage return ends a line too, so a progress bar yields one line for each time that it was drawn.
func linesOf(text string) iter.Seq2[int, line] {
	return func(yield func(int, line) bool) {
		offset := 0
		for whole := range strings.Lines(text) {
			for raw, rest := "", whole; rest != ""; {
				raw, rest, _ = strings.Cut(rest, "\r")
				l := clean(raw)

				inner, isStructured := unwrap(l)
				if !isStructured {
					bar, rest := cutBar(l)
					inner = []line{bar, rest}
				}
				for _, l := range inner {
					if l.text != "" && !yield(offset, l) {
						return
					}
				}
			}
			offset += len(whole)
		}
	}
}

// startOfLast returns where the text's last lines begin.
// Indented lines do not count, because a stack trace can have hundreds.
func startOfLast(text string, lines int) int {
	start := len(text)
	for lines > 0 && start > 0 {
		start = strings.LastIndexByte(text[:start-1], '\n') + 1
		if text[start] > ' ' {
			lines--
		}
	}
	return start
}

func clean(raw string) (l line) {
	const noBreakSpace = "\u00a0"
	text := secret.WithoutColours(raw)
	if strings.IndexByte(text, noBreakSpace[0]) >= 0 {
		text = strings.ReplaceAll(text, noBreakSpace, " ")
	}
	// Each of a runtime, a launcher and a logger may have put something before the line.
	const mostPrefixes = 6
	for i := 0; i < mostPrefixes && !strings.HasPrefix(text, "  "); i++ {
		length := lengthOfTime(text)
		if length == 0 {
			length = lengthOfTag(text)
			l.tag = cmp.Or(text[:length], l.tag)
		}
		if length == 0 {
			break
		}
		text = text[length:]
		// Some launchers put no space after their prefix, so two spaces stay as an indent.
		if hasAnyPrefix(text, " ", "\t") && !strings.HasPrefix(text, "  ") {
			text = text[1:]
		}
	}
	if inside, isBoxed := strings.CutPrefix(text, "│ "); isBoxed && !strings.HasSuffix(text, "│") { // Terraform
		text = inside
	}
	l.text, l.isIndented = strings.TrimSpace(text), strings.HasPrefix(text, "  ") || strings.HasPrefix(text, "\t")
	return l
}

// lengthOfTime knows 10:30:00, with a date before it or not, and in square brackets or not.
func lengthOfTime(text string) int {
	start := len(text) - len(strings.TrimPrefix(text, "["))
	end := start + lengthOfDigitsAnd(text[start:], "-/")
	if end-start >= len("26/01/10") && end+1 < len(text) && (text[end] == 'T' || text[end] == ' ') {
		end++
	} else {
		end = start
	}
	clock := text[end : end+lengthOfDigitsAnd(text[end:], ":.,+-Z")]
	if len(clock) < len(time.TimeOnly) || clock[2] != ':' || clock[5] != ':' {
		return 0
	}
	end += len(clock)
	switch {
	case start == 0:
		return end
	case strings.HasPrefix(text[end:], "]"):
		return end + 1
	}
	return 0
}

func lengthOfDigitsAnd(text, others string) (length int) {
	for length < len(text) && (isDigit(text[length]) || (length > 0 && strings.IndexByte(others, text[length]) >= 0)) {
		length++
	}
	return length
}

// lengthOfTag knows the tags that launchers put before each line of a worker:
//
//	[rank3]: [default0]: [1,0]<stderr>: (TrainWorker pid=41) 3: worker-1:
func lengthOfTag(text string) int {
	const longest = 60
	head := text[:min(len(text), longest)]
	if strings.HasPrefix(head, "(") {
		if closing := strings.IndexByte(head, ')'); closing > 0 && strings.Contains(head[:closing], "pid=") {
			return closing + 1
		}
		return 0
	}
	name, rest, hasColon := strings.Cut(head, ":")
	if !hasColon || name == "" || strings.IndexByte(name, ' ') >= 0 {
		return 0
	}
	last := name[len(name)-1]
	isBracketed := name[0] == '[' && (last == ']' || last == '>') && strings.ContainsAny(name, "0123456789")
	isRankOrHost := lengthOfDigitsAnd(name, ".") == len(name) ||
		(isDigit(last) && strings.Contains(name, "-") && !strings.ContainsAny(name, "/."))
	if isBracketed || (isRankOrHost && (rest == "" || rest[0] == ' ')) {
		return len(name) + 1
	}
	return 0
}

// cutBar parts a progress bar from what was printed after it.
// A bar ends in no line break, so the next line goes on from it.
func cutBar(l line) (bar, rest line) {
	if !strings.Contains(l.text, "]") {
		return line{}, l
	}
	for _, ending := range [...]string{"it/s", "s/it"} {
		at := strings.Index(l.text, ending)
		if at < 0 {
			continue
		}
		if closing := strings.IndexByte(l.text[at:], ']'); closing >= 0 {
			rest, bar = clean(l.text[at+closing+1:]), l
			bar.text = l.text[:at+closing+1]
			return bar, rest
		}
	}
	return line{}, l
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
