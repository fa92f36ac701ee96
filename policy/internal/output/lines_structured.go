package output

import (
	"cmp"
	"encoding/json"
	"strings"
)

// This file unwraps a line of JSON or logfmt.
// It reads only the fields that it knows, so a line that was cut off does no harm.

// entry is what a structured line says.
type entry struct {
	level level
	// The texts are still in their quotes, because most lines are never shown.
	message, reason, stack string
}

// unwrap returns the lines that a structured line holds.
func unwrap(l line) (inner []line, isStructured bool) {
	var e entry
	switch {
	case strings.HasPrefix(l.text, `{"`), strings.HasPrefix(l.text, `{ "`):
		e.readJSON(l.text)
	case !l.isIndented && strings.Contains(l.text[:min(len(l.text), 100)], "level="):
		e.readLogfmt(l.text)
	}
	if e.message == "" && e.reason == "" && e.stack == "" {
		return nil, false
	}
	message := unquote(e.message)
	if reason := unquote(e.reason); !strings.Contains(message, reason) {
		message = strings.TrimPrefix(strings.TrimSpace(message)+": "+reason, ": ")
	}
	for raw := range strings.Lines(message + "\n" + unquote(e.stack)) {
		next := clean(raw)
		next.tag = cmp.Or(next.tag, l.tag)
		inner = append(inner, next)
	}
	inner[0].level = e.level
	return inner, true
}

func (e *entry) set(key, value string) {
	switch key {
	case "level", "severity", "levelname", "lvl", "log.level", "@level":
		e.level = cmp.Or(e.level, levelNamed(strings.Trim(value, `"`)))
	case "msg", "log", "event", "@message":
		e.reason, e.message = cmp.Or(e.reason, e.message), value // An earlier "message" was that of an error within.
	case "message":
		if e.message == "" {
			e.message = value
		} else {
			e.reason = cmp.Or(e.reason, value)
		}
	case "error", "err", "error.message", "reason", "cause":
		e.reason = cmp.Or(e.reason, value)
	case "exc_info", "exception", "stack", "stacktrace", "stack_trace", "traceback", "error.stack_trace":
		e.stack = cmp.Or(e.stack, value)
	}
}

func (e *entry) readJSON(text string) {
	for start := strings.IndexByte(text, '"'); start >= 0; start = strings.IndexByte(text, '"') {
		key := quotedAt(text[start:])
		text = strings.TrimLeft(text[start+len(key):], " ")
		if after, isKey := strings.CutPrefix(text, ":"); isKey {
			text = strings.TrimLeft(after, " ")
			value := cmp.Or(quotedAt(text), text[:lengthOfDigitsAnd(text, "")])
			if text = text[len(value):]; value != "" {
				e.set(strings.Trim(key, `"`), value)
			}
		}
	}
}

func (e *entry) readLogfmt(text string) {
	for equals := strings.IndexByte(text, '='); equals >= 0; equals = strings.IndexByte(text, '=') {
		key := text[strings.LastIndexByte(text[:equals], ' ')+1 : equals]
		bare, _, _ := strings.Cut(text[equals+1:], " ")
		value := cmp.Or(quotedAt(text[equals+1:]), bare)
		e.set(key, value)
		text = text[equals+1+len(value):]
	}
}

// quotedAt returns the string that the text begins with, in its quotes. It is empty if the text begins with none.
func quotedAt(text string) string {
	if !strings.HasPrefix(text, `"`) {
		return ""
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return text[:i+1]
		}
	}
	return text
}

func unquote(value string) string {
	var text string
	if !strings.Contains(value, `\`) || json.Unmarshal([]byte(value), &text) != nil {
		return strings.Trim(value, `"`)
	}
	return text
}
