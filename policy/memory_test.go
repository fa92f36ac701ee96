package policy_test

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// testdata/memory-v1.txt was written by the first release. Never change it: add a file for a new version.
func storedMemories(t testing.TB) [][]byte {
	text, err := os.ReadFile("testdata/memory-v1.txt")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Split(bytes.TrimSpace(text), []byte("\n"))
}

func TestVersion1StaysReadable(t *testing.T) {
	var ofStored, ofStandIn policy.Memory
	for i, memory := range []*policy.Memory{&ofStored, &ofStandIn} {
		if err := memory.UnmarshalText(storedMemories(t)[i]); err != nil {
			t.Fatal(err)
		}
	}
	e := fixture.Evaluator("defaults")

	// It has an image not found since 100 seconds ago, and a failure and a preemption of 5 seconds ago.
	job := fixture.Job("parallelism: 2, completions: 2, podFailurePolicy: {rules: [{action: Ignore, "+
		"onPodConditions: [{type: DisruptionTarget}]}]}", "")
	pods := fixture.Pods("stuck waiting=ImagePullBackOff; failed at=-5 exit")
	v, err := e.With(ofStored).Job(job, pods, fixture.Now)
	if due := e.With(ofStored).Pod(job, pods[0], fixture.Now).RecheckAt; err != nil ||
		v.Ignored != 1 || !v.RetryAt.Equal(fixture.In(15)) ||
		!due.Equal(fixture.In(200)) {
		t.Errorf("%#v, the stall is due at %v, %v", v, due, err)
	}

	standIn := fixture.Job(perIndexJob, "")
	standIn.UID = ""
	v, err = e.With(ofStandIn).Job(standIn, fixture.Pods("a index=0 succeeded"), fixture.Now)
	if err != nil || v.Reason != "PodFailurePolicy" || v.Message == "" ||
		v.CompletedIndexes != "0" || v.FailedIndexes != "1" || v.Failed != 1 {
		t.Errorf("%#v, %v", v, err)
	}
}

func TestMemoryIsOneJobs(t *testing.T) {
	job, other := fixture.Job("", ""), fixture.Job("", "")
	other.UID = "other"
	var e policy.Evaluator
	memory := e.Observe(policy.Memory{}, job, fixture.Pods("a at=0 exit"), fixture.Now)
	if v, err := e.With(memory).Job(other, nil, fixture.Now); err != nil || !v.RetryAt.IsZero() {
		t.Errorf("another Job retries at %v, %v", v.RetryAt, err)
	}
	if kept := e.Observe(memory, fixture.Job("completionMode: Indexed", ""),
		nil, fixture.Now); !reflect.DeepEqual(kept, memory) {
		t.Error("a Job with no answer changed the Memory")
	}
	other.UID = ""
	if v, err := e.With(e.Observe(memory, nil, fixture.Pods("b foreign exit"), fixture.Now)).Job(other,
		nil, fixture.Now); err != nil || v.Failed != 1 {
		t.Errorf("a nil Job is no stand-in: %v, %v", v, err)
	}
}

func FuzzMemory(f *testing.F) {
	for _, text := range append(storedMemories(f), []byte("v2:later"), []byte(`v1:{"ended":"AA=="}`)) {
		f.Add(text)
	}
	e, job, pods := fixture.Evaluator("defaults"), fixture.Job(perIndexJob, ""),
		fixture.Pods("a index=0 succeeded; stuck index=1 waiting=ErrImagePull")
	job.UID = ""
	before := e.Observe(policy.Memory{}, job, pods, fixture.Now)
	f.Fuzz(func(t *testing.T, text []byte) {
		memory := before
		if err := memory.UnmarshalText(text); err != nil {
			if !reflect.DeepEqual(memory, before) {
				t.Fatal("an error changed the Memory")
			}
			return
		}
		for _, m := range []policy.Memory{memory, e.Observe(memory, job, pods, fixture.Now)} {
			var again policy.Memory
			written, err := m.MarshalText()
			if err != nil || again.UnmarshalText(written) != nil || !reflect.DeepEqual(m, again) {
				t.Fatalf("%q does not read back: %v", written, err)
			}
		}
	})
}

func TestTrim(t *testing.T) {
	e, job := fixture.Evaluator("recommended"), fixture.Job("parallelism: 999, completions: 999, backoffLimit: 999", "")
	var pods []*corev1.Pod
	var memory policy.Memory
	for i := range 20 { // Each stall is a second younger than the last, and has changed its blame.
		stuck := fixture.Pod(fmt.Sprint("stuck", i, " waiting=ErrImagePull:odd"))
		pods = append(pods, stuck, fixture.Pod(fmt.Sprint("ignored", i, " at=0 preempted exit")))
		memory = e.Observe(memory, job, pods, fixture.In(i-400))
		fixture.Change(stuck, "waiting=ErrImagePull:manifest_unknown")
	}
	memory = e.Observe(memory, job, pods, fixture.In(-350))
	whole, _ := memory.MarshalText()
	before, _ := e.With(memory).Job(job, pods, fixture.Now)
	kept := map[int]bool{}
	for limit := len(whole); limit >= 0; limit -= 7 {
		trimmed, fits := memory.Trim(limit)
		text, err := trimmed.MarshalText()
		if err != nil || fits != (len(text) <= limit) || (fits && limit-len(text) > 85) ||
			(!fits && limit > 90) || (limit == len(whole) && !trimmed.Equal(memory)) {
			t.Fatalf("%d bytes give %s, %v, %v", limit, text, fits, err)
		}
		after, _ := e.With(trimmed).Job(job, pods, fixture.Now)
		kept[len(after.Overdue)] = true
		if after.Ignored != before.Ignored || !after.RetryAt.Equal(before.RetryAt) {
			t.Fatalf("%d bytes: %#v became %#v", limit, before, after)
		}
		for i := range after.Overdue {
			if v := e.With(trimmed).Pod(job, pods[2*i], fixture.Now); !v.Equal(e.With(memory).Pod(job, pods[2*i], fixture.Now)) {
				t.Fatalf("%d bytes: an old stall became %s", limit, v.Message())
			}
		}
	}
	if len(kept) != 21 {
		t.Errorf("the numbers of stalls kept are %v", kept)
	}
	if again, _ := memory.MarshalText(); !bytes.Equal(again, whole) {
		t.Error("trimming changed the Memory")
	}
}

func TestTrimTakesBackWhatWillBeCountedAgain(t *testing.T) {
	var e policy.Evaluator
	job, pods := fixture.Job("completions: 9", ""), fixture.Pods("a at=-9 succeeded; b at=0 exit; c at=0 exit")
	memory := e.Observe(policy.Memory{}, job, fixture.Pods("a at=-9 succeeded"), fixture.Now)
	memory = e.Observe(memory, job, fixture.Pods("a at=-9 succeeded; gone at=-5 exit"), fixture.Now)
	trimmed, _ := e.Observe(memory, job, pods, fixture.Now).Trim(0)
	if v, err := e.With(trimmed).Job(job, pods[1:], fixture.Now); err != nil || !v.RetryAt.Equal(fixture.In(40)) {
		t.Error(v.RetryAt, err)
	}

	job.UID = ""
	ofStandIn := e.Observe(policy.Memory{}, job, pods, fixture.Now)
	if trimmed, fits := ofStandIn.Trim(10); fits || !trimmed.Equal(ofStandIn) {
		t.Error("a stand-in has lost results")
	}
}

func TestTrimNeverLengthensADelay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var e policy.Evaluator
		job := fixture.Job("parallelism: 99, completions: 99, backoffLimit: 99", "")
		var pods []*corev1.Pod
		var memory policy.Memory
		for i, result := range rapid.SliceOfN(rapid.SampledFrom([]string{"exit", "exit", "exit", "succeeded"}),
			1, 12).Draw(t, "results") {
			pods = append(pods, fixture.Pod(fmt.Sprintf("p%d at=%d %s", i, i-12, result)))
			memory = e.Observe(memory, job, pods, fixture.Now)
		}
		pods = pods[:rapid.IntRange(0, len(pods)).Draw(t, "Pods that are left")]
		trimmed, _ := memory.Trim(rapid.IntRange(0, 250).Draw(t, "bytes"))
		want, _ := e.With(memory).Job(job, pods, fixture.Now)
		if got, _ := e.With(trimmed).Job(job, pods, fixture.Now); got.RetryAt.After(want.RetryAt) {
			t.Fatalf("the retry has moved from %v to %v", want.RetryAt, got.RetryAt)
		}
	})
}
