package incident

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/index"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Facts is the one way into a cause.Evidence for the packages above this one.
type Facts struct {
	cause.Evidence
	// Index has the Events, the Nodes and the logs, for reading only.
	Index index.Index
}

// Open returns the facts in the evidence.
func Open(evidence cause.Evidence) Facts { return Facts{evidence, finding.Open(evidence).Index} }

// Find reads a Pod, which must not be nil.
func (f Facts) Find(pod *corev1.Pod) Finding { return finding.Open(f.Evidence).Find(pod) }

// Recall makes the finding on a failed Pod that is gone, from a cause that was written down while the Pod existed.
func Recall(id finding.Identity, c cause.Cause) Finding {
	return finding.Open(cause.Evidence{}).Recall(id, c)
}

// Culprit returns the finding whose trouble came first, as [cause.Evidence.First] describes.
// It is nil if no Pod has failed.
// It is a new finding if only the comparison with its peers shows a Pod's cause.
func (f Facts) Culprit(findings []*Finding) *Finding { return finding.Open(f.Evidence).First(findings) }

// OfRefusal returns the cause in the API server's answer to the creation of a Pod.
func (f Facts) OfRefusal(message string) cause.Cause {
	return finding.Open(f.Evidence).OfRefusal(message)
}

// Doubt is why the blame Workload may be wrong after all.
type Doubt int

const (
	// NoDoubt is for every other blame too.
	NoDoubt Doubt = iota
	// NodeIsSuspect means that the Pod's node fails far more Pods than other nodes do.
	NodeIsSuspect
	// NodeIsUnchecked means that the evidence lacks the Pod's Node.
	NodeIsUnchecked
)

// DoubtAbout is for the failures that a broken node can bring about, and that then look like the program's own.
func (f Facts) DoubtAbout(m *Finding) Doubt {
	c := &m.Cause
	nodeCanCauseIt := slices.Contains([]cause.Kind{
		cause.ExitCode, cause.CrashLoop, cause.PodDeadline, cause.ProbeFailed, cause.HookFailed,
	}, c.Kind) && c.Reason != podstate.OOMKilled
	switch {
	case c.Blame != cause.Workload, c.Proof != "", m.Node == "", !nodeCanCauseIt:
		return NoDoubt
	case finding.Open(f.Evidence).IsSuspect(m.Node):
		return NodeIsSuspect
	case c.Symptom != "": // The program has named an error of its own, which no report of its Node would change.
		return NoDoubt
	case !f.Index.IsZero() && f.Index.AllNodes() == nil && f.Index.Node(m.Node) == nil:
		return NodeIsUnchecked
	}
	return NoDoubt
}

// BeforeItsEnd returns the Pod as it was when a deadline or its owner ended it. It is nil if the Pod had no stall then.
func (f Facts) BeforeItsEnd(m *Member) *Member {
	if m.Pod == nil {
		return nil
	}
	stall, wasStalled := finding.Open(f.Evidence).StallBeforeEnd(m.Pod)
	if !wasStalled {
		return nil
	}
	return &Member{Finding: stall, IsPast: true}
}
