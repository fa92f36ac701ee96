package words

import (
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
)

func TestALetterTooManyBeforeTheLastIsOneSlip(t *testing.T) {
	if !isWithin("Ready", "Readxy", 1) || !isWithin("Readxy", "Ready", 1) || isWithin("Ready", "Readxxy", 1) {
		t.Error("one letter too many is one slip, and two are two")
	}
}

func TestARecordQuotesAMessageOnlyIfNoProgramWroteIt(t *testing.T) {
	const message = "the very words"
	for c, want := range map[cause.Cause]bool{
		{Kind: cause.Preempted}:                              true,
		{Kind: cause.ExitCode, ExitCode: 3}:                  false,
		{Kind: cause.CrashLoop, Symptom: cause.ProgramError}: false,
	} {
		c.Message = message
		if got := Record(incident.Finding{Cause: c}); strings.Contains(got, message) != want {
			t.Errorf("%s is recorded as %q", c.Kind, got)
		}
	}
}

func TestASymptomThatIsOnlyRememberedIsStillDescribed(t *testing.T) {
	m := &member{Member: &incident.Member{}}
	m.Cause = cause.Cause{Kind: cause.ExitCode, Symptom: cause.DiskFull}
	if got, want := quoteOutput(m), DescribeSymptom(cause.DiskFull); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARolloutTellsOfItsUnreadyPodsIfItHasAny(t *testing.T) {
	server := &owner.Owner{Object: &appsv1.Deployment{}}
	tell := func(unready ...*corev1.Pod) Diagnosis {
		return Rollout(policy.Evaluator{}, server, &condition.RolloutStatus{Done: true, UnreadyPods: unready}, fixture.Now)
	}
	if d := tell(); d.Healthy != metav1.ConditionTrue || d.Summary != "" {
		t.Errorf("with none: %s %s", d.Healthy, d.Summary)
	}
	if d := tell(fixture.Pod("a waiting=InvalidImageName")); !strings.Contains(d.Summary, "Pod a is stuck") {
		t.Errorf("with a stuck one: %s", d.Summary)
	}
}

func TestTheLatestCauseComesFirstAmongThoseThatWeighAlike(t *testing.T) {
	at := func(second int) *member {
		m := &member{Member: &incident.Member{}}
		m.Cause = cause.Cause{Kind: cause.Preempted, Blame: cause.Infrastructure, Since: fixture.In(second)}
		return m
	}
	if got := latest([]*member{at(-9), at(-1), at(-5)}).Cause.Since; !got.Equal(fixture.In(-1)) {
		t.Errorf("got the cause at %v", got)
	}
}
