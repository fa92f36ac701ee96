// Package logtail reads the ends of containers' logs, as the kubelet serves them and as people save them.
package logtail

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"time"
)

// longest is as much as the library reads.
const longest = 64 << 10

// Tail keeps the end of one log. The zero value is empty.
type Tail struct {
	text []byte
	// lastStamp is the time that the kubelet put before the last line, if it did.
	lastStamp    time.Time
	isInHugeLine bool
}

// Add appends a line, without the time that --timestamps puts before it.
func (t *Tail) Add(line []byte) {
	if stamp, rest, isStamped := cutStamp(line); isStamped {
		t.lastStamp, line = stamp, rest
	}
	// Of a huge line, the start and the end tell what it is.
	const opening = 4 << 10
	switch isUnfinished := len(line) > longest/2 && line[len(line)-1] != '\n'; {
	case isUnfinished && t.isInHugeLine:
		line = line[len(line)-opening:]
		t.text = t.text[:max(len(t.text)-opening, 0)]
	case isUnfinished:
		line, t.isInHugeLine = slices.Concat(line[:opening], line[len(line)-opening:]), true
	default:
		t.isInHugeLine = false
	}
	t.text = append(t.text, line...)
	if len(t.text) > 2*longest {
		t.text = append(t.text[:0], t.text[len(t.text)-longest:]...)
	}
}

func (t *Tail) String() string { return string(t.text) }

func cutStamp(line []byte) (stamp time.Time, rest []byte, isStamped bool) {
	first, rest, _ := bytes.Cut(line, []byte(" "))
	if len(first) <= len(time.DateTime) || first[len(time.DateOnly)] != 'T' {
		return time.Time{}, nil, false
	}
	stamp, err := time.Parse(time.RFC3339Nano, string(first))
	return stamp, rest, err == nil
}

// EachLine calls take with each line and its line break.
// A line of over 64 KiB comes in parts, and only its first part opens a line.
func EachLine(source io.Reader, take func(part []byte, opensLine bool)) error {
	lines := bufio.NewReaderSize(source, longest)
	for opensLine := true; ; {
		part, err := lines.ReadSlice('\n')
		if len(part) > 0 {
			take(part, opensLine)
		}
		opensLine = err == nil
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}
