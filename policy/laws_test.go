package policy_test

import (
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"
	"unicode"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/policytest"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
)

type scene struct {
	rules policy.Rules
	job   *batchv1.Job
	pods  []*corev1.Pod
}

func validScene(t *rapid.T) scene {
	job := policytest.Job().Draw(t, "job")
	job.Status.StartTime = &metav1.Time{Time: fixture.In(-3600)}
	return scene{policytest.Rules().Draw(t, "rules"), job, policytest.Pods(job, fixture.Now).Draw(t, "pods")}
}

func anyScene(t *rapid.T) scene {
	s := validScene(t)
	if rapid.Bool().Draw(t, "hostile") {
		s.job = policytest.HostileJob().Draw(t, "job")
		s.pods = rapid.SliceOfNDistinct(policytest.HostilePod(s.job, fixture.Now), 0, 6, (*corev1.Pod).GetName).Draw(t, "pods")
	}
	return s
}

func (s scene) clone() scene {
	c := scene{*s.rules.DeepCopy(), s.job.DeepCopy(), slices.Clone(s.pods)}
	for i, pod := range c.pods {
		c.pods[i] = pod.DeepCopy()
	}
	return c
}

func (s scene) evaluator(t *rapid.T) policy.Evaluator {
	e, err := policy.New(s.rules)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

type answers struct {
	job    policy.JobVerdict
	err    error
	memory policy.Memory
	pods   map[string]policy.PodVerdict
}

func (s scene) ask(e policy.Evaluator, now time.Time) answers {
	a := answers{memory: e.Observe(policy.Memory{}, s.job, s.pods, now), pods: map[string]policy.PodVerdict{}}
	a.job, a.err = e.Job(s.job, s.pods, now)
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
		for _, v := range a.pods {
			clear(v.Conditions)
			if message := v.Message(); message == "" || len(message) > 1024 || slices.ContainsFunc([]rune(message), unicode.IsControl) {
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
			if !v.RecheckAt.IsZero() && e.Pod(s.job, pod, v.RecheckAt).Action == v.Action {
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
		s.rules.Pending = nil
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
		a := s.ask(s.evaluator(t), fixture.Now)
		sum := map[policy.Action]int32{}
		for _, v := range a.pods {
			sum[v.Action]++
		}
		if a.job.Failed != sum[policy.Count]+sum[policy.FailIndex]+sum[policy.FailJob] ||
			a.job.Ignored != sum[policy.Ignore] || sum[policy.FailJob] > 0 && a.job.Outcome != policy.Failed ||
			!a.job.Decided() && len(a.job.Overdue) != int(sum[policy.MarkPendingFailed]) {
			t.Fatalf("%v, but %#v", sum, a.job)
		}
	})
}

func TestObservingAgainChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := anyScene(t)
		e := s.evaluator(t)
		once := e.Observe(policy.Memory{}, s.job, s.pods, fixture.Now)
		if twice := e.Observe(once, s.job, s.pods, fixture.In(60)); !reflect.DeepEqual(once, twice) {
			t.Fatalf("%+v became %+v", once, twice)
		}
	})
}

func TestALostMemoryFiresNoRule(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := validScene(t)
		if v := s.ask(s.evaluator(t).With(policy.Memory{}), fixture.In(1e6)).job; len(v.Overdue) > 0 {
			t.Fatal(fixture.Names(v.Overdue...))
		}
	})
}

// A rule that Validate calls shadowed must really never match.
func TestShadowingIsSound(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := validScene(t)
		for _, earlier := range s.rules.Failures {
			later := *earlier.DeepCopy()
			later.Name = "later"
			later.Causes = append(later.Causes, cause.OutOfMemory)[:1]
			if len((policy.Rules{Failures: []policy.FailureRule{earlier, later}}).Validate(nil)) == 0 {
				continue
			}
			for _, pod := range s.pods {
				matches := func(rule policy.FailureRule) bool {
					return scene{rules: policy.Rules{Failures: []policy.FailureRule{rule}}}.evaluator(t).Pod(nil, pod, fixture.Now).Rule.Source == policy.FailureRules
				}
				if matches(later) && !matches(earlier) {
					t.Fatalf("%+v does not shadow %+v", earlier, later)
				}
			}
		}
	})
}

// This one is for the race detector.
func TestOneEvaluatorServesManyGoroutines(t *testing.T) {
	e := fixture.Evaluator("pending: [{causes: [ImagePull], afterSeconds: 1}], failures: [{messageRegex: x+, action: Ignore}]")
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
