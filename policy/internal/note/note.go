// Package note writes and reads the Events in which a controller says what it has done to a Pod of a Job.
//
// Such an Event is about the Job, and has the Pod as its related object.
// It outlasts the Pod, so its note carries the cause:
//
//	Blame: Workload. ImagePull in main. Any sentences for people. The message is: DETAIL.
//
// An Event can be read by a later release than the one that wrote it, so these wordings are read too:
//
//	Pod NS/NAME is stuck on ImagePull in main past the limit of rule RULE: DETAIL (expect Count)
//	Pod NS/NAME has failed with ExitCode in main (exit 1), but is still running past the limit of rule RULE: ...
//	Pod NS/NAME is terminating (Preempted) on a node that has stopped answering, past the limit of rule RULE: DETAIL
//	Pod NAME is past its timeout
package note

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/mark"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
)

// The reasons of the Events.
const (
	Marked      = "PendingTimeout"
	Unmarked    = "StallPassed"
	HeldBack    = "HeldBack"
	Deleted     = "DeletedStuckPod"
	Stopped     = "StoppedPod"
	ForceFailed = "ForceFailedPod"
)

const beforeMessage = "The message is"

// Write returns the note for a cause, with the sentences for people in it.
func Write(c cause.Cause, sentences string) string {
	text := MarkOf(c).Opening(c.ExitCode) + ". " + sentences
	if detail := oneline.Detail(c.Message); detail != "" {
		text += " " + beforeMessage + strings.TrimRight(detail, ". ") + "."
	}
	return text
}

// PodIn returns the name of the Pod that an Event of a Job tells of, or nothing.
func PodIn(ev *corev1.Event) string {
	isOfAWrite := ev.Reason == "SuccessfulCreate" || ev.Reason == "SuccessfulDelete"
	if ev.Related != nil && (isOfAWrite || isOfGivingUp(ev)) {
		return ev.Related.Name
	}
	// The stock controller writes "Created pod: NAME". It names only ten or so of a wide Job's Pods.
	if _, name, isNamed := strings.Cut(event.Text(ev), "ed pod: "); isNamed && isOfAWrite {
		return name
	}
	return ""
}

func isOfGivingUp(ev *corev1.Event) bool {
	return ev.Reason == Deleted || ev.Reason == Stopped || ev.Reason == ForceFailed
}

// Read returns the cause in the Event of a Pod that was given up on. It is zero for any other Event.
// Its Blame is empty if the note has none.
func Read(ev *corev1.Event) cause.Cause {
	if ev.Related == nil || !isOfGivingUp(ev) {
		return cause.Cause{}
	}
	m := mark.Parse(ev.Message)
	_, message, _ := strings.Cut(ev.Message, beforeMessage+": ")
	if m.Blame == "" {
		m, message = readVerdictMessage(ev.Message)
	}
	if !slices.Contains(cause.Kinds(), cause.Kind(m.Kind)) {
		return cause.Cause{}
	}
	return cause.Cause{
		Kind: cause.Kind(m.Kind), Blame: cause.Blame(m.Blame),
		Scope: cause.Scope(m.Scope), Container: m.Container, Proof: m.Signature,
		Since: event.LastTime(ev).Time, Reason: ev.Reason, Message: strings.TrimSuffix(message, "."),
	}
}

// readVerdictMessage reads the wordings that have no blame.
func readVerdictMessage(text string) (m mark.Mark, message string) {
	text, message, _ = strings.Cut(text, ": ")
	message, _, _ = strings.Cut(message, " (expect ")
	stall := cmp.Or(phrase.Between(text, " is stuck on ", " past "), phrase.Between(text, " has failed with ", ","),
		phrase.Between(text, " is terminating (", ")"))
	m.Kind, stall, _ = strings.Cut(stall, " in ")
	m.Container, _, _ = strings.Cut(stall, " ")
	return m, message
}

// MarkOf returns the parts of a cause that a mark and a note keep.
func MarkOf(c cause.Cause) mark.Mark {
	m := mark.Mark{Kind: string(c.Kind), Blame: string(c.Blame), Scope: string(c.Scope), Container: c.Container}
	if signal.IsOfSite(c.Proof) {
		m.Signature = c.Proof
	}
	return m
}
