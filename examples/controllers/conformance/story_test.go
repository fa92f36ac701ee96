package conformance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/jobverdict/jobverdict/policy/policytest"
	batchv1 "k8s.io/api/batch/v1"
)

// story is a Job and what happens to it. Each event is one cause, and both
// controllers come to rest before the next, so that timing cannot make them differ.
type story struct {
	name   string
	job    *batchv1.Job
	events []event
}

// event applies to whatever state the Job is in, or is passed over, so any part of a story is a story.
type event struct {
	verb verb
	// pick chooses among the Pods that the verb can apply to.
	pick int
	// n is an exit code or a size.
	n int32
}

type verb string

const (
	start   verb = "start"
	restart verb = "restart"
	exit    verb = "exit"
	// exitLate dates the end in the future, so that a delay runs for the rest of the story.
	exitLate verb = "exit-late"
	// sidecarLate does that for the sidecar alone.
	sidecarLate verb = "sidecar-late"
	evict       verb = "evict"
	preempt     verb = "preempt"
	remove      verb = "delete"
	// end stops a terminating Pod, and vanish removes one that is deleted or finished.
	end    verb = "end"
	vanish verb = "vanish"
	// stray adds a Pod for an index, whether or not it needs one.
	stray        verb = "stray"
	toggle       verb = "suspend-or-resume"
	scale        verb = "scale"
	deadline     verb = "deadline"
	backoffLimit verb = "backoff-limit"
)

func (e event) String() string { return fmt.Sprintf("%s pick=%d n=%d", e.verb, e.pick, e.n) }

func (s story) String() string {
	spec, _ := json.Marshal(s.job.Spec) // a JobSpec always marshals
	lines := []string{"spec " + string(spec)}
	for _, e := range s.events {
		lines = append(lines, e.String())
	}
	return strings.Join(lines, "\n")
}

func storyOf(seed int) story {
	s := story{name: fmt.Sprint("seed ", seed), job: policytest.Job().Example(seed)}
	// Events are drawn evenly, where rapid would favour the first few.
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	for range 12 {
		s.events = append(s.events, drawEvents(random)...)
	}
	if random.IntN(4) == 0 {
		s.events = append(s.events, event{verb: deadline})
	}
	return s
}

func drawEvents(random *rand.Rand) []event {
	verbs := slices.Concat(
		slices.Repeat([]verb{exit}, 20),
		slices.Repeat([]verb{start, preempt, remove, scale}, 4),
		slices.Repeat([]verb{restart, evict, toggle, stray, vanish}, 3),
		[]verb{end, exitLate, sidecarLate, backoffLimit},
	)
	codes := []int32{0, 0, 0, 1, 1, 42, 42, 137, 143}
	e, code := event{verb: verbs[random.IntN(len(verbs))], pick: random.IntN(6)}, codes[random.IntN(len(codes))]
	switch e.verb {
	case exit, end:
		e.n = code
	case evict, exitLate, sidecarLate:
		e.n = max(code, 1)
	case scale, stray, backoffLimit:
		e.n = random.Int32N(6)
	default:
	}
	// What was begun usually ends soon.
	switch followUp := random.IntN(4) > 0; {
	case followUp && (e.verb == preempt || e.verb == remove):
		return []event{e, {verb: end, pick: e.pick, n: code}}
	case followUp && e.verb == toggle:
		return []event{e, e}
	}
	return []event{e}
}

// A seed always gives the same story, so that a failure can be run again.
func Example() {
	story := storyOf(7).String()
	fmt.Println(story == storyOf(7).String(), story == storyOf(8).String())
	// Output: true false
}
