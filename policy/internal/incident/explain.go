package incident

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// This file finds the culprit of one attempt, and says what each other failure has to do with it.

// explain gives each failure of the attempt its incident.
// Pods that are not known to be a gang may outlive one failure, and then go down with a later one.
func (f Facts) explain(a *attempt, now time.Time) {
	const mostCulprits = 3
	for range mostCulprits {
		if !slices.ContainsFunc(a.down, (*Member).opensIncident) {
			return
		}
		f.explainFirst(a, now)
		a.down = slices.DeleteFunc(a.down, func(m *Member) bool { return m.Incident != nil })
	}
	apart(a.down, a.patience, now)
}

func (f Facts) explainFirst(a *attempt, now time.Time) {
	whole := f.aroundCulprit(a)
	culprit := slices.IndexFunc(a.down, func(m *Member) bool { return ByName(m, whole.Culprit) == 0 })
	if len(whole.Rest()) > 0 || (culprit >= 0 && whole.Culprit.HasFailed()) {
		whole.settle(a.patience, now)
		if culprit >= 0 { // The culprit may be another finding on the same Pod.
			a.down[culprit].Incident = whole
		}
	}
}

// apart gives each failure that has no incident one of its own. A queue's stop is one incident for all its Pods.
func apart(failures []*Member, patience time.Duration, now time.Time) {
	var byQueue *Incident
	for _, m := range failures {
		switch {
		case m.Incident != nil, !m.opensIncident():
		case m.IsByQueue && byQueue != nil && !m.Created.After(byQueue.At):
			byQueue.Others, m.Incident = append(byQueue.Others, m), byQueue
		default:
			alone := &Incident{Culprit: m}
			alone.settle(patience, now)
			if m.IsByQueue {
				byQueue = alone
			}
		}
	}
}

// aroundCulprit returns the incident of the attempt's culprit.
// It leaves out the failures that have nothing to do with that one.
func (f Facts) aroundCulprit(a *attempt) *Incident {
	whole := &Incident{Culprit: f.culpritOf(a)}
	for _, m := range a.down {
		if ByName(m, whole.Culprit) == 0 || whole.take(m, a.shape) {
			continue
		}
		if m.ShowedAt.Sub(whole.Culprit.ShowedAt) > window.Settling && m.Cause.Blame != cause.Infrastructure {
			break // This Pod had outlived the culprit, so those after it more likely follow this one.
		}
	}
	// No field of a Job says that its Pods are a gang.
	// They are taken for one if most went down, and none went on to succeed.
	mostWentDown := 2*len(whole.Rest()) >= a.size-1
	if a.shape == owner.Gang || (mostWentDown && !a.hasSuccess) {
		return whole
	}
	showsNoLink := func(m *Member) bool {
		return m.Cause.Symptom != cause.PeerLost && (!m.IsByQueue || !whole.Culprit.IsByQueue)
	}
	for _, list := range []*[]*Member{&whole.Followers, &whole.Ties, &whole.Others} {
		*list = slices.DeleteFunc(*list, showsNoLink)
	}
	return whole
}

func (f Facts) culpritOf(a *attempt) *Member {
	failure := a.down[slices.IndexFunc(a.down, (*Member).opensIncident)]
	candidates := slices.Clone(a.lingering)
	for _, m := range a.down {
		// A Pod that was deleted well before the failure was not deleted because of it.
		if m.Stop == NotStopped || m.ShowedAt.Before(failure.ShowedAt.Add(-window.ClockSkew)) {
			candidates = append(candidates, m)
		} else {
			candidates = append(candidates, f.beforeItsStop(m))
		}
	}
	findings := make([]*Finding, len(candidates))
	for i, m := range candidates {
		findings[i] = &m.Finding
	}
	first := f.Culprit(findings)
	if i := slices.Index(findings, first); i >= 0 {
		return candidates[i]
	}
	return &Member{Finding: *first, IsPast: first.Cause.Kind == cause.Unschedulable}
}

// beforeItsStop returns a Pod that its owner has stopped as it was before: stuck, or running.
func (f Facts) beforeItsStop(m *Member) *Member {
	if m.Pod != nil && !podstate.HasAppRun(m.Pod) {
		if stall := f.BeforeItsEnd(m); stall != nil {
			return stall
		}
	}
	return &Member{Finding: Finding{Identity: m.Identity, Pod: m.Pod}}
}

// take adds the Pod to the incident, if the culprit can have brought it down or shares its trouble.
func (i *Incident) take(m *Member, shape owner.Shape) (isTaken bool) {
	a, b := &i.Culprit.Cause, &m.Cause
	lag := b.Since.Sub(a.Since)
	isAlike := a.Kind == b.Kind && a.Symptom == b.Symptom
	isTie := isAlike && a.Blame != cause.Infrastructure && !a.Kind.IsStall() &&
		(a.Since.Unix() == b.Since.Unix() || b.Since.IsZero())
	isEcho := isAlike && (b.Symptom == cause.PeerLost || haveSameError(a, b))
	switch {
	case m.Stop != NotStopped, m.IsByQueue && i.Culprit.IsByQueue:
		i.Others = append(i.Others, m)
	case shape != owner.Gang && showsOwnError(b) && (!isEcho || lag.Abs() > window.Settling):
		return false
	case isTie:
		i.Ties = append(i.Ties, m)
	case m.IsPlain && !isEcho && (shape == owner.Gang || a.Since.IsZero() ||
		a.Kind.IsStall() || lag <= window.PeerTimeout):
		i.Followers = append(i.Followers, m)
	case shape == owner.Gang && b.Blame == cause.Workload && a.Blame != cause.Workload:
		i.Followers = append(i.Followers, m)
	case shape == owner.Gang, isEcho, isAlike && lag.Abs() <= window.Settling:
		i.Others = append(i.Others, m)
	default:
		return false
	}
	return true
}

// showsOwnError is false of what a program prints when a peer, or the way to it, has gone.
func showsOwnError(c *cause.Cause) bool {
	return !slices.Contains([]cause.Symptom{
		"", cause.PeerLost, cause.NetworkError, cause.DeviceError, cause.Killed,
	}, c.Symptom)
}

// haveSameError ignores what differs from Pod to Pod in one message: ranks, times and addresses.
func haveSameError(a, b *cause.Cause) bool {
	withoutDigits := func(c *cause.Cause) string {
		return strings.Join(strings.FieldsFunc(cmp.Or(c.Excerpt, c.Message), unicode.IsDigit), "")
	}
	return a.Blame == b.Blame && withoutDigits(b) != "" && withoutDigits(a) == withoutDigits(b)
}
