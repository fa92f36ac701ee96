package cause

import (
	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/internal/phrase"
)

// Blame is whose fault a cause is. Later releases may be able to place a blame
// that is Unknown today.
type Blame string

const (
	// Workload means that the Pod's own code or spec is at fault, so a retry will likely fail again.
	Workload Blame = "Workload"
	// Infrastructure means that the cluster is at fault, so a retry may well succeed.
	Infrastructure Blame = "Infrastructure"
	// Unknown means that nothing proves either.
	Unknown Blame = "Unknown"
)

// Scope is how far a fault of the infrastructure reaches.
type Scope string

const (
	// NodeScope means that the fault is one node's, so another node would do.
	NodeScope Scope = "Node"
	// SharedScope means that other nodes have the fault too, as with a registry that is down.
	SharedScope Scope = "Shared"
)

// blameOn sets the blame and the scope that a phrase proves.
func (c *Cause) blameOn(fault phrase.Fault) {
	c.Proof = ""
	switch fault {
	case phrase.Workload:
		c.Blame, c.Scope = Workload, ""
	case phrase.Service:
		c.Blame, c.Scope = Infrastructure, SharedScope
	case phrase.Node:
		c.Blame, c.Scope = Infrastructure, NodeScope
	default:
		c.Blame, c.Scope = Unknown, ""
	}
}

// isOfOneNode is true of the kinds that say by themselves that one node is unwell.
// A taint on devices is not one of them, because one rule can taint every device in the cluster.
func (c *Cause) isOfOneNode() bool {
	switch c.Kind {
	case NodePressure, NodeShutdown, NodeLost, NodeSilent, AdmissionRejected, NodeFault:
		return true
	default:
		return c.Reason == condition.DeletionByTaintManager
	}
}

// blameNode blames the Pod's own node, and appends the reason why.
func (c *Cause) blameNode(proof, why string) {
	c.Blame, c.Scope, c.Proof = Infrastructure, NodeScope, proof
	c.add(why)
}
