package plan_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/plan"
)

func TestBeside(t *testing.T) {
	const (
		stuck  = " waiting=InvalidImageName"
		outage = " waiting=ErrImagePull:503_Service_Unavailable"
		marked = " true=PendingTimeout:InvalidImageName true=ConfigIssue:InvalidImageName"
		failed = "conditions: [{type: FailureTarget, status: 'True'}]"
	)
	type writes struct{ Mark, Delete, Stop, ForceFail, HeldBack []string }
	for name, c := range map[string]struct {
		rules, spec, status, pods, nodes string
		want                             writes
	}{
		"a stuck Pod is marked first":   {rules: "defaults", pods: "a" + stuck, want: writes{Mark: []string{"a"}}},
		"and deleted once it is marked": {rules: "defaults", pods: "a" + stuck + marked, want: writes{Delete: []string{"a"}}},
		"a Pod that starts is unmarked": {rules: "defaults", pods: "a running" + marked, want: writes{Mark: []string{"a"}}},
		"so is that of a decided Job": {
			rules: "defaults", status: failed, pods: "a" + stuck + marked + "; b" + stuck, want: writes{Mark: []string{"a"}},
		},
		"a surplus Pod is left alone": {rules: "defaults", pods: "a running; b running; c exit"},
		"a doomed Pod is stopped": {
			rules: "timeouts: {doomedSeconds: 9}", pods: "a exit in=helper running", want: writes{Stop: []string{"a"}},
		},
		"a Pod on a dead node is failed": {
			rules: "timeouts: {terminatingSeconds: 9}", pods: "a running deleted",
			nodes: "silent", want: writes{ForceFail: []string{"a"}},
		},
		"the guard counts what the stock controller counts": {
			rules: "recommended", spec: "parallelism: 3, completions: 3, backoffLimit: 2",
			pods: "a running; b preempted exit; c" + outage,
			want: writes{HeldBack: []string{"c"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			pods := fixture.Pods(c.pods)
			in := plan.Input{Evaluator: fixture.Evaluator(c.rules).WithEvidence(fixture.Evidence("",
				c.nodes)), Job: fixture.Job(c.spec, c.status), Pods: pods}
			var p plan.Plan
			for _, in.Now = range []time.Time{fixture.Now, fixture.In(900)} {
				var err error
				in.Memory = p.Memory
				if p, err = plan.Beside(in); err != nil || p.Status != nil || len(p.Create)+len(p.Release) > 0 {
					t.Fatalf("%+v, %v", p, err)
				}
			}
			got := writes{
				Delete: fixture.Names(p.Delete...), Stop: fixture.Names(p.Stop...), HeldBack: fixture.Names(p.Verdict.HeldBack...),
			}
			for _, mark := range p.Mark {
				got.Mark = append(got.Mark, mark.Pod.Name)
			}
			for _, mark := range p.ForceFail {
				got.ForceFail = append(got.ForceFail, mark.Pod.Name)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// The stock controller counts and replaces each deleted Pod, but the cached Job never shows that.
func TestTheGuardHoldsWhileTheCachedJobIsBehind(t *testing.T) {
	in := plan.Input{
		Evaluator: fixture.Evaluator("recommended"), Job: fixture.Job("parallelism: 2, completions: 2, backoffLimit: 2", ""),
	}
	deleted := 0
	for look := range 60 {
		in.Now = fixture.In(60 * look)
		if len(in.Pods) < 2 {
			in.Pods = fixture.Pods(fmt.Sprint("a running; b", look, " waiting=ErrImagePull:503_Service_Unavailable"))
		}
		p, err := plan.Beside(in)
		if err != nil {
			t.Fatal(err)
		}
		text, err := p.Memory.MarshalText()
		if err := errors.Join(err, in.Memory.UnmarshalText(text)); err != nil {
			t.Fatal(err)
		}
		for _, mark := range p.Mark {
			mark.Pod.Status.Conditions = append(mark.Pod.Status.Conditions, mark.Conditions...)
		}
		if len(p.Delete) > 0 {
			deleted, in.Pods = deleted+1, nil
		}
	}
	if deleted != 1 {
		t.Errorf("%d Pods were given up on, although one is half of the Job's retries", deleted)
	}
}

func TestBesideLeavesTheJobOfAnotherController(t *testing.T) {
	if _, err := plan.Beside(plan.Input{Job: fixture.Job("managedBy: example.com/farm", "")}); !errors.Is(err,
		plan.ErrNotManaged) {
		t.Error(err)
	}
}
