package output

import (
	"strings"

	"github.com/jobverdict/jobverdict/policy/internal/secret"
)

// This file is the last stage. The phrases give a line its symptom.

// said is what one line of an error says.
type said struct {
	text    string
	symptom Symptom
	role    role
	hints   hints
	// at is where in the text the telling words begin.
	at int
	// isVague means that its words name no cause. isHeading means that the reason is on the next line.
	isVague, isHeading bool
}

// read names the symptom of a line. An exception that no phrase knows is an error of the program.
func read(text string, isException bool) said {
	s, class := said{text: text}, exceptionClass(text)
	// Its message may quote anything, such as a key that was not found.
	if s.symptom = symptomOfClass(class); s.symptom != "" {
		return s
	}
	found := scan(text, class == "ValueError" || class == "AssertionError")
	s.symptom, s.role, s.hints, s.at = found.symptom, found.role, found.hints, found.at
	s.isVague = found.weight <= weightOfEpilogue
	if found.weight == weightOfConnection && found.has(ofCollective) {
		s.symptom = PeerLost
	}
	if isException && s.symptom == "" && s.role != epilogue {
		s.symptom = ProgramError
	}
	s.isHeading = (s.isVague || s.role == fatal) && s.role != epilogue &&
		(strings.HasSuffix(text, ":") || strings.HasSuffix(text, " aborted!") || strings.Contains(text, " Error in "))
	return s
}

// isTelling reports whether a line that is no error by its shape is one by its words.
func (s *said) isTelling(of shape) bool {
	switch {
	case s.role == signalled, s.role == epilogue:
		return of != chatter
	case of == chatter, of == warning && !s.hints.has(ofFatal):
		return false
	case s.hints.has(ofPass), s.hints.has(ofHarmless) && !s.hints.has(ofFatal):
		return false
	case s.symptom == NetworkError: // "Connection closed" is also how a program says goodbye.
		return s.hints.has(ofFailure)
	}
	return s.symptom != "" || s.hints.has(ofFailure)
}

// symptomOfClass has the classes that tell the symptom whatever their message is.
func symptomOfClass(class string) Symptom {
	switch class {
	case "KeyError", "AttributeError", "NameError", "IndexError", "SyntaxError", "IndentationError", "ZeroDivisionError",
		"UnboundLocalError", "NotImplementedError", "RecursionError", "FloatingPointError", "JSONDecodeError",
		"UnicodeDecodeError", "ReferenceError", "NullPointerException", "ClassCastException", "NumberFormatException",
		"ArrayIndexOutOfBoundsException", "StackOverflowError", "ConfigKeyError", "ConfigAttributeError":
		return ProgramError
	case "FileNotFoundError", "ModuleNotFoundError", "ClassNotFoundException",
		"NoClassDefFoundError", "NoSuchFileException":
		return MissingFile
	case "MemoryError", "_ArrayMemoryError":
		return HostMemory
	}
	return ""
}

// longestExcerpt keeps an excerpt fit for a summary. A launcher can repeat a whole command in its last line.
const longestExcerpt = 400

// excerpt masks the line before it cuts it, so that no credential is parted from its name.
func (s *said) excerpt() string {
	text := secret.Mask(s.text)
	if len(text) <= longestExcerpt {
		return text
	}
	if at := min(len(secret.Mask(s.text[:s.at])), len(text)-1); at > longestExcerpt/2 {
		text = text[at:]
	}
	return strings.ToValidUTF8(text[:min(len(text), longestExcerpt)], "")
}

// Refusal is what was refused, in an excerpt with the symptom AccessDenied.
type Refusal int

// The sorts of refusal.
const (
	OfAPermission Refusal = iota
	OfACredential
	OfAFile
)

// IsRefusedConnection reports whether the excerpt says that nothing was listening.
func IsRefusedConnection(excerpt string) bool {
	text := strings.ToLower(excerpt)
	return strings.Contains(text, "refused") || strings.Contains(text, "couldn't connect")
}

// RefusalIn says what was refused. Advice can then name that without quoting the log.
func RefusalIn(excerpt string) Refusal {
	switch found := scan(excerpt, false); {
	case found.has(ofCredential):
		return OfACredential
	case found.has(ofFileMode):
		return OfAFile
	}
	return OfAPermission
}
