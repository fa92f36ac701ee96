package gang_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// Each line of the file has a State as version 1 stored it, then the Pods of a later look at noon, and the verdict. The lines must never change.
func TestStoredStatesOpenWhole(t *testing.T) {
	text, err := os.ReadFile("testdata/states-v1.txt")
	must(err)
	for line := range strings.Lines(string(text)) {
		parts := strings.Split(strings.TrimSpace(line), " | ")
		w := &world{
			in: gang.Input{
				Evaluator: fixture.Evaluator("recommended"), Size: 2, MaxCounted: 9, MaxFree: 9, Pods: fixture.Pods(strings.TrimPrefix(parts[1], "none")),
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
