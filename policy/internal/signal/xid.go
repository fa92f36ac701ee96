package signal

import (
	"strconv"
	"strings"

	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// ofXid has the codes with which NVIDIA's driver reports broken hardware. A program
// causes some other codes, such as 13 and 31, and the rest prove nothing about either side.
func ofXid(code int) (Kind, bool) {
	const containedMemoryError = 94
	switch code {
	case 48, 64, 74, 79, 95, 119, 120, containedMemoryError:
		return Kind{Name: BuiltIn + "xid-" + strconv.Itoa(code), Device: GPU, Within: window.BlockedOnDevice, IsContained: code == containedMemoryError}, true
	}
	return Kind{}, false
}

// worstXid returns the most telling code that the text quotes.
func worstXid(text string) (worst int, quoted bool) {
	for i := range len(text) {
		rest, opens := afterXidOpening(text[:i], text[i:])
		for opens {
			var code int
			code, rest, opens = cutNumber(rest)
			if !opens {
				break
			}
			kind, isFault := ofXid(code)
			if isFault && !kind.IsContained {
				return code, true
			}
			quoted = true
			if isFault {
				worst = code
			}
			rest, opens = cutSeparator(rest)
		}
	}
	return worst, quoted
}

// afterXidOpening skips to where a code would stand. It knows these forms, and not the SXid of a switch:
//
//	Xid 79    XID=79    XID-79    NvidiaXID79Error    Xid (PCI:0000:9c:00): 79    XID errors: 48, 79    ErrorCode:79    {"79":true}
func afterXidOpening(before, text string) (rest string, opens bool) {
	switch {
	case strings.HasPrefix(text, `{"`):
		return text[2:], strings.HasPrefix(strings.TrimLeft(text[2:], digits), `":true`)
	case strings.HasPrefix(text, "ErrorCode:"):
		return text[len("ErrorCode:"):], true
	case strings.HasPrefix(text, "XID"), strings.HasPrefix(text, "Xid"), strings.HasPrefix(text, "xid "), strings.HasPrefix(text, "xid="):
		rest = text[3:]
	default:
		return "", false
	}
	const longestAddress = 30
	if end := strings.IndexByte(rest[:min(len(rest), longestAddress)], ')'); strings.HasPrefix(rest, " (PCI") && end > 0 {
		rest = rest[end+1:]
	}
	for _, filler := range [...]string{"error", "Error", "s", "code", "detected", "found", ""} {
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
