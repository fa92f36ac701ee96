package policy_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/policytest"
)

type scene struct {
	rules   policy.Rules
	job     *batchv1.Job
	pods    []*corev1.Pod
	sources cause.Sources
}

func validScene(t *rapid.T) scene {
	job := policytest.Job().Draw(t, "job")
	job.Status.StartTime = &metav1.Time{Time: fixture.In(-3600)}
	pods := policytest.Pods(job, fixture.Now).Draw(t, "pods")
	return scene{
		policytest.Rules().Draw(t, "rules"), job, pods, policytest.Sources(job, pods, fixture.Now).Draw(t, "sources"),
	}
}

func anyScene(t *rapid.T) scene {
	s := validScene(t)
	if rapid.Bool().Draw(t, "hostile") {
		s.job = policytest.HostileJob().Draw(t, "job")
		s.pods = rapid.SliceOfNDistinct(policytest.HostilePod(s.job, fixture.Now),
			0, 6, (*corev1.Pod).GetName).Draw(t, "pods")
		s.sources = policytest.HostileSources(s.job, s.pods, fixture.Now).Draw(t, "sources")
	}
	return s
}

func (s scene) clone() scene {
	sources := s.sources
	sources.Events, sources.Nodes, sources.Pods = copies(sources.Events), copies(sources.Nodes), copies(sources.Pods)
	return scene{*s.rules.DeepCopy(), s.job.DeepCopy(), copies(s.pods), sources}
}

func copies[T interface{ DeepCopy() T }](list []T) []T {
	list = slices.Clone(list)
	for i := range list {
		list[i] = list[i].DeepCopy()
	}
	return list
}

func (s scene) evaluator(t *rapid.T) policy.Evaluator {
	e, err := policy.New(s.rules)
	if err != nil {
		t.Fatal(err)
	}
	return e.WithEvidence(cause.Gather(s.sources))
}

type answers struct {
	job           policy.JobVerdict
	err           error
	memory        policy.Memory
	pods          map[string]policy.PodVerdict
	first         *corev1.Pod
	suspects      []cause.Suspect
	ofNode        cause.Cause
	ofJob, ofPods diagnose.Diagnosis
	gang          gang.Verdict
}

func (s scene) ask(e policy.Evaluator, now time.Time) answers {
	a := answers{memory: e.Observe(policy.Memory{}, s.job, s.pods, now), pods: map[string]policy.PodVerdict{}}
	a.job, a.err = e.Job(s.job, s.pods, now)
	evidence := cause.Gather(s.sources)
	a.first, _ = evidence.First(s.pods)
	a.suspects, a.ofNode = evidence.Suspects(s.pods), evidence.OfNode("node")
	a.ofJob, _ = diagnose.Job(e, s.job, s.pods, now)
	a.ofPods = diagnose.Pods(e, s.pods, now)
	a.gang, _ = gang.Next(gang.Input{Evaluator: e, Size: 2, Pods: s.pods, MaxCounted: 1, MaxFree: 1, Now: now})
	for _, pod := range s.pods {
		a.pods[pod.Name] = e.Pod(s.job, pod, now)
	}
	return a
}

func TestArgumentsAreNeverChangedAndNothingPanics(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyScene(t)
		before := s.clone()
		a := s.ask(s.evaluator(t), fixture.Now)
		clear(a.job.Overdue)
		for _, c := range []metav1.Condition{a.job.Condition(), a.ofJob.Condition(
			"Healthy"), a.ofPods.Condition("Healthy"), a.gang.Diagnosis.Condition("Healthy")} {
			c.LastTransitionTime = metav1.NewTime(fixture.Now)
			if errs := validation.ValidateCondition(c, nil); len(errs) > 0 {
				t.Fatal(errs)
			}
		}
		if text := fmt.Sprint(a.ofJob.Summary, a.ofJob.Advice, a.ofJob.Warnings,
			a.gang.Diagnosis.Summary); strings.ContainsFunc(text, unicode.IsControl) {
			t.Fatalf("%q is not printable", text)
		}
		if text := fmt.Sprint(a.ofPods.Summary, a.ofPods.Advice, a.ofPods.Warnings); strings.Contains(text, "Job") ||
			a.gang.Action == "" {
			t.Fatalf("%q speaks of a Job, or the gang has no verdict", text)
		}
		for _, v := range a.pods {
			for _, c := range v.Conditions {
				if slices.ContainsFunc([]rune(c.Message), unicode.IsControl) {
					t.Fatalf("%q is not fit for a condition", c.Message)
				}
			}
			clear(v.Conditions)
			if message := v.Message(); message == "" || len(message) > 1024 ||
				slices.ContainsFunc([]rune(message), unicode.IsControl) {
				t.Fatalf("%q is not fit for an Event", message)
			}
		}
		if !reflect.DeepEqual(s, before) {
			t.Fatal("the arguments changed")
		}
	})
}

func TestOrderAndCopiesMakeNoDifference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyScene(t)
		want := s.ask(s.evaluator(t), fixture.Now)
		s.pods = rapid.Permutation(slices.Concat(s.pods, s.clone().pods)).Draw(t, "order")
		twin := s.clone().sources
		s.sources = cause.Sources{
			Events: rapid.Permutation(slices.Concat(s.sources.Events, twin.Events)).Draw(t, "order of Events"),
			Nodes:  rapid.Permutation(slices.Concat(s.sources.Nodes, twin.Nodes)).Draw(t, "order of Nodes"), Pods: s.pods,
			AllNodes: twin.AllNodes, Catalog: twin.Catalog,
			Logs: rapid.Permutation(slices.Concat(twin.Logs, twin.Logs)).Draw(t, "order of logs"),
		}
		if got := s.ask(s.evaluator(t), fixture.Now); !reflect.DeepEqual(got, want) {
			t.Fatalf("%#v\nbecame\n%#v", want, got)
		}
	})
}

func TestUnsetFieldsReadAsDefaulted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := validScene(t)
		spec := &s.job.Spec
		if rapid.Bool().Draw(t, "no sizes") && spec.CompletionMode == nil {
			spec.Parallelism, spec.Completions = nil, nil
		}
		want := s.ask(s.evaluator(t), fixture.Now)
		for fields, unset := range map[string]bool{
			"parallelism: 1, completions: 1":            spec.Parallelism == nil,
			"completionMode: NonIndexed":                spec.CompletionMode == nil,
			"backoffLimit: 6":                           spec.BackoffLimit == nil && spec.BackoffLimitPerIndex == nil,
			"backoffLimit: 2147483647":                  spec.BackoffLimit == nil && spec.BackoffLimitPerIndex != nil,
			"podReplacementPolicy: Failed":              spec.PodFailurePolicy != nil,
			"podReplacementPolicy: TerminatingOrFailed": spec.PodFailurePolicy == nil && spec.PodReplacementPolicy == nil,
		} {
			if unset {
				fixture.Decode(spec, fields)
			}
		}
		if got := s.ask(s.evaluator(t), fixture.Now); !reflect.DeepEqual(got, want) {
			t.Fatalf("%#v\nbecame\n%#v", want, got)
		}
	})
}

func TestNoVerdictChangesBeforeItsRecheck(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := validScene(t)
		e := s.evaluator(t)
		if rapid.Bool().Draw(t, "with Memory") {
			e = e.With(e.Observe(policy.Memory{}, s.job, s.pods, fixture.Now))
		}
		justBefore := func(recheck time.Time) time.Time {
			if recheck.IsZero() {
				return fixture.In(1e6)
			} else if !recheck.After(fixture.Now) {
				t.Fatalf("%v is not in the future", recheck)
			}
			return recheck.Add(-1)
		}
		a := s.ask(e, fixture.Now)
		if later := s.ask(e, justBefore(a.job.RecheckAt)).job; !reflect.DeepEqual(later, a.job) {
			t.Fatalf("%#v\nbecame\n%#v", a.job, later)
		}
		for _, pod := range s.pods {
			v := a.pods[pod.Name]
			if later := e.Pod(s.job, pod, justBefore(v.RecheckAt)); later.Action != v.Action || later.Rule != v.Rule {
				t.Fatalf("%s became %s", v.Message(), later.Message())
			}
			if due := e.Pod(s.job, pod, v.RecheckAt); !v.RecheckAt.IsZero() &&
				due.Action == v.Action && due.RecheckAt.Equal(v.RecheckAt) {
				t.Fatalf("nothing happens when %s", v.Message())
			}
		}
	})
}

func TestALaterRuleChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := validScene(t)
		all := s.ask(s.evaluator(t), fixture.Now)
		for _, pod := range s.pods {
			fewer, want := s.clone(), all.pods[pod.Name]
			switch upTo := want.Rule.Index + 1; want.Rule.Source {
			case policy.PodFailurePolicy:
				fewer.job.Spec.PodFailurePolicy.Rules, fewer.rules.Failures = s.job.Spec.PodFailurePolicy.Rules[:upTo], nil
			case policy.FailureRules:
				fewer.rules.Failures = s.rules.Failures[:upTo]
			case policy.PendingRules:
				fewer.rules.Pending = s.rules.Pending[:upTo]
			default:
			}
			if got := fewer.evaluator(t).Pod(fewer.job, pod, fixture.Now); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s became %s", want.Message(), got.Message())
			}
		}
	})
}

func TestWithNoPendingRuleNothingIsMarked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyScene(t)
		s.rules.Pending, s.rules.Timeouts = nil, nil
		a := s.ask(s.evaluator(t), fixture.In(1e6))
		for _, v := range a.pods {
			if v.Action == policy.MarkPendingFailed || len(v.Conditions)+len(a.job.Overdue) > 0 {
				t.Fatal(v.Message())
			}
		}
	})
}

func TestPodVerdictsAddUpToTheJobs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := validScene(t)
		s.job.UID = "" // so that every Pod counts, finalizer or not
		if s.job.Spec.Completions != nil && *s.job.Spec.Completions == 0 {
			s.pods = nil // none would have a valid index
		}
		s.rules.FreeRetries = nil // Without Memory, one Pod does not show how many are left.
		s.sources.Nodes = nil     // A Pod that is to be failed by force can be counted already.
		a := s.ask(s.evaluator(t), fixture.Now)
		sum := map[policy.Action]int32{}
		for _, v := range a.pods {
			sum[v.Action]++
		}
		if a.job.Failed != sum[policy.Count]+sum[policy.FailIndex]+sum[policy.FailJob] ||
			a.job.Ignored != sum[policy.Ignore] || (sum[policy.FailJob] > 0 && a.job.Outcome != policy.Failed) ||
			(!a.job.Decided() &&
				(len(a.job.Overdue)+len(a.job.Stop)+len(a.job.HeldBack) != int(sum[policy.MarkPendingFailed]+sum[policy.Stop]))) {
			t.Fatalf("%v, but %#v", sum, a.job)
		}
	})
}

func TestObservingAgainChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyScene(t)
		e := s.evaluator(t)
		once, later := e.Observe(policy.Memory{}, s.job, s.pods, fixture.Now), fixture.In(60)
		// Memory also keeps what time brings about: a stand-in's deadline, and the Pods to give up on or to hold back.
		if s.job.UID == "" || len(s.rules.Pending) > 0 || s.rules.Timeouts != nil {
			later = fixture.Now
		}
		if twice := e.Observe(once, s.job, s.pods, later); !reflect.DeepEqual(once, twice) {
			t.Fatalf("%+v became %+v", once, twice)
		}
	})
}

func TestALostMemoryFiresNoRule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := validScene(t)
		s.rules.Timeouts = nil // They need no Memory.
		if v := s.ask(s.evaluator(t).With(policy.Memory{}), fixture.In(1e6)).job; len(v.Overdue) > 0 {
			t.Fatal(fixture.Names(v.Overdue...))
		}
	})
}

// This one is for the race detector.
func TestOneEvaluatorServesManyGoroutines(t *testing.T) {
	e := fixture.Evaluator(
		"pending: [{causes: [ImagePull], afterSeconds: 1}], failures: [{messageRegex: x+, action: Ignore}]")
	s := scene{job: fixture.Job("", ""), pods: fixture.Pods("a waiting=ErrImagePull; b exit=1:xx; c exit; d ready")}
	e = e.With(e.Observe(policy.Memory{}, s.job, s.pods, fixture.In(-5)))
	want := s.ask(e, fixture.Now)
	var group sync.WaitGroup
	for range 8 {
		group.Add(1)
		go func() {
			defer group.Done()
			for range 50 {
				if got := s.ask(e, fixture.Now); !reflect.DeepEqual(got, want) {
					t.Errorf("%#v\nbecame\n%#v", want, got)
				}
			}
		}()
	}
	group.Wait()
}
