package gang

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// Next returns the verdict on the gang. It returns an error for a Size that is not positive, and
// for a State that is damaged or comes from a later release. The verdict then has the State as it was given.
//
// An attempt ends when a Pod fails, is disrupted or vanishes, or when a pending rule gives up on one.
// A Pod that exits 0 because it was told to stop has not finished its work. A Node that stops
// answering ends the attempt after five minutes, or as soon as another Pod fails.
//
// The culprit is the Pod that [cause.Evidence.First] finds. The restart is free if infrastructure is to blame, and counted otherwise.
// Before it counts one, Next waits for late proof: 35 seconds, or two minutes or more while other Pods still seem to run.
// A failure rule that matches the culprit decides instead: Ignore is free, Count is counted, and FailJob fails the
// gang. The gang also fails at once if a pending rule gives up on a stall that is the workload's fault.
func Next(in Input) (Verdict, error) {
	l := look{Input: in}
	l.State = *in.State.DeepCopy()
	if in.Size <= 0 {
		return Verdict{State: l.State}, fmt.Errorf("the size of the gang is %d, and must be 1 or more", in.Size)
	}
	if err := l.known.parse(in.State.Memory); err != nil {
		return Verdict{State: l.State}, err
	}
	l.judge = judge.Evaluator(in.Evaluator).With(memory.Memory(l.known.Clocks)).For(nil, in.Now)
	v := l.decide()
	text, err := l.known.text()
	v.State, v.State.Memory = l.State, text
	if err != nil {
		return Verdict{State: *in.State.DeepCopy()}, err
	}
	return v, nil
}

// look is one call of Next. Its State and what it knows become the next State.
type look struct {
	Input
	known stored
	judge judge.Judge
	pods  attempt
}

func (l *look) decide() Verdict {
	k := &l.known
	if k.Outcome != "" {
		return Verdict{Action: k.Outcome, Diagnosis: k.Diagnosis.diagnosis(l.Pods)}
	}
	l.pods = l.readPods()
	if len(l.pods.byKey) == 0 && k.NotBefore.After(l.Now) {
		return Verdict{Action: Wait, RecheckAt: k.NotBefore.Time, Diagnosis: k.Diagnosis.diagnosis(nil)}
	}
	l.updateRoll()
	d, nextDue := l.findCulprit()
	switch {
	case !k.EndedAt.IsZero():
		return l.settle(d)
	case k.Roll.Done >= l.Size && l.pods.unfinished == 0:
		d = diagnose.Pods(l.Evaluator, l.Pods, l.Now)
		d.Summary, d.Healthy = "Every Pod has finished its work.", metav1.ConditionTrue
		return l.end(Succeed, d)
	case k.Roll.Seen >= l.Size:
		return Verdict{Action: Run, RecheckAt: nextDue, Diagnosis: d}
	case d.Cause.Kind == "":
		d.Summary, d.Healthy = "The Pods are being created.", metav1.ConditionUnknown
	}
	return Verdict{Action: Start, RecheckAt: nextDue, Diagnosis: d}
}

// settle decides what comes of an attempt that has ended.
func (l *look) settle(d diagnose.Diagnosis) Verdict {
	k, s := &l.known, &l.State
	if due := k.EndedAt.Add(l.patience()); due.After(l.Now) {
		d.Summary += " The attempt has ended, but more may yet be reported about the cause."
		return Verdict{Action: Wait, RecheckAt: due, Diagnosis: d}
	}
	isFree := k.Culprit.Charge == free && s.Free < l.MaxFree
	switch {
	case k.Culprit.Charge == fatal:
		d.Summary += " The gang has failed, because a restart would not help."
		return l.end(Fail, d)
	case isFree:
		s.Free++
		d.Summary += fmt.Sprintf(" The gang is restarted for free, which has happened %d of the %d times that are allowed.", s.Free, l.MaxFree)
	case s.Counted < l.MaxCounted:
		s.Counted++
		d.Summary += fmt.Sprintf(" The gang is restarted at its own cost, which has happened %d of the %d times that are allowed.", s.Counted, l.MaxCounted)
	default:
		d.Summary += " The gang has failed, because it has no restarts left."
		return l.end(Fail, d)
	}
	s.Attempt, s.Advice = s.Attempt+1, k.Culprit.Advice
	streak, delay := l.backoff(isFree)
	*k = stored{Streak: streak, NotBefore: storedTime{k.EndedAt.Add(delay)}, Diagnosis: remember(&d)}
	return Verdict{Action: Restart, RecheckAt: podstate.Later(k.NotBefore.Time, l.Now.Add(time.Second)), Diagnosis: d}
}

// backoff returns the failures in a row and the delay after them. As in the kubelet, ten good minutes end a streak.
func (l *look) backoff(isFree bool) (streak int32, delay time.Duration) {
	k := &l.known
	if k.Roll.Seen == 0 || k.EndedAt.Sub(k.Roll.Since.Time) < window.GoodRun {
		streak = k.Streak
	}
	if isFree && l.judge.Rules.SkipIgnored {
		return streak, 0
	}
	return streak + 1, l.judge.Rules.Curve.Delay(streak + 1)
}

func (l *look) end(outcome Action, d diagnose.Diagnosis) Verdict {
	l.known = stored{Outcome: outcome, Diagnosis: remember(&d)}
	return Verdict{Action: outcome, Diagnosis: d}
}
