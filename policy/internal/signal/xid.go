package signal

import (
	"strconv"
	"strings"

	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// remark is one entry in an agent's report. An agent joins several into the message of one condition.
type remark struct {
	text string
	// isFatalToAgent means that the agent has set a condition for it. NVSentinel does that only for what it holds fatal.
	isFatalToAgent bool
}

// provesFault has the codes with which NVIDIA's driver reports hardware that needs more than a restart of the program.
// A program causes some other codes, such as 13 and 31, and the rest prove nothing about either side.
func (r remark) provesFault(code int) bool {
	switch code {
	case 48, 64, 95, 140, containedMemoryError, // the memory
		46, 62, 119, 120, 143, 158, // the GPU or its firmware has stopped
		54, 79, 142, 151, // the power cable, the bus, the video encoder, key rotation
		74, 136: // NVLink
		return true
	case 144, 145, 146, 147, 148, 149, 150: // Only some NVLink errors of Blackwell are faults.
		return r.isFatalToAgent ||
			(strings.Contains(r.text, " Fatal ") && !strings.Contains(r.text, "Recommended Action=NONE"))
	case 154: // It follows another code, and tells the remedy in its last brackets.
		if _, remedy, hasRemedy := strings.Cut(r.text, ") to "); hasRemedy {
			return strings.Contains(remedy, "Reset") || strings.Contains(remedy, "Reboot")
		}
		return r.isFatalToAgent
	}
	return false
}

// containedMemoryError ends one program, and leaves the GPU usable.
const containedMemoryError = 94

func ofXid(code int) Kind {
	return Kind{Name: BuiltIn + "xid-" +
		strconv.Itoa(code), Device: GPU, Within: window.BlockedOnDevice, IsContained: code == containedMemoryError}
}

// remarksIn splits a report into its entries, and drops the names of processes. The workload chooses those.
func remarksIn(report string) (remarks []string) {
	const opening, longestName = "name=", 15
	var kept strings.Builder
	for {
		before, after, hasName := strings.Cut(report, opening)
		kept.WriteString(before)
		if !hasName {
			break
		}
		// A name may hold any character, so no entry ends within the length that the kernel allows it.
		after = after[min(len(after), longestName):]
		report = ""
		if end := strings.IndexAny(after, ";\n"); end >= 0 {
			report = after[end:]
		}
	}
	for text := range strings.FieldsFuncSeq(kept.String(), func(r rune) bool { return r == ';' || r == '\n' }) {
		if text = strings.TrimSpace(text); text != "" {
			remarks = append(remarks, text)
		}
	}
	return remarks
}

// xidsIn returns the codes that the text quotes, in their order.
func xidsIn(text string) (codes []int) {
	for i := range len(text) {
		rest, opens := afterXidOpening(text[:i], text[i:])
		for opens {
			var code int
			if code, rest, opens = cutNumber(rest); opens {
				codes = append(codes, code)
				rest, opens = cutSeparator(rest)
			}
		}
	}
	return codes
}

// afterXidOpening skips to where a code would stand. It knows these forms, and not the SXid of a switch:
//
//	Xid 79    XID=79    XID-79    NvidiaXID79Error    Xid (PCI:0000:9c:00): 79
//	XID errors: 48, 79    XID error-codes found: 48, 79    ErrorCode:79    {"79":true}
func afterXidOpening(before, text string) (rest string, opens bool) {
	switch {
	case strings.HasPrefix(text, `{"`):
		return text[2:], strings.HasPrefix(strings.TrimLeft(text[2:], digits), `":true`)
	case strings.HasPrefix(text, "ErrorCode:"):
		return text[len("ErrorCode:"):], true
	case strings.HasPrefix(text, "XID"), strings.HasPrefix(text, "Xid"),
		strings.HasPrefix(text, "xid "), strings.HasPrefix(text, "xid="):
		rest = text[3:]
	default:
		return "", false
	}
	const longestAddress = 30
	if end := strings.IndexByte(rest[:min(len(rest), longestAddress)], ')'); strings.HasPrefix(rest, " (PCI") && end > 0 {
		rest = rest[end+1:]
	}
	for _, filler := range [...]string{"error", "Error", "s", "code", "s", "detected", "found", ""} {
		rest = strings.TrimPrefix(strings.TrimLeft(rest, " :=-[#"), filler)
	}
	return rest, !strings.HasSuffix(before, "S")
}

const digits = "0123456789"

func cutNumber(text string) (number int, rest string, found bool) {
	rest = strings.TrimLeft(text, digits)
	if len(rest) == len(text) {
		return 0, text, false
	}
	number, err := strconv.Atoi(text[:len(text)-len(rest)])
	return number, rest, err == nil
}

// cutSeparator skips to the next code of a list.
func cutSeparator(text string) (rest string, found bool) {
	rest, found = strings.CutPrefix(text, `":true,"`)
	if found {
		return rest, true
	}
	rest, found = strings.CutPrefix(text, ",")
	return strings.TrimPrefix(rest, " "), found
}
