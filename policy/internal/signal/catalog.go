package signal

import (
	"regexp"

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
	// Causes is empty if any cause will do.
	Causes []string
	Regex  *regexp.Regexp
}

// Node is a compiled cause.NodeSignature. It has one of ConditionType, EventReason and TaintKey.
type Node struct {
	Kind
	ConditionType         corev1.NodeConditionType
	Status                corev1.ConditionStatus
	EventReason, TaintKey string
}
