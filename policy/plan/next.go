package plan

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"
)

// ErrNotManaged is wrapped by the error for a Job that is another controller's to run.
var ErrNotManaged = errors.New("not managed by this controller")

// Next returns what a Job controller should do now. Work and memory follow the
// number of Pods, never completions. One plan creates, scales down, marks and
// newly counts at most 500 Pods each, and its writes bring about the next call.
//
// It returns an error where [policy.Evaluator.Job] does, for a Job or a Pod to be
// counted that has no UID, and for [ErrNotManaged]. The Plan then holds only the
// Memory that came in.
func Next(in Input) (Plan, error) {
	p, err := newPass(in)
	if err == nil {
		err = p.run()
	}
	if err != nil {
		return Plan{Memory: in.Memory}, err
	}
	return p.plan, nil
}

// pass is one Plan in the making.
type pass struct {
	census      *census.Census
	job         *batchv1.Job
	spec        *jobspec.Spec
	now         time.Time
	cacheBehind bool
	// actsOn is the census's outcome, or Undecided while the cache is behind.
	actsOn census.OutcomeKind
	status *batchv1.JobStatus
	plan   Plan
}

func newPass(in Input) (*pass, error) {
	if err := checkOwner(in.Job, in.ManagedBy); err != nil {
		return nil, err
	}
	c, err := census.Take(judge.Evaluator(in.Evaluator.With(in.Memory)), in.Job, in.Pods, in.Now)
	if err != nil {
		return nil, err
	}
	p := &pass{
		census: c, job: in.Job, spec: &c.Judge.Spec, now: in.Now, cacheBehind: in.CacheBehind,
		actsOn: c.Outcome.Kind, status: in.Job.Status.DeepCopy(),
	}
	if in.CacheBehind {
		p.actsOn = census.Undecided
	}
	p.plan.Verdict = policy.JobVerdict(census.VerdictOf[policy.Outcome, policy.Stage](c))
	return p, nil
}

func checkOwner(job *batchv1.Job, caller string) error {
	if job == nil {
		return census.ErrNilJob
	}
	if owner := cmp.Or(ptr.Deref(job.Spec.ManagedBy, ""),
		batchv1.JobControllerName); owner != cmp.Or(caller, batchv1.JobControllerName) {
		return fmt.Errorf("job %s/%s: %w, but by %s", job.Namespace, job.Name, ErrNotManaged, owner)
	}
	if job.UID == "" {
		return fmt.Errorf("job %s/%s: a plan needs a stored Job, and this one has no UID", job.Namespace, job.Name)
	}
	return nil
}

func (p *pass) run() error {
	if p.census.Outcome.Stage == census.Finished {
		for _, pod := range p.releasable() {
			p.release(pod)
		}
	} else {
		p.plan.Memory = policy.Memory(p.census.NextMemory())
		p.updateCounters()
		if err := p.account(); err != nil {
			return err
		}
		p.managePods()
		p.updateConditions()
	}
	plan := &p.plan
	if len(plan.Mark)+len(plan.Release)+len(plan.Delete)+len(plan.Create) > 0 ||
		!equality.Semantic.DeepEqual(p.status, &p.job.Status) {
		plan.Status = p.status
	}
	if p.actsOn == census.Undecided {
		plan.RecheckAt = p.census.RecheckAt(p.status.StartTime)
	} else {
		plan.RecheckAt = p.census.NextDue
	}
	return nil
}

func (p *pass) managePods() {
	switch {
	case p.actsOn != census.Undecided:
		p.plan.Delete = mostDispensableFirst(p.activePods())
	case p.job.DeletionTimestamp != nil:
	case p.cacheBehind:
		p.obeyClocks(nil)
	default:
		surplus := p.surplus()
		if len(surplus) == 0 {
			p.createPods()
		}
		p.obeyClocks(p.removeSurplus(surplus))
	}
	p.forceFail()
}
