package output

import (
	"cmp"
	"strings"

	"github.com/jobverdict/jobverdict/policy/internal/secret"
)

// role is the part that a line plays in an output.
type role uint8

const (
	none role = iota
	blank
	// frame is a line of a stack trace. It may quote any source code.
	frame
	progress
	// chain says that the exception below it was raised while the one above it was handled.
	chain
	ignoredException
	// epilogue says only that something has failed, as a launcher does after its worker's error.
	epilogue
	// signalled says that a worker was ended by a signal.
	signalled
	// logged is any other line that tells of an error.
	logged
	// exception is the line with which a language's runtime ends a program.
	exception
)

// line is one line of an output, with what it says.
type line struct {
	text    string
	role    role
	symptom Symptom
	// at is where in the text the telling words begin.
	at int
	// isVague is true of an exception whose words name no cause.
	isVague bool
}

// longestExcerpt keeps an excerpt fit for a summary. A launcher can repeat a whole command in its last line.
const longestExcerpt = 400

// excerpt masks the line before it cuts it, so that no credential is parted from its name.
func (l *line) excerpt() string {
	text := secret.Mask(l.text)
	if len(text) <= longestExcerpt {
		return text
	}
	if at := min(len(secret.Mask(l.text[:l.at])), len(text)); at > longestExcerpt/2 {
		text = text[at:]
	}
	end := min(len(text), longestExcerpt)
	for end > 0 && end < len(text) && text[end]&0xc0 == 0x80 { // This byte continues a character.
		end--
	}
	return text[:end]
}

func (l *line) isOfNetwork() bool { return l.symptom == NetworkError || l.symptom == PeerLost }

// isWorkersOwn is true of an error that ends a worker by itself, and that no lost peer brings about.
func (l *line) isWorkersOwn() bool {
	switch l.symptom {
	case DeviceError, DeviceMemory, HostMemory, SharedMemory, DiskFull, StorageError:
		return true
	default:
		return (l.role == exception || (l.role == signalled && l.symptom != Killed)) && !l.isOfNetwork()
	}
}

func classify(raw string) line {
	text := withoutPrefix(raw)
	l := line{text: strings.TrimSpace(text)}
	isIndented := strings.HasPrefix(text, "    ") || strings.HasPrefix(text, "\t")
	switch {
	case l.text == "":
		l.role = blank
	case isIndented && !strings.Contains(text, "(os error "), // Rust indents the cause of an error.
		strings.HasPrefix(l.text, `File "`), strings.HasPrefix(l.text, "frame #"), strings.HasPrefix(l.text, "at "):
		l.role = frame
	default:
		l.readWords()
	}
	return l
}

// withoutPrefix drops the colours, and the tags that launchers put before each line of a worker:
//
//	[rank3]:    [default0]:    [1,0]<stderr>:    (TrainWorker pid=41)
func withoutPrefix(text string) string {
	const longestTag = 60
	for text != "" {
		head, end := text[:min(len(text), longestTag)], -1
		switch text[0] {
		case '\x1b':
			end = strings.IndexByte(head, 'm')
		case '[':
			if colon := strings.IndexByte(head, ':'); colon > 0 && (head[colon-1] == ']' || head[colon-1] == '>') &&
				!strings.Contains(head[:colon], " ") {
				end = colon
			}
		case '(':
			if closing := strings.IndexByte(head, ')'); closing > 0 && strings.Contains(head[:closing], "pid=") {
				end = closing
			}
		}
		if end < 0 {
			break
		}
		text = strings.TrimPrefix(text[end+1:], " ")
	}
	return text
}

func (l *line) readWords() {
	class := exceptionClass(l.text)
	// Its message may quote anything, such as a key that was not found.
	if symptom := symptomOfClass(class); symptom != "" {
		l.role, l.symptom = exception, symptom
		return
	}
	found := scan(l.text, class == "ValueError" || class == "AssertionError")
	if (class == "" && found.has(ofHarmless) && !found.has(ofFatal)) ||
		(class == "" && isWarningOfGlog(l.text) && found.role != signalled) {
		found.row = row{}
	}
	l.role, l.symptom, l.at = found.role, found.symptom, found.at
	if found.weight == weightOfConnection && found.has(ofCollective) {
		l.symptom = PeerLost
	}
	switch {
	case class != "" && (l.role == none || l.role == logged):
		l.role, l.symptom, l.isVague = exception, cmp.Or(l.symptom, ProgramError), found.weight <= weightOfVagueError
	case l.role == none && found.has(ofProgress) && !found.has(ofHarmless):
		l.role = progress
	default:
		l.isVague = found.weight == weightOfVagueError
	}
}

// isWarningOfGlog knows the forms "W0110 10:30:00" and "[W110 10:30:00".
func isWarningOfGlog(text string) bool {
	text = strings.TrimPrefix(text, "[")
	return len(text) > 1 && (text[0] == 'W' || text[0] == 'I') &&
		((text[1] == ' ' && len(text) > 2 && text[2] < 'a') || isDigit(text[1]))
}

// exceptionClass returns the class of the exception that the line begins with, without its package.
// Otherwise it returns nothing.
func exceptionClass(text string) string {
	if thread, isOfThread := strings.CutPrefix(text, `Exception in thread "`); isOfThread {
		_, text, _ = strings.Cut(thread, `" `)
	}
	text = strings.TrimPrefix(strings.TrimPrefix(text, "Caused by: "), "Uncaught ")
	start, end := 0, 0
	for ; end < len(text) && (isLetter(text[end]) || isDigit(text[end]) ||
		text[end] == '_' || text[end] == '.' || text[end] == '$'); end++ {
		if text[end] == '.' {
			start = end + 1
		}
	}
	class, rest := text[start:end], text[end:]
	isNamedAsOne := strings.HasSuffix(class, "Error") || strings.HasSuffix(class, "Exception") ||
		class == "StopIteration" || class == "panic"
	if isNamedAsOne && (rest == "" || rest[0] == ':' || rest[0] == '(' || strings.HasPrefix(rest, " [")) {
		return class
	}
	return ""
}

// symptomOfClass has the classes that tell the symptom whatever their message is.
func symptomOfClass(class string) Symptom {
	switch class {
	case "KeyError", "AttributeError", "TypeError", "NameError",
		"IndexError", "SyntaxError", "IndentationError", "ZeroDivisionError",
		"UnboundLocalError", "NotImplementedError", "RecursionError",
		"FloatingPointError", "JSONDecodeError", "UnicodeDecodeError",
		"ReferenceError", "NullPointerException", "ClassCastException",
		"NumberFormatException", "ArrayIndexOutOfBoundsException",
		"StackOverflowError", "AnalysisException", "ConfigKeyError", "ConfigAttributeError":
		return ProgramError
	case "FileNotFoundError", "ModuleNotFoundError", "ClassNotFoundException",
		"NoClassDefFoundError", "NoSuchFileException":
		return MissingFile
	case "MemoryError", "_ArrayMemoryError":
		return HostMemory
	}
	return ""
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
