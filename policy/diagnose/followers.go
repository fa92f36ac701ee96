package diagnose

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// story is a failure and what came of it.
type story struct {
	lead      *member
	followers []*member
	// ties are the Pods that may as well have been the first to fail.
	ties []*member
}

// storyOf takes the Pods for a gang if most of those that ran beside the first went down after it, and none went on to succeed.
// No field of a Pod says that it is part of a gang.
func (g *group) storyOf(first *member, members []*member) story {
	s, beside := story{lead: first}, 0
	for _, m := range members {
		if m.State == finding.Finished && !m.EndedAt().Before(first.Cause.Since) {
			return story{lead: first}
		}
		if m == first || m.is(first.Pod) || !ranBeside(first, m) {
			continue
		}
		beside++
		switch {
		case m.State == finding.Finished:
		case tiesWith(first, m):
			s.ties = append(s.ties, m)
		case follows(first, m):
			s.followers = append(s.followers, m)
		}
	}
	if 2*(len(s.followers)+len(s.ties)) < beside {
		return story{lead: first}
	}
	return s
}

// ranBeside reports whether the Pod was there at some time between the first one's creation and its failure.
func ranBeside(first, m *member) bool {
	ended, at := m.EndedAt(), first.Cause.Since
	if at.IsZero() {
		return true
	}
	if first.Cause.Kind.IsStall() { // The Pods of a gang are not all created in one second.
		at = at.Add(window.Settling)
	}
	return !m.Created.After(at) && (ended.IsZero() || !ended.Before(first.Created))
}

// tiesWith is true of the same sort of failure in the same second. A fault that the cluster has confirmed needs no order.
func tiesWith(first, m *member) bool {
	a, b := &first.Cause, &m.Cause
	isAlike := a.Kind == b.Kind && a.Symptom == b.Symptom
	return isAlike && a.Blame != cause.Infrastructure && !a.Kind.IsStall() && (a.Since.Unix() == b.Since.Unix() || b.Since.IsZero())
}

// follows is true of a Pod that has only a plain failure. One that reports the very same error has the same problem.
func follows(first, m *member) bool {
	a, b := &first.Cause, &m.Cause
	if b.Symptom == cause.PeerLost && m.IsPlain {
		return a.Symptom != cause.PeerLost
	}
	said, echoed := cmp.Or(a.Excerpt, a.Message), cmp.Or(b.Excerpt, b.Message)
	hasSameError := echoed != "" && a.Kind == b.Kind && a.Blame == b.Blame && withoutDigits(said) == withoutDigits(echoed)
	return m.IsPlain && !hasSameError && (a.Since.IsZero() || b.Since.Sub(a.Since) <= window.PeerTimeout)
}

// withoutDigits drops what differs from Pod to Pod in one message: ranks, times and addresses.
func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

func (s story) aboutTheOthers() string {
	var ties, followers string
	if len(s.ties) > 0 {
		ties = fmt.Sprintf("%s failed in the same second, so the order of the failures cannot be known. Any of them may have been first.", those(s.ties))
	}
	switch len(s.followers) {
	case 0:
	case 1:
		followers = those(s.followers) + " failed too, but is probably only a follower."
	default:
		followers = those(s.followers) + " failed too, but are probably only followers."
	}
	return sentences(ties, followers)
}

func those(members []*member) string {
	switch {
	case len(members) > 1:
		return fmt.Sprintf("Another %d Pods", len(members))
	case members[0].Name == "":
		return "A Pod that is gone"
	}
	return "Pod " + members[0].Name
}
