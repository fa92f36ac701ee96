package plan

import (
	"slices"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Beside is [Next] for a controller that runs beside the stock Job controller, and only gives up on Pods.
//
// It observes the Pods, applies the guard, and fills Memory, Mark, Delete, Stop, ForceFail, RecheckAt and Verdict.
// A Pod is in Delete only once it has its mark. Status, Release and Create stay empty, because those are the stock
// controller's work. For the same reason, only the rules pending, timeouts and whenJobWouldFail apply.
//
// The caller has these duties:
//
//  1. Call Beside with the Job, all its Pods and the Memory of the last Plan. Keep the new Memory.
//  2. Set the conditions in Mark, guarded by each Pod's resourceVersion.
//  3. Delete the Pods in Delete and Stop, guarded by their resourceVersion. Leave their finalizers.
//  4. For each Pod in ForceFail, set the conditions and the phase Failed. Then delete it with no grace period.
//  5. Start again when the Job or one of its Pods changes, and at RecheckAt.
//
// It returns the same errors as Next.
func Beside(in Input) (Plan, error) {
	in.Evaluator = policy.Evaluator(judge.Evaluator(in.Evaluator).WithOnlyClocks())
	p, err := newPass(in)
	if err != nil {
		return Plan{Memory: in.Memory}, err
	}
	switch {
	case p.census.Outcome.Kind != census.Undecided:
		p.withdrawMarks()
	case p.job.DeletionTimestamp == nil:
		p.obeyClocks(nil)
	}
	p.forceFail()
	p.plan.Memory, p.plan.RecheckAt = policy.Memory(p.census.NextMemory()), p.plan.Verdict.RecheckAt
	return p.plan, nil
}

// withdrawMarks is for a decided Job.
// The stock controller deletes its Pods, and a mark would give those a cause that they no longer have.
func (p *pass) withdrawMarks() {
	j := &p.census.Judge
	for _, pod := range slices.SortedFunc(slices.Values(p.activePods()), podstate.ByName) {
		subject := j.Subject(pod)
		if condition.PodHas(pod, condition.PendingTimeout) && j.RuleOnActive(&subject, nil).Action == judge.Unmark {
			p.plan.Mark = append(p.plan.Mark, Mark{pod, j.Unmarking(pod)})
		}
	}
}
