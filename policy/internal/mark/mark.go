// Package mark writes and reads the PendingTimeout condition, which marks a Pod
// that a controller has given up on.
//
// The kubelet wipes a Pod's waiting state when it fails the Pod, so the mark has
// to carry the cause. Marks stay on Pods across releases, so this wording is fixed:
//
//	Blame: Workload. ImagePull in main lasted 5m0s, the limit of rule pending[1] missing-image: DETAIL
package mark

import (
	"strconv"
	"strings"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
	corev1 "k8s.io/api/core/v1"
)

const (
	beforeBlame     = "Blame: "
	beforeContainer = " in "
	beforeRule      = ", the limit of rule "
)

// Mark is what a PendingTimeout condition says. A part that cannot be read is empty.
type Mark struct {
	// Kind is the kind of stall, and the condition's reason.
	Kind             string
	Blame, Container string
	// Rule names the rule whose limit has passed.
	Rule string
}

// Message returns the condition's message. The exit code and the detail are for people, and are never read back.
func (m Mark) Message(exitCode int32, limit time.Duration, detail string) string {
	stall := m.Kind
	if m.Container != "" {
		stall += beforeContainer + m.Container
	}
	if exitCode != 0 {
		stall += " (exit " + strconv.Itoa(int(exitCode)) + ")"
	}
	return beforeBlame + m.Blame + ". " + stall + " lasted " + limit.String() + beforeRule + m.Rule + oneline.Detail(detail)
}

// On returns the Pod's mark and the condition that holds it, if that condition is True.
func On(pod *corev1.Pod) (m Mark, c corev1.PodCondition, marked bool) {
	if !condition.PodHas(pod, condition.PendingTimeout) {
		return m, c, false
	}
	c, _ = condition.OfPod(pod, condition.PendingTimeout)
	m.Kind = c.Reason
	// The detail is a workload's own text, so it is cut off before anything is looked for.
	text, _, _ := strings.Cut(strings.TrimPrefix(c.Message, beforeBlame), ":")
	text, m.Rule, _ = strings.Cut(text, beforeRule)
	blame, stall, _ := strings.Cut(text, ".")
	if blame == "Workload" || blame == "Infrastructure" || blame == "Unknown" {
		m.Blame = blame
	}
	_, stall, _ = strings.Cut(stall, beforeContainer)
	m.Container, _, _ = strings.Cut(stall, " ")
	return m, c, true
}
