package lives_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/lives"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// unreliable is what a caller sees of a recording, when Events are lost, late and expire, and when the Node blinks.
type unreliable struct {
	lost     map[types.UID]bool
	lateBy   map[types.UID]time.Duration
	lifetime time.Duration
}

func (u *unreliable) evidence(t *rapid.T, s scene, now time.Time) cause.Evidence {
	events := slices.DeleteFunc(slices.Clone(s.events), func(event *corev1.Event) bool {
		if _, drawn := u.lost[event.UID]; !drawn {
			u.lost[event.UID] = rapid.IntRange(0, 4).Draw(t, "lost") == 0
			u.lateBy[event.UID] = rapid.SampledFrom([]time.Duration{0, 5 * time.Second, time.Minute}).Draw(t, "late by")
		}
		age := now.Sub(event.CreationTimestamp.Time)
		return u.lost[event.UID] || age < u.lateBy[event.UID] || age > u.lifetime
	})
	nodes := s.nodes
	if len(nodes) > 0 && rapid.IntRange(0, 5).Draw(t, "blink") == 0 {
		nodes = []*corev1.Node{nodes[0].DeepCopy()}
		nodes[0].Status.Conditions = []corev1.NodeCondition{
			{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, LastTransitionTime: metav1.NewTime(now)},
		}
	}
	return cause.Gather(cause.Sources{Events: events, Nodes: nodes, Pods: s.pods})
}

func TestUnreliableEvidenceChangesNoResultAndHastensNoRule(t *testing.T) {
	scenarios, err := lives.Scenarios()
	must(t, err)
	rules := policy.RecommendedRules()
	rules.Pending = slices.Insert(rules.Pending, 0, policy.PendingRule{
		Causes: []cause.Kind{cause.SandboxNotReady, cause.ImagePull}, MessageRegex: "not found|addresses", AfterSeconds: 20,
	})
	rules.Failures = append(rules.Failures, policy.FailureRule{
		Causes: []cause.Kind{cause.ProbeFailed, cause.HookFailed}, Action: policy.Ignore,
	})
	rules.Timeouts = &policy.Timeouts{DoomedSeconds: ptr.To[int32](15)}
	e, err := policy.New(rules)
	must(t, err)
	recordings := map[string][]scene{}
	for name, scenario := range scenarios {
		if scenario.Pod != nil {
			recordings[name] = replay(t, name)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			name := rapid.SampledFrom(slices.Sorted(maps.Keys(recordings))).Draw(t, "recording")
			playUnreliably(t, e, &rules, recordings[name])
		}
	})
}

func playUnreliably(t *rapid.T, e policy.Evaluator, rules *policy.Rules, scenes []scene) {
	view := unreliable{map[types.UID]bool{}, map[types.UID]time.Duration{}, rapid.SampledFrom([]time.Duration{
		10 * time.Second, time.Hour,
	}).Draw(t, "lifetime")}
	standIn := &batchv1.Job{Spec: batchv1.JobSpec{Completions: ptr.To[int32](99), BackoffLimit: ptr.To[int32](99)}}
	for _, later := range []time.Duration{time.Minute, 5 * time.Minute, time.Hour, 2 * time.Hour} {
		last := scenes[len(scenes)-1]
		last.now = last.now.Add(later)
		scenes = append(slices.Clip(scenes), last)
	}
	var memory policy.Memory
	var before policy.JobVerdict
	results, metSince := map[types.UID]policy.Action{}, map[string]time.Time{}
	for _, s := range scenes {
		if rapid.IntRange(0, 3).Draw(t, "restart") == 0 {
			text, err := memory.MarshalText()
			memory = (policy.Memory{})
			if errors.Join(err, memory.UnmarshalText(text)) != nil {
				t.Fatalf("%s cannot be read", text)
			}
		}
		evidence := view.evidence(t, s, s.now)
		e = e.WithEvidence(evidence)
		memory = e.Observe(memory, standIn, s.pods, s.now)
		e = e.With(memory)
		now, err := e.Job(standIn, s.pods, s.now)
		if err != nil || now.Failed < before.Failed || now.Ignored < before.Ignored || now.Succeeded < before.Succeeded ||
			int(now.Failed+now.Ignored+now.Succeeded) > len(s.pods) {
			t.Fatalf("at %s, %#v became %#v, %v", s.now, before, now, err)
		}
		before = now
		for _, pod := range s.pods {
			v := e.Pod(standIn, pod, s.now)
			if v.Action == policy.Count || v.Action == policy.Ignore {
				results[pod.UID] = cmp.Or(results[pod.UID], v.Action)
				if results[pod.UID] != v.Action {
					t.Fatalf("at %s, %s became: %s", s.now, results[pod.UID], v.Message())
				}
			}
			checkNotEarly(t, rules, metSince, pod, evidence.Of(pod), &v, s.now)
		}
	}
}

// checkNotEarly keeps its own note of when each Pod first met each rule.
func checkNotEarly(t *rapid.T, rules *policy.Rules, metSince map[string]time.Time,
	pod *corev1.Pod, c cause.Cause, v *policy.PodVerdict, now time.Time) {
	note := func(rule string, isMet bool) {
		if _, noted := metSince[pod.Name+rule]; isMet && !noted {
			metSince[pod.Name+rule] = now
		}
	}
	for i, rule := range rules.Pending {
		note(fmt.Sprint(i), slices.Contains(rule.Causes, c.Kind) &&
			(len(rule.Blame) == 0 || slices.Contains(rule.Blame, c.Blame)) &&
			regexp.MustCompile(rule.MessageRegex).MatchString(c.Message))
	}
	note("doomed", slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool {
		return s.State.Terminated != nil
	}))

	rule, limit := "doomed", *rules.Timeouts.DoomedSeconds
	if v.Action == policy.MarkPendingFailed && !condition.PodHas(pod, condition.PendingTimeout) {
		rule, limit = fmt.Sprint(v.Rule.Index), rules.Pending[v.Rule.Index].AfterSeconds
	} else if v.Action != policy.Stop {
		return
	}
	if since, met := metSince[pod.Name+rule]; !met || now.Sub(since) < time.Duration(limit)*time.Second {
		t.Fatalf("at %s, with its rule first met at %s: %s", now, since, v.Message())
	}
}
