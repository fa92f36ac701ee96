package output

import "strings"

// row is one phrase of the table.
type row struct {
	// text is in small letters, and matches at the start of a word in any case. In it, * stands
	// for a few words, # for a digit, ^ for the start of the line and $ for its end.
	text    string
	symptom Symptom
	role    role
	// weight decides between the phrases of one line, because errors wrap each other.
	weight uint8
	hint   hints
}

// role is what a phrase says about the part that its line plays.
type role uint8

const (
	// ordinary leaves that to the line's shape.
	ordinary role = iota
	// epilogue says only that something else has failed.
	epilogue
	// signalled says that a worker was ended by a signal.
	signalled
	// fatal is printed only as the program ends.
	fatal
)

// hints are what a phrase says about its line, beside any symptom.
type hints uint16

func (h hints) has(some hints) bool { return h&some != 0 }

const (
	// ofHarmless marks a line after which the program goes on, and ofFatal one that only looks like that.
	ofHarmless hints = 1 << iota
	ofFatal
	// ofFailure marks the ordinary words for a failure, and ofPass those of a check that has found nothing.
	ofFailure
	ofPass
	// ofRetry says that the program tries again, and ofRecovery that this has worked.
	ofRetry
	ofRecovery
	// ofCredential and ofFileMode say what was refused.
	ofCredential
	ofFileMode
	// ofCollective marks the libraries with which ranks talk to each other. A connection that they lose is a peer's.
	ofCollective
)

// match is the weightiest phrase of a line, and the hints of all its phrases.
type match struct {
	row
	at    int
	hints hints
}

func (m match) has(hint hints) bool { return m.hints.has(hint) }

// byOpening has the table's rows by their first three characters, so that a line is read only once.
// It is never changed after this.
var byOpening = func() (index [1 << 15][]row) {
	for _, r := range table() {
		key := opening(strings.TrimPrefix(r.text, "^"))
		index[key] = append(index[key], r)
	}
	return index
}()

// opening ignores case, because it takes only the five lowest bits of each character.
func opening(text string) int { return int(text[0]&31)<<10 | int(text[1]&31)<<5 | int(text[2]&31) }

// scan reads both ends of a long line, because an error begins with its kind and ends with its cause.
func scan(text string, skipsQuotes bool) (m match) {
	const ends = 600
	for i := 0; i+3 <= len(text); i++ {
		if i == ends && len(text) > 2*ends {
			i = len(text) - ends
		}
		c := text[i]
		if skipsQuotes && (c == '\'' || c == '"') && i > 0 && text[i-1] == ' ' {
			i += strings.IndexByte(text[i+1:min(len(text), i+ends)], c) + 1
			continue
		}
		if !isLetter(c) && !isDigit(c) {
			continue
		}
		rows := byOpening[opening(text[i:])]
		for r := range rows {
			m.try(&rows[r], text, i)
		}
		for i+1 < len(text) && i+1 != ends && (isLetter(text[i+1]) || isDigit(text[i+1])) {
			i++
		}
	}
	return m
}

func (m *match) try(r *row, text string, at int) {
	pattern, opensLine := strings.CutPrefix(r.text, "^")
	if (r.weight <= m.weight && r.hint&^m.hints == 0) || (opensLine && at > 0) || !beginsWith(text[at:], pattern) {
		return
	}
	m.hints |= r.hint
	if r.weight > m.weight {
		m.row, m.at = *r, at
	}
}

func beginsWith(text, pattern string) bool {
	const fewWords = 120
	for i := range len(pattern) {
		switch want := pattern[i]; {
		case want == '$':
			return i == len(text)
		case want == '*':
			for skipped := i; skipped < min(len(text), i+fewWords); skipped++ {
				if beginsWith(text[skipped:], pattern[i+1:]) {
					return true
				}
			}
			return false
		case i == len(text):
			return false
		case want == text[i], want == '#' && isDigit(text[i]), isLetter(want) && want == text[i]|0x20:
		default:
			return false
		}
	}
	return true
}
