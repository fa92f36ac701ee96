// Package mark writes and reads the PendingTimeout condition, which marks a Pod
// that a controller has given up on.
//
// The kubelet wipes a Pod's waiting state when it fails the Pod, so the mark has
// to carry the cause. Marks stay on Pods across releases, so this wording is fixed:
//
//	Blame: Workload. ImagePull in main lasted 5m0s, the limit of rule pending[1] missing-image: DETAIL
//	Blame: Infrastructure. ImagePull in main (scope Node) lasted 15m0s, the limit of rule pending[3] cannot-start: DETAIL
//	Blame: Workload. ImagePull in main (signature old-mirror) lasted 1m0s, the limit of rule pending[0]: DETAIL
package mark

import (
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
)

const (
	beforeBlame     = "Blame: "
	beforeContainer = " in "
	beforeScope     = " (scope "
	beforeSignature = " (signature "
	beforeRule      = ", the limit of rule "
)

// Mark is what a PendingTimeout condition says. A part that cannot be read is empty.
type Mark struct {
	// Kind is the kind of stall, and the condition's reason.
	Kind                    string
	Blame, Scope, Container string
	// Signature names the site's own signature that gave the blame.
	Signature string
	// Rule names the rule whose limit has passed.
	Rule string
}

// Message returns the condition's message. The exit code and the detail are for people, and are never read back.
func (m Mark) Message(exitCode int32, limit time.Duration, detail string) string {
	return m.Opening(exitCode) + " lasted " + limit.String() + beforeRule + m.Rule + oneline.Detail(detail)
}

// Opening returns the blame and the cause, with which both a mark and the note of an Event begin.
func (m Mark) Opening(exitCode int32) string {
	stall := m.Kind
	if m.Container != "" {
		stall += beforeContainer + m.Container
	}
	if exitCode != 0 {
		stall += " (exit " + strconv.Itoa(int(exitCode)) + ")"
	}
	if m.Scope != "" {
		stall += beforeScope + m.Scope + ")"
	}
	if m.Signature != "" {
		stall += beforeSignature + m.Signature + ")"
	}
	return beforeBlame + m.Blame + ". " + stall
}

// On returns the Pod's mark and the condition that holds it, if that condition is True.
func On(pod *corev1.Pod) (m Mark, c corev1.PodCondition, marked bool) {
	if !condition.PodHas(pod, condition.PendingTimeout) {
		return m, c, false
	}
	c, _ = condition.OfPod(pod, condition.PendingTimeout)
	m = Parse(c.Message)
	m.Kind = c.Reason
	return m, c, true
}

// Parse reads the message of a mark, or a note that begins as one does: "Blame: Workload. ImagePull in main.
// More text".
func Parse(message string) (m Mark) {
	// The detail is a workload's own text, so it is cut off before anything is looked for.
	text, _, _ := strings.Cut(strings.TrimPrefix(message, beforeBlame), ":")
	text, m.Rule, _ = strings.Cut(text, beforeRule)
	blame, stall, _ := strings.Cut(text, ".")
	stall, _, _ = strings.Cut(stall, ". ")
	if blame == "Workload" || blame == "Infrastructure" || blame == "Unknown" {
		m.Blame = blame
	}
	if scope := phrase.Between(stall, beforeScope, ")"); scope == "Node" || scope == "Shared" {
		m.Scope = scope
	}
	m.Signature = phrase.Between(stall, beforeSignature, ")")
	m.Kind, _, _ = strings.Cut(strings.TrimPrefix(stall, " "), " ")
	_, stall, _ = strings.Cut(stall, beforeContainer)
	m.Container, _, _ = strings.Cut(stall, " ")
	return m
}
