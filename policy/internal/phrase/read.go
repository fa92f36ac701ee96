// Package phrase finds, in the message of an error, the words that prove whose fault it is.
package phrase

import (
	"slices"
	"strings"
)

// Fault is what a message proves.
type Fault int

// The faults.
const (
	// Unproven means that the message proves nothing.
	Unproven Fault = iota
	// Workload means that the Pod's spec or image is wrong.
	Workload
	// Service means that something fails that other nodes use too, such as a registry or the network.
	Service
	// Node means that this node's own disk, runtime or driver fails.
	Node
)

// weight is what one phrase shows. The greatest wins, because errors
// wrap each other, and the kubelet joins those of all credentials and mirrors.
type weight int

const (
	nothing weight = iota
	// The wrappers only say which part has failed. Whatever they wrap overrules them.
	serviceWrapper
	nodeWrapper
	// vague is an error that either side can cause.
	vague
	// refusedLogin is the workload's fault, unless the login is the node's own.
	refusedLogin
	workload
	// doubt means that what the message says of the workload cannot be trusted.
	doubt
	service
	node
	// undecidable is an error that reads like an outage, but that the workload can cause too.
	undecidable
)

func (w weight) fault(message string) Fault {
	switch {
	case w == workload, w == refusedLogin && !namesCloudRegistry(message):
		return Workload
	case w == node && fillsItsOwnVolume(message):
		return Unproven
	case w == service, w == serviceWrapper:
		return Service
	case w == node, w == nodeWrapper:
		return Node
	}
	return Unproven
}

// fillsItsOwnVolume is true if a volume that the kubelet keeps in memory has no room.
// The Pod's own memory limit sets its size.
func fillsItsOwnVolume(message string) bool {
	plugin := Between(message, "/volumes/kubernetes.io~", "/")
	return strings.Contains(message, "no space left") &&
		slices.Contains([]string{"secret", "projected", "downward-api"}, plugin)
}

// namesCloudRegistry is true of the registries to which a node logs in with its own identity.
func namesCloudRegistry(message string) bool {
	return slices.ContainsFunc([]string{".dkr.ecr.", ".azurecr.", "gcr.io", "docker.pkg.dev"}, func(host string) bool {
		return strings.Contains(message, host)
	})
}

// Step is a set of the steps by which a Pod comes to run. The same words can mean different things in different steps.
type Step uint8

// The steps, in their order.
const (
	Admission Step = 1 << iota
	Scheduling
	Volumes
	Sandbox
	Pull
	Config
	Start
	// inDenial is the part of a message in which a webhook says why it denies a Pod.
	inDenial

	// OnNode is the steps that the kubelet takes.
	OnNode  = Volumes | Sandbox | Pull | Config | Start
	anyStep = Admission | Scheduling | OnNode
)

// phrase is one row of the table.
type phrase struct {
	// text matches whole words. In it, * stands for any one word or quoted string,
	// and # for any digit. A small letter also matches a capital, but not the reverse.
	text   string
	writer string
	steps  Step
	weight weight
}

// byOpening has the table's rows by how they begin, so that a message is read only once.
// It is never changed after this.
var byOpening = func() (index [1 << 10][]phrase) {
	for _, row := range table() {
		index[opening(row.text)] = append(index[opening(row.text)], row)
	}
	return index
}()

// opening is a hash of the first three characters. It ignores case, because it takes only their five lowest bits.
func opening(text string) int { return int(text[0]&31)<<5 ^ int(text[1]&31)<<2 ^ int(text[2]&31) }

// Read returns the fault that the message proves for that step.
func Read(message string, step Step) Fault {
	heaviest := nothing
	for line := range strings.Lines(message) {
		for rest := line; len(rest) >= 3; rest = nextOpening(rest) {
			rows := byOpening[opening(rest)]
			for i := range rows {
				if row := &rows[i]; row.steps&step != 0 && row.weight > heaviest && beginsWith(rest, row.text) {
					heaviest = row.weight
				}
			}
			if step&Admission != 0 && strings.HasPrefix(rest, "denied the request:") {
				step |= inDenial
			}
			// The user chooses the command, and could name it after any error.
			if command, isCommand := strings.CutPrefix(rest, "exec: "); isCommand && strings.HasPrefix(command, `"`) {
				rest = rest[len(rest)-len(afterWord(command))-1:]
			}
		}
	}
	return heaviest.fault(message)
}

// nextOpening skips to the next place where a phrase can begin. That is the start of a
// word, or a colon that ends one, and so it is never inside the name of an image.
func nextOpening(text string) string {
	if text[0] == '[' || text[0] == '(' {
		return text[1:]
	}
	switch space := strings.IndexByte(text, ' '); {
	case space < 0:
		return ""
	case space > 1 && text[space-1] == ':':
		return text[space-1:]
	default:
		return text[space+1:]
	}
}

func beginsWith(text, pattern string) bool {
	at := 0
	for _, want := range []byte(pattern) {
		if at == len(text) {
			return false
		}
		switch got := text[at]; {
		case want == '*':
			at = len(text) - len(afterWord(text[at:]))
		case want == got, want == '#' && '0' <= got && got <= '9', 'a' <= want && want <= 'z' && got == want-'a'+'A':
			at++
		default:
			return false
		}
	}
	// Only punctuation may follow within the word. CRI-O writes a line break as \n.
	text = strings.TrimLeft(text[at:], `:,.;!?)]"'`)
	return text == "" || text[0] <= ' ' || text[0] == '\\'
}

// afterWord skips one word. A quoted string counts as a word, though it may have spaces.
func afterWord(text string) string {
	if quoted, isQuoted := strings.CutPrefix(strings.TrimPrefix(text, `\`), `"`); isQuoted {
		_, text, _ = strings.Cut(quoted, `"`)
	}
	if space := strings.IndexByte(text, ' '); space >= 0 {
		return text[space:]
	}
	return ""
}
