package judge

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/event"
)

// This file times how long the text of a stall has matched a rule. A new Event can change that text at any moment.

func (r *PendingRule) readsText() bool {
	return len(r.Reasons)+len(r.Signatures) > 0 || r.Message != nil
}

func (r *PendingRule) matchesText(c *cause.Cause) bool {
	return r.allowsReason(c.Reason) && allows(r.Signatures, c.Proof) && r.allowsMessage(c.Message)
}

// topic goes by what the rule matches, so that its clock starts again if it is edited, and not if it is moved.
func (r *PendingRule) topic() memory.Topic {
	words := slices.Concat([]string{"match"}, r.Reasons, r.Signatures)
	if r.Message != nil {
		words = append(words, r.Message.String())
	}
	return memory.NewTopic(words...)
}

// keepMatches notes since when each rule's text has matched. A clock also runs on
// while the error is out of sight, between two attempts or during one.
func (j *Judge) keepMatches(c *cause.Cause, history *memory.History, isMovingOn bool, next *memory.State) {
	for i := range j.Rules.Pending {
		rule := &j.Rules.Pending[i]
		if !rule.readsText() || !allows(rule.Causes, c.Kind) {
			continue
		}
		since, hasMatched := j.Memory.Note(history, rule.topic())
		switch {
		case hasMatched && (rule.matchesText(c) || isMovingOn || hidesItsError(c)):
			next.KeepNote(history, rule.topic(), since)
		case rule.matchesText(c):
			next.KeepNote(history, rule.topic(), j.Now)
		}
	}
}

// matchedSince returns since when the rule's text has matched.
// Without Memory, that is since the Event that brought the text.
func (j *Judge) matchedSince(rule *PendingRule, pod *corev1.Pod, c *cause.Cause, history *memory.History) time.Time {
	if j.Remembers {
		if since, found := j.Memory.Note(history, rule.topic()); found {
			return since
		}
		return j.Now
	}
	source := event.Latest(j.eventsOf(pod), func(ev *corev1.Event) bool {
		return ev.Message != "" && strings.Contains(c.Message, event.Text(ev))
	})
	if alone := cause.Of(pod); source == nil || rule.matchesText(&alone) {
		return time.Time{}
	}
	return time.Unix(event.FirstSeen(source), 0).UTC()
}
