// Package output finds, in what a program printed last, the error that ended it.
//
// It reads the lines from the last one backward, and stops where the program was still making progress. The last error
// counts, unless it only followed from an earlier one, as a lost peer or a launcher's epilogue does.
// It does not allocate.
package output

import (
	"strings"
)

// Symptom is a cause.Symptom, where the values are documented.
type Symptom string

// The symptoms.
const (
	ProgramError Symptom = "ProgramError"
	MissingFile  Symptom = "MissingFile"
	HostMemory   Symptom = "HostMemory"
	DeviceMemory Symptom = "DeviceMemory"
	SharedMemory Symptom = "SharedMemory"
	DeviceFault  Symptom = "DeviceFault"
	DeviceError  Symptom = "DeviceError"
	DiskFull     Symptom = "DiskFull"
	StorageError Symptom = "StorageError"
	NetworkError Symptom = "NetworkError"
	Killed       Symptom = "Killed"
	PeerLost     Symptom = "PeerLost"
)

// Reading is what an output shows. It is zero if the output shows nothing that is known.
type Reading struct {
	Symptom Symptom
	// Excerpt is a part of one line of the output.
	Excerpt string
}

const (
	// mostPlainLines is how many lines that say nothing may follow an error. mpirun prints a page of advice after one.
	mostPlainLines = 80
	// mostErrors bounds the work on a cascade. Eight ranks on one node print fewer errors than this.
	mostErrors = 64
	// progressAfterSurvival is how many lines of progress show that the program went on after an error.
	// A single one may come from another rank.
	progressAfterSurvival = 2
	// closeBy is how many plain lines may stand between an error and the log line that explains it.
	closeBy = 10
)

// Tail returns the part of a log that is read: its last 64 KiB,
// without an error text that the kubelet has put in its place.
func Tail(log string) string {
	const longest = 64 << 10
	log = log[max(len(log)-longest, 0):]
	lastLine := strings.LastIndexByte(strings.TrimRight(log, "\n"), '\n') + 1
	for _, opening := range [...]string{
		"unable to retrieve container logs for ", "failed to try resolving symlinks in path ",
		"failed to open log file ", "failed to tail ",
		"failed to get parse function: ", "failed to read log file ", "Error on reading termination ",
	} {
		if strings.HasPrefix(log[lastLine:], opening) {
			return log[:lastLine]
		}
	}
	return log
}

// Read returns what the end of the text shows.
func Read(text string) Reading {
	var s search
	for rest := Tail(text); rest != "" && !s.isOver(); {
		var last string
		rest, last = cutLastLine(rest)
		s.take(classify(last))
	}
	if s.best.symptom == "" {
		return Reading{}
	}
	return Reading{s.best.symptom, s.best.excerpt()}
}

// cutLastLine also ends a line at a carriage return, with which a progress bar redraws itself.
func cutLastLine(text string) (rest, last string) {
	start := len(text)
	for start > 0 && text[start-1] != '\n' && text[start-1] != '\r' {
		start--
	}
	return text[:max(start-1, 0)], text[start:]
}

// search is the state of one reading.
// It meets the lines in reverse, so each new line was printed before the best one so far.
type search struct {
	// best is the error that counts so far, and later is the one that it has replaced.
	best, later line
	errors      int
	// The rest is about the lines since the last error that was met.
	plain, progress int
	isChained       bool
	isAfterFrame    bool
}

func (s *search) isOver() bool {
	if s.plain > mostPlainLines || s.errors > mostErrors || (s.best.symptom == DeviceFault && s.plain > 0) {
		return true
	}
	// A worker's buffered progress is flushed when it exits, which is between its traceback and its launcher's epilogue.
	if s.best.role == epilogue {
		return false
	}
	return s.progress >= progressAfterSurvival || (s.progress > 0 && s.best.role != none)
}

func (s *search) take(l line) {
	switch l.role {
	case none:
		if !s.isAfterFrame { // A line above an indented one belongs to a stack trace, of which Go prints hundreds.
			s.plain++
		}
	case progress:
		s.progress++
		s.plain++
	case chain:
		s.isChained = true
	case ignoredException: // Python went on after the exception that is printed below this line.
		if s.best.role == exception && s.plain <= 1 {
			s.best, s.later = s.later, line{}
		}
	case frame, blank:
	default:
		if s.isReplacedBy(&l) {
			s.best, s.later = l, s.best
			s.plain, s.progress = 0, 0
		}
		s.errors++
		s.isChained = false
	}
	s.isAfterFrame = l.role == frame
}

// isReplacedBy reports whether an error that was printed earlier tells more than the best one so far.
func (s *search) isReplacedBy(earlier *line) bool {
	best := &s.best
	switch {
	case best.role == none:
		return true
	case earlier.role == epilogue:
		return best.role == epilogue && best.symptom == ""
	case best.role == epilogue:
		return s.progress < progressAfterSurvival || earlier.role == exception
	case earlier.symptom == DeviceFault:
		return true
	case best.symptom == PeerLost && earlier.symptom == PeerLost:
		return earlier.role == exception || best.role != exception
	case best.symptom == PeerLost, best.role == signalled: // Both follow from a worker's own error, if there is one.
		return s.plain <= 3*closeBy && earlier.isWorkersOwn()
	case best.isVague:
		return !earlier.isVague &&
			(s.isChained || (earlier.role == logged && s.plain <= 1 && earlier.symptom != MissingFile && !earlier.isOfNetwork()))
	}
	return false
}
