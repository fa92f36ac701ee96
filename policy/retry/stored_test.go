package retry_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobverdict/jobverdict/policy/retry"
)

// The second release wrote this. Never change it: add another beside it.
const storedAdvice = `{"avoidNodes":["a"],"memory":{"main":"3Gi"}}`

func TestStoredAdviceOpensWhole(t *testing.T) {
	var advice retry.Advice
	err := json.Unmarshal([]byte(storedAdvice), &advice)
	if written, _ := json.Marshal(advice); err != nil || string(written) != storedAdvice {
		t.Errorf("%s, %v", written, err)
	}
	for before, after := range map[string]string{
		"limits: {memory: 2Gi}": "limits: {memory: 3Gi}", "requests: {memory: 2Gi}": "requests: {memory: 3Gi}",
	} {
		if diff := cmp.Diff(spec(withMemory(after)).Containers,
			advice.Apply(spec(withMemory(before))).Containers); diff != "" {
			t.Error(diff)
		}
	}
}
