package cause

import "github.com/jobverdict/jobverdict/policy/internal/phrase"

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

// blameIn returns what the message of an error in that step proves.
func blameIn(message string, step phrase.Step) Blame {
	switch phrase.Read(message, step) {
	case phrase.Unproven:
		return Unknown
	case phrase.Workload:
		return Workload
	default:
		return Infrastructure
	}
}
