package words

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/jobspec"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Budget is what the annotation of one run says, and whether the run's spec lets it work.
type Budget struct {
	// MaxCounted is nil if there is no annotation, or if that is no number.
	MaxCounted *int32
	// CanEnd means that a mark on a failed Pod ends the whole run for good.
	CanEnd bool
	// Mistakes say what to change.
	Mistakes []string
}

// BudgetOf reads the annotation of the run's highest owner that has one.
func BudgetOf(run *owner.Owner) (b Budget) {
	owners := run.Tree()
	if run.Parent != nil {
		owners = slices.Insert(owners, 0, run.Parent)
	}
	holder := slices.IndexFunc(owners, func(o *owner.Owner) bool {
		_, has := o.Annotations[condition.MaxCounted]
		return has
	})
	if holder < 0 {
		return b
	}
	text := owners[holder].Annotations[condition.MaxCounted]
	number, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
	if err != nil {
		return Budget{Mistakes: []string{sentences(fmt.Sprintf(
			`The annotation %s is %.40q, so there is no budget. Write a whole number, such as "3".`,
			condition.MaxCounted, text))}}
	}
	b.MaxCounted = new(int32)
	*b.MaxCounted = int32(number)
	// Of the Jobs of a JobSet's earlier attempts, only the names may be left.
	present := slices.DeleteFunc(run.Tree(), func(o *owner.Owner) bool { return o.DeletionTimestamp != nil })
	b.Mistakes = obstacles(present)
	b.CanEnd = len(b.Mistakes) == 0
	if low := lowLimit(present, int64(number)); low != "" {
		b.Mistakes = append(b.Mistakes, low)
	}
	return b
}

// obstacles says what would keep a mark from ending the run. It names only the first Job that has one.
func obstacles(owners []*owner.Owner) (mistakes []string) {
	ofJob := ""
	for _, o := range owners {
		switch {
		case o.Job() != nil && ofJob == "":
			ofJob = obstacleInRules(o.Job())
		case o.Kind == "JobSet" && !failsWithItsJob(o):
			mistakes = append(mistakes, "The budget cannot end this JobSet, which would only restart. Add this as the "+
				"first of its failurePolicy.rules: {action: FailJobSet, onJobFailureReasons: [PodFailurePolicy]}.")
		case o.Kind != "Job" && o.Kind != "JobSet" && len(o.Pods) > 0:
			mistakes = append(mistakes, sentences("A budget can end only Jobs and JobSets, so the incidents of this",
				o.Kind, "are only recorded."))
		}
	}
	if ofJob != "" {
		mistakes = append(mistakes, ofJob)
	}
	return mistakes
}

func obstacleInRules(job *batchv1.Job) string {
	rules := jobspec.Of(job).FailurePolicy
	position := slices.IndexFunc(rules, func(rule policyRule) bool {
		return hasPattern(&rule, pattern{Type: condition.RetriesExhausted})
	})
	if position < 0 || rules[position].Action != batchv1.PodFailurePolicyActionFailJob {
		return "The budget cannot end this Job, because no rule fails it on the condition RetriesExhausted. Add this as " +
			"the first of its podFailurePolicy.rules: {action: FailJob, onPodConditions: [{type: RetriesExhausted}]}."
	}
	for i, rule := range rules[:position] {
		if code := takesSignal(&rule, rules[:i]); code != 0 && rule.Action != batchv1.PodFailurePolicyActionFailJob {
			return fmt.Sprintf("The budget cannot end this Job, because podFailurePolicy[%d] takes the exit code %d of "+
				"a deleted Pod. Put the rule on RetriesExhausted first.", i, code)
		}
	}
	return ""
}

// failsWithItsJob reports whether a JobSet fails for good once any Job has failed by its podFailurePolicy.
// It is false of a JobSet that could not be read.
func failsWithItsJob(set *owner.Owner) bool {
	failure := &set.Spec.FailurePolicy
	for _, rule := range failure.Rules {
		reasons := rule.OnJobFailureReasons
		switch isNarrow := len(rule.TargetReplicatedJobs)+len(rule.OnJobFailureMessagePatterns) > 0; {
		case len(reasons) > 0 && !slices.Contains(reasons, batchv1.JobReasonPodFailurePolicy):
		case rule.Action != "FailJobSet":
			return false
		case !isNarrow:
			return true
		}
	}
	return set.IsGiven && failure.MaxRestarts == 0
}

// lowLimit tells of an owner that would give up before the budget is used up.
func lowLimit(owners []*owner.Owner, budget int64) string {
	field, limit, needed := "", int32(0), budget
	for _, o := range owners {
		isPartOfASet := o.Labels[owner.JobSetName] != ""
		switch job := o.Job(); {
		case o.Kind == "JobSet" && o.IsGiven:
			field, limit = "failurePolicy.maxRestarts", o.Spec.FailurePolicy.MaxRestarts
		case job == nil, isPartOfASet:
		case jobspec.Of(job).PerIndex:
			field, limit = "backoffLimitPerIndex", jobspec.Of(job).LimitPerIndex
		default:
			field, limit = "backoffLimit", jobspec.Of(job).BackoffLimit
			if o.Shape() != owner.Independent { // One incident can fail all its Pods, and the Job counts each.
				needed *= int64(jobspec.Of(job).Parallelism)
			}
		}
	}
	if field == "" || int64(limit) > needed {
		return ""
	}
	const roomForFreeRetries = 100
	return fmt.Sprintf("The %s of %d leaves no room for free retries beside a budget of %d. Raise it, as to %d.",
		field, limit, budget, needed+roomForFreeRetries)
}

// Record tells of a culprit in words that may be stored. It quotes nothing that a program has written.
func Record(f incident.Finding) string {
	c := &f.Cause
	if c.Excerpt = ""; c.ExitCode != 0 || c.Symptom != "" || c.Reason == podstate.OOMKilled {
		c.Message = ""
	}
	symptom := ""
	if c.Symptom != "" {
		symptom = DescribeSymptom(c.Symptom)
	}
	past := &member{Member: &incident.Member{Finding: f, IsPast: true}}
	return sentences(describe(past), symptom, quoted("The message was", c.Message))
}
