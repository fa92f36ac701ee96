package signal

import (
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Catalog is a cause.Signatures that has been validated and compiled.
type Catalog struct {
	Messages []Message
	Nodes    []Node
}

// Message is a compiled cause.MessageSignature.
type Message struct {
	Name, Blame, Scope string
	// Causes and Symptoms are empty if any will do, and Regex is nil if any text will.
	Causes, Symptoms []string
	Regex            *regexp.Regexp
}

// Matches reports whether all that the signature asks for holds.
func (m *Message) Matches(kind, symptom, message, log string) bool {
	allows := func(list []string, value string) bool { return len(list) == 0 || slices.Contains(list, value) }
	return allows(m.Causes, kind) && allows(m.Symptoms, symptom) &&
		(m.Regex == nil || m.Regex.MatchString(message) || (log != "" && m.Regex.MatchString(log)))
}

// Node is a compiled cause.NodeSignature. It has one of ConditionType, EventReason and TaintKey.
type Node struct {
	Kind
	ConditionType         corev1.NodeConditionType
	Status                corev1.ConditionStatus
	EventReason, TaintKey string
}
