// Package output finds, in what a program printed last, the error that ended it.
//
// It reads a log by its structure first, and by its phrases last, in four stages that each have a file:
//
//	lines    drop colours, times and rank prefixes, part progress bars from the text, and unwrap JSON and logfmt
//	records  group the lines by their shapes: a traceback with its chain, a complaint, a launcher's epilogue
//	choose   find the record that ended the program
//	name     let the phrases give that record its symptom
package output

import "strings"

// Symptom is a cause.Symptom, where the values are documented.
type Symptom string

// The symptoms.
const (
	ProgramError  Symptom = "ProgramError"
	MissingFile   Symptom = "MissingFile"
	HostMemory    Symptom = "HostMemory"
	DeviceMemory  Symptom = "DeviceMemory"
	SharedMemory  Symptom = "SharedMemory"
	DeviceFault   Symptom = "DeviceFault"
	DeviceError   Symptom = "DeviceError"
	DiskFull      Symptom = "DiskFull"
	StorageError  Symptom = "StorageError"
	NetworkError  Symptom = "NetworkError"
	Killed        Symptom = "Killed"
	PeerLost      Symptom = "PeerLost"
	AccessDenied  Symptom = "AccessDenied"
	WrongPlatform Symptom = "WrongPlatform"
)

// Reading is what an output shows. It is zero if the output shows no error.
// An error that no phrase knows has only an excerpt.
type Reading struct {
	Symptom Symptom
	// Excerpt is a part of one line of the output.
	Excerpt string
}

// Tail returns the part of a log that is read: its last 64 KiB,
// without an error text that the kubelet has put in its place.
func Tail(log string) string {
	const longest = 64 << 10
	if cut := len(log) - longest; cut > 0 {
		const opening = 2 << 10
		start, tail := strings.LastIndexByte(log[:cut], '\n')+1, log[cut:]
		if strings.IndexByte(tail[:longest/2], '\n') < 0 { // A huge line keeps its start, which says what it is.
			tail = log[max(start-opening, 0):min(start+opening, cut)] + tail[2*opening:]
		}
		log = tail
	}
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

// Read returns what the end of the text shows, for a program that ended with that exit code.
func Read(text string, exitCode int32) Reading {
	const killed, terminated = 137, 143
	if text == "" {
		return Reading{}
	}
	var g grouper
	g.group(Tail(text))
	best := choose(g.records[:g.count], exitCode == killed || exitCode == terminated)
	if best == nil {
		return Reading{}
	}
	return Reading{best.symptom, best.excerpt()}
}

// OnlyLine returns the masked text of an output that has one line, and nothing for any other.
func OnlyLine(text string) (only string) {
	for _, l := range linesOf(Tail(text)) {
		if only != "" {
			return ""
		}
		only = (&said{text: l.text}).excerpt()
	}
	return only
}
