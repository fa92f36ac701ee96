package jobspec_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
)

func ExampleOf() {
	s := jobspec.Of(nil)
	fmt.Println(s.Parallelism, s.Completions, s.BackoffLimit)
	// Output: 1 1 6
}

func TestDefaults(t *testing.T) {
	const most = math.MaxInt32
	for fields, want := range map[string]jobspec.Spec{
		"":                                 {Parallelism: 1, Completions: 1, BackoffLimit: 6},
		"completions: 3, suspend: true":    {Parallelism: 1, Completions: 3, BackoffLimit: 6, Suspended: true},
		"parallelism: 3, backoffLimit: 0":  {Parallelism: 3, Completions: most, WorkQueue: true},
		"parallelism: -1, completions: -1": {BackoffLimit: 6},
		"podFailurePolicy: {}":             {Parallelism: 1, Completions: 1, BackoffLimit: 6, AwaitsResult: true},
		"podReplacementPolicy: Failed":     {Parallelism: 1, Completions: 1, BackoffLimit: 6, AwaitsResult: true},
		"completionMode: Indexed, backoffLimitPerIndex: 2": {
			Parallelism: 1, Completions: 1, BackoffLimit: most, Indexed: true, PerIndex: true, LimitPerIndex: 2,
		},
	} {
		if diff := cmp.Diff(want, jobspec.Of(fixture.Job(fields, ""))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", fields, diff)
		}
	}
}

func TestAnnotations(t *testing.T) {
	spec := jobspec.Spec{Completions: 10}
	for text, want := range map[string][2]int32{
		"0": {0, 0}, "9": {9, 9}, "+07": {7, 7}, "10": {-1, 10}, "2147483647": {-1, math.MaxInt32},
		"": {-1, 0}, "+": {-1, 0}, "-1": {-1, 0}, "1x": {-1, 0}, ":": {-1, 0},
		"2147483648": {-1, 0}, "99999999999999999999": {-1, 0},
	} {
		pod := fixture.Pod(fmt.Sprintf("p index=%s counted=%[1]s ignored=%[1]s", text))
		if got := [2]int32{spec.Index(pod), jobspec.CountedBefore(pod)}; got != want ||
			jobspec.IgnoredBefore(pod) != want[1] {
			t.Errorf("%q reads as index and count %v, want %v", text, got, want)
		}
	}
}

func TestASuspendedOrDecidedJobEndsItsPods(t *testing.T) {
	for _, c := range []struct {
		spec, status string
		want         bool
	}{
		{"", "", false},
		{"suspend: true", "", true},
		{"", `conditions: [{type: FailureTarget, status: "True"}]`, true},
	} {
		if got := jobspec.EndsItsPods(fixture.Job(c.spec, c.status)); got != c.want {
			t.Errorf("{%s} with {%s}: got %t, want %t", c.spec, c.status, got, c.want)
		}
	}
}
