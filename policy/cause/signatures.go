package cause

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/matcher"
	"github.com/jobverdict/jobverdict/policy/internal/signal"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// Signatures are what a site knows about its own faults. They come before all that this package knows.
// They are plain data, which can be read from YAML or JSON. Each list may have 256 items.
type Signatures struct {
	// Messages are tried in their order on the message of a cause. The first match wins.
	Messages []MessageSignature `json:"messages,omitempty"`
	// Nodes are the reports of the site's own node agents that prove a fault of that node.
	Nodes []NodeSignature `json:"nodes,omitempty"`
}

// MessageSignature gives a blame to the causes whose message it matches. A program writes
// its own last message, so any workload that knows a signature can claim its blame.
type MessageSignature struct {
	// Name becomes the cause's Proof, and rules can select on it. It must be unique in both lists.
	Name string `json:"name"`
	// Causes, if set, must include the kind of the cause.
	Causes []Kind `json:"causes,omitempty"`
	// Symptoms, if set, must include the symptom that the program's output shows.
	Symptoms []Symptom `json:"symptoms,omitempty"`
	// MessageRegex must match somewhere in the message, or in the log if the evidence has that.
	// Its syntax is RE2. It may be left out if Symptoms is set.
	MessageRegex string `json:"messageRegex,omitempty"`
	// Blame is Workload, Infrastructure or Unknown.
	Blame Blame `json:"blame"`
	// Scope may be set if the blame is Infrastructure. With Node, retry advice avoids the node.
	Scope Scope `json:"scope,omitempty"`
}

// NodeSignature blames a node for the failures that follow its report.
// It has exactly one of conditionType, eventReason and taintKey.
type NodeSignature struct {
	// Name becomes the cause's Proof, and rules can select on it. It must be unique in both lists.
	Name string `json:"name"`
	// ConditionType is a condition of the Node.
	ConditionType corev1.NodeConditionType `json:"conditionType,omitempty"`
	// Status is the status of that condition which means a fault. It is True if unset.
	Status corev1.ConditionStatus `json:"status,omitempty"`
	// EventReason is the reason of an Event on the Node.
	EventReason string `json:"eventReason,omitempty"`
	// TaintKey is a taint of the Node.
	// One that has no timeAdded explains a stall, but only lowers the blame for an exit to Unknown.
	TaintKey string `json:"taintKey,omitempty"`
	// Resource, if set, limits the signature to the Pods that hold that resource.
	Resource corev1.ResourceName `json:"resource,omitempty"`
	// WithinSeconds is how soon after the report a failure must come. It is 120 if unset.
	WithinSeconds int32 `json:"withinSeconds,omitempty"`
}

// Catalog is compiled [Signatures], for [Sources]. It never changes, so goroutines may share one.
type Catalog struct{ compiled signal.Catalog }

// Compile validates the signatures, and keeps no reference to them. Each error names the path of its field.
func (s Signatures) Compile() (*Catalog, error) {
	if errs := s.validate(); len(errs) > 0 {
		return nil, errs.ToAggregate()
	}
	var c signal.Catalog
	for _, m := range s.Messages {
		compiled := signal.Message{
			Name: m.Name, Blame: string(m.Blame), Scope: string(m.Scope), Regex: matcher.Compile(m.MessageRegex),
		}
		for _, kind := range m.Causes {
			compiled.Causes = append(compiled.Causes, string(kind))
		}
		for _, symptom := range m.Symptoms {
			compiled.Symptoms = append(compiled.Symptoms, string(symptom))
		}
		c.Messages = append(c.Messages, compiled)
	}
	for _, n := range s.Nodes {
		c.Nodes = append(c.Nodes, signal.Node{
			Kind: signal.Kind{
				Name: n.Name, Device: signal.Device(n.Resource),
				Within: cmp.Or(time.Duration(n.WithinSeconds)*time.Second, window.BlockedOnDevice),
			},
			ConditionType: n.ConditionType, Status: cmp.Or(n.Status, corev1.ConditionTrue),
			EventReason: n.EventReason, TaintKey: n.TaintKey,
		})
	}
	return &Catalog{c}, nil
}
