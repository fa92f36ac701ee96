package gang_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// Each line of the files has a State as version 1 stored it, then the Pods of a later look at noon, and the verdict.
// The lines must never change.
func TestStoredStatesOpenWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/states-v1.txt")
	must(err)
	later, err := os.ReadFile("testdata/states-v1-with-spec.txt")
	must(err)
	for line := range strings.Lines(string(text) + string(later)) {
		parts := strings.Split(strings.TrimSpace(line), " | ")
		w := &world{
			in: gang.Input{
				Evaluator: fixture.Evaluator("recommended"), Size: 2, MaxCounted: 9,
				MaxFree: 9, Pods: fixture.Pods(strings.TrimPrefix(parts[1], "none")),
			}, stored: []byte(parts[0]),
		}
		var state gang.State
		must(json.Unmarshal(w.stored, &state))
		if again, err := json.Marshal(state); string(again) != parts[0] || err != nil {
			t.Errorf("%s became %s, %v", parts[0], again, err)
		}
		if v := w.look(0); describe(v) != parts[2] {
			t.Errorf("%s gives %s", line, describe(v))
		}
	}
}

// These memories were stored in the middle of an attempt, with and without a list of members.
// In the second, a has been seen to finish.
func TestAnEarlierRollGoesOn(t *testing.T) {
	const (
		small = `v1:{"roll":{"seen":2,"since":1768046300000,"namespace":"ns","members":[2248273036,2248274340]}}`
		large = `v1:{"roll":{"seen":3,"since":1768046300000,"done":1,"present":1,"lastFinish":1768046400000}}`
	)
	for name, c := range map[string]struct {
		memory      string
		size        int
		steps, want string
	}{
		"a member is preempted and gone": {
			small, 2, "+b running; event Preempted of=a", "Restart until=10 Preempted counted=0 free=1",
		},
		"the size has changed":              {small, 3, "+a running; +b running", "Restart until=1 - counted=0 free=0"},
		"a Pod finishes in the same second": {large, 3, "+a succeeded; +b succeeded; +c running", "Run"},
		"the finished Pod is removed":       {large, 3, "+b at=5 succeeded; +c at=5 succeeded", "Succeed"},
		"a running Pod vanishes":            {large, 3, "+a succeeded; +c running", "Wait until=120"},
	} {
		w := &world{in: gang.Input{Size: c.size, MaxFree: 1, State: gang.State{Memory: c.memory}}}
		for step := range strings.SplitSeq(c.steps, "; ") {
			w.do(0, step)
		}
		if got := describe(w.look(0)); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

// The file has the memory of a gang that waits for proof, and of one that has failed. Both quote a log.
func TestAStoredLineOfALogIsScrubbed(t *testing.T) {
	text, err := os.ReadFile("testdata/memories-v1-with-excerpt.txt")
	must(err)
	for i, memory := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		v, err := gang.Next(gang.Input{Size: 1, State: gang.State{Memory: memory}, Now: fixture.Now})
		must(err)
		want := []string{"Wait until=25", "Fail ExitCode counted=0 free=0"}[i]
		if !strings.Contains(memory, private) || strings.Contains(fmt.Sprintf("%+v", v), private) ||
			describe(v) != want || v.Diagnosis.Cause.Symptom != cause.ProgramError {
			t.Errorf("%s: %+v", describe(v), v)
		}
	}
}
