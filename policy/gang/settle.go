package gang

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// This file decides what comes of an attempt that has ended.

func (l *look) settle(d diagnose.Diagnosis) Verdict {
	k, s := &l.known, &l.State
	if due := k.EndedAt.Add(l.patience()); due.After(l.Now) {
		add(&d, "The attempt has ended, but more may yet be reported about the cause.")
		return Verdict{Action: Wait, RecheckAt: due, Diagnosis: d}
	}
	good := l.endGoodTime(podstate.Earliest(k.EndedAt.Time, d.Cause.Since))
	isRelaxed := k.Culprit.Charge == incident.NoCharge && k.Culprit.Advice.SoftAvoidance && !s.Advice.SoftAvoidance
	isFree := k.Culprit.Charge == incident.Free && s.Free < l.MaxFree
	switch {
	case k.Culprit.Charge == incident.Fatal && !l.isRevised():
		add(&d, "The gang has failed, because a restart would not help.")
		return l.end(Fail, d)
	case isRelaxed:
		add(&d, "The gang is restarted at no cost, and may now use the nodes that it has avoided.")
	case k.Culprit.Charge == incident.NoCharge:
		add(&d, "The gang gives its nodes back, and is restarted at no cost.")
	case isFree:
		s.Free++
		add(&d, fmt.Sprintf("The gang is restarted for free, which has happened %d of the %d times that are allowed.",
			s.Free, l.MaxFree))
	case s.Counted < l.MaxCounted:
		s.Counted++
		good = goodTime{}
		add(&d, fmt.Sprintf("The gang is restarted at its own cost, "+
			"which has happened %d of the %d times that are allowed.", s.Counted, l.MaxCounted))
	default:
		add(&d, "The gang has failed, because it has no restarts left.")
		return l.end(Fail, d)
	}
	next := stored{Streak: l.streak(), Good: good, Diagnosis: remember(&d)}
	if !isRelaxed && (!isFree || !l.judge.Rules.SkipIgnored) {
		next.Streak++
		next.NotBefore = storedTime{k.EndedAt.Add(l.judge.Rules.Curve.Delay(next.Streak))}
	}
	s.Advice = k.Culprit.Advice
	return l.restart(next, d)
}

// interrupt ends an attempt that has not failed.
func (l *look) interrupt(why string) Verdict {
	d := diagnose.Diagnosis{
		Summary: why + " So its Pods are stopped, which costs no restart.", Healthy: metav1.ConditionUnknown,
	}
	return l.restart(stored{Streak: l.streak(), Good: l.endGoodTime(l.Now)}, d)
}

func (l *look) restart(next stored, d diagnose.Diagnosis) Verdict {
	next.Spec = l.known.Spec
	l.known = next
	l.adoptRevision()
	l.State.Attempt++
	return Verdict{
		Action: Restart, RecheckAt: podstate.Later(l.known.NotBefore.Time, l.Now.Add(time.Second)), Diagnosis: d,
	}
}

// streak returns the failures in a row before this attempt. As in the kubelet, ten good minutes end a streak.
// Waiting for room is not good.
func (l *look) streak() int32 {
	k := &l.known
	hadNoRoom := k.Culprit != nil && k.Culprit.Charge == incident.NoCharge
	if k.Roll.Seen == 0 || hadNoRoom || cmp.Or(k.EndedAt.Time, l.Now).Sub(k.Roll.Since.Time) < window.GoodRun {
		return k.Streak
	}
	return 0
}

func (l *look) end(outcome Action, d diagnose.Diagnosis) Verdict {
	l.known = stored{Outcome: outcome, Diagnosis: remember(&d)}
	return Verdict{Action: outcome, Diagnosis: d}
}
