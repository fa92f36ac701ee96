package input

import (
	"bytes"
	"io"
)

// unindented drops the indentation of JSON, which is more than half of what kubectl prints. The decoder would scan it
// several times. A JSON string has no line break, so no value changes.
type unindented struct {
	source     io.Reader
	isInIndent bool
	// opensLine is set after a line break. hasEnded is set from the first line that is no JSON, such as YAML's "---".
	opensLine, hasEnded bool
}

func (u *unindented) Read(buffer []byte) (int, error) {
	n, err := u.source.Read(buffer)
	kept, rest := 0, buffer[:n]
	for len(rest) > 0 && !u.hasEnded {
		if u.opensLine {
			u.opensLine, u.isInIndent = false, true
			u.hasEnded = rest[0] == '-' || rest[0] == '#' || rest[0] == '.' || (rest[0]|0x20 >= 'a' && rest[0]|0x20 <= 'z')
		}
		if u.isInIndent {
			rest = bytes.TrimLeft(rest, " ")
			u.isInIndent = len(rest) == 0
		}
		length := bytes.IndexByte(rest, '\n') + 1
		if u.opensLine = length > 0; !u.opensLine {
			length = len(rest)
		}
		kept, rest = kept+copy(buffer[kept:], rest[:length]), rest[length:]
	}
	return kept + copy(buffer[kept:], rest), err
}
