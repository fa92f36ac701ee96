package output

import "strings"

// This file says what one line looks like, whatever program printed it.

// shape is the part that a line can play.
type shape uint8

const (
	// plain is any other text.
	plain shape = iota
	// chatter is never the error: a line at the level of info, a traced shell command, or the summary of wandb.
	chatter
	progress
	// bar is one drawing of a progress bar.
	bar
	// frame is a line of a stack trace. It may quote any source code.
	frame
	tracebackStart
	// chainLink says that the traceback below it came while the one above it was handled.
	chainLink
	// aside says that the exception below it is that of a helper thread or a shutdown hook.
	aside
	// rootCause opens the part of torchrun's epilogue that is about the first worker to fail.
	rootCause
	warning
	// complaint is a tool's complaint, a logger's error, or a heading of an error.
	complaint
	// exception begins with the class of an exception, or is how another runtime ends a program.
	exception
	// causedBy is an exception that the one above it wraps.
	causedBy
	failedTest
)

func shapeOf(l *line) shape {
	text := l.text
	switch {
	case strings.HasSuffix(text, "Traceback (most recent call last):"), strings.HasPrefix(text, "╭─"):
		return tracebackStart
	case hasAnyPrefix(text, `File "`, "frame #", "at ", "│"),
		l.isIndented && hasAnyPrefix(text, "from ", "... ", "^", "~"):
		return frame
	case isBar(text):
		return bar
	case hasAnyPrefix(text, "Caused by: ", "---> ", "[cause]: "):
		return causedBy
	case hasAnyPrefix(text, "--- FAIL: ", "FAILED test", "FAIL: test", "ERROR: test_"),
		strings.HasPrefix(text, "FAILED ") && strings.Contains(text, ".py::"):
		return failedTest
	case l.isIndented && exceptionClass(strings.TrimPrefix(text, "| ")) != "" && text[0] == '|': // Python's ExceptionGroup
		return causedBy
	case l.isIndented && l.level == noLevel && !strings.Contains(text, " Error in "):
		return plain
	case hasAnyPrefix(text, "During handling of the above exception", "The above exception was the direct cause"):
		return chainLink
	case hasAnyPrefix(text, "Exception ignored ", "Error in atexit."),
		strings.HasPrefix(text, "Exception in thread ") && !strings.HasPrefix(text, `Exception in thread "main"`):
		return aside
	case strings.HasPrefix(text, "Root Cause (first observed"):
		return rootCause
	case hasAnyPrefix(text, "+ ", "++ ", "wandb:"):
		return chatter
	case l.level != warningLevel && isCrash(text):
		return exception
	}
	return shapeByLevel(l)
}

func shapeByLevel(l *line) shape {
	level, message := l.level, l.text
	if level == noLevel {
		level, message = levelIn(l.text)
	}
	switch {
	case level == errorLevel && message == "":
		return chatter
	case level == errorLevel:
		return complaint
	case level == warningLevel, isWarning(l.text):
		return warning
	case isProgress(message):
		return progress
	case level == infoLevel:
		return chatter
	case isComplaint(l.text):
		return complaint
	}
	return plain
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func isBar(text string) bool {
	return strings.Contains(text, "%|") ||
		(strings.HasSuffix(text, "]") && (strings.Contains(text, "it/s") || strings.Contains(text, "s/it")))
}

// isProgress looks for a counter among the first words, such as "step 41" or "{'loss': 0.3".
func isProgress(message string) bool {
	const longestOpening = 60
	head := message[:min(len(message), longestOpening)]
	for start := 0; start < len(head); start++ {
		end := start
		for end < len(head) && isLetter(head[end]) {
			end++
		}
		if end > start && isCounter(head[start:end]) && isDigit(byteAt(strings.TrimLeft(head[end:], ` :='"[`), 0)) {
			return !scan(message, false).has(ofFailure)
		}
		start = end
	}
	return false
}

func isCounter(word string) bool {
	switch word[1:] { // This leaves out the first letter, which may be a capital.
	case "tep", "poch", "ter", "teration", "atch", "oss", "rocessed":
		return strings.IndexByte("seiblp", word[0]|0x20) >= 0
	}
	return false
}

// isWarning knows "warning: ...", "tool: warning: ..." and Python's "file.py:1: UserWarning: ...".
func isWarning(text string) bool {
	at := strings.Index(text, "arning")
	return at > 0 && (at == 1 || (strings.Count(text[:at], " ") <= 1 && byteAt(text, at+len("arning")) == ':'))
}

// isCrash is true of the lines with which the runtimes of languages end a program.
func isCrash(text string) bool {
	isOfRuby := strings.HasSuffix(text, ")") && strings.Contains(text, ".rb:") && strings.Contains(text, ":in ")
	return exceptionClass(text) != "" || isOfRuby || hasAnyPrefix(text,
		"fatal error: ", "Fatal Python error: ", "terminate called ",
		"PHP Fatal error: ", "PHP Parse error: ", "Fatal error: ",
		"Unhandled exception", "Error in ", "** (") ||
		(strings.HasPrefix(text, "thread '") && strings.Contains(text, " panicked at"))
}

// exceptionClass returns the class of the exception that the line begins with, without its package.
// Otherwise it returns nothing.
func exceptionClass(text string) string {
	if thread, isOfThread := strings.CutPrefix(text, `Exception in thread "`); isOfThread {
		_, text, _ = strings.Cut(thread, `" `)
	}
	class, rest := cutClass(strings.TrimPrefix(strings.TrimPrefix(text, "Caused by: "), "Uncaught "))
	isNamedAsOne := strings.HasSuffix(class, "Error") || strings.HasSuffix(class, "Exception") || class == "panic"
	if isNamedAsOne && (rest == "" || rest[0] == ':' || rest[0] == '(' || strings.HasPrefix(rest, " [")) {
		return class
	}
	return ""
}

// cutClass cuts a dotted name off the text, and returns its last part.
func cutClass(text string) (class, rest string) {
	start, end := 0, 0
	for ; end < len(text) && (isLetter(text[end]) || isDigit(text[end]) ||
		strings.IndexByte("_.$", text[end]) >= 0); end++ {
		if text[end] == '.' {
			start = end + 1
		}
	}
	return text[start:end], text[end:]
}

// isComplaint knows a line that opens with a word of failure, and one that has a tool's name and then a complaint.
func isComplaint(text string) bool {
	for _, opening := range [...]string{
		"error", "fatal", "failed ", "failure", "cannot ", "can't ",
		"could not ", "couldn't ", "unable to ", "E: ", "npm error",
	} {
		isPlural := isLetter(opening[len(opening)-1]) && byteAt(text, len(opening)) == 's' // It is the heading of a summary.
		if beginsWith(text, opening) && !isPlural {
			return true
		}
	}
	name, rest, hasName := strings.Cut(text, ": ")
	isOneWord := hasName && strings.IndexByte(name, ' ') < 0 &&
		(name == "" || name[0] < 'A' || name[0] > 'Z' || strings.Contains(name, "."))
	if isOneWord || (hasName && strings.HasPrefix(name, "exec /")) {
		found := scan(rest, false)
		isNumbered := len(rest) > 1 && rest[0] == '(' && isDigit(rest[1])
		return !hasAnyPrefix(rest, "note:") && !found.has(ofPass) && (isNumbered || found.has(ofFailure) || found.weight > 0)
	}
	return strings.HasSuffix(text, " aborted!") || text == "* What went wrong:" ||
		strings.Contains(text[:min(len(text), 40)], " Error in ")
}
