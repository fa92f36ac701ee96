package cause

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/index"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// podFinding is the one record that is read of each Pod.
type podFinding = finding.Of[Cause]

// finder is what an Evidence holds. The packages judge and incident reach it through finding.Open.
type finder struct {
	Index index.Index

	// suspects is nil for the zero Evidence. It works them out only if they are asked for.
	suspects func() []Suspect
}

// IsSuspect reports whether the evidence's own Pods make the node a suspect.
func (r finder) IsSuspect(node string) bool {
	return r.suspects != nil && slices.ContainsFunc(r.suspects(), func(s Suspect) bool { return s.Node == node })
}

func (r finder) evidence() Evidence { return Evidence(finding.Seal(r)) }

// OfWithoutOutput is Evidence.Of for a caller that reads no symptom, and that treats Workload and Unknown alike.
// It still reads the output if a signature could make more of it.
func (r finder) OfWithoutOutput(pod *corev1.Pod) Cause {
	return r.evidence().of(pod, len(r.Index.MessageSignatures()) > 0)
}

// Find reads the Pod, which must not be nil.
func (r finder) Find(pod *corev1.Pod) podFinding {
	e := r.evidence()
	f := podFinding{Identity: finding.IdentityOf(pod), Pod: pod, Cause: e.Of(pod)}
	switch c := &f.Cause; {
	case pod.Status.Phase == corev1.PodSucceeded:
		f.State = finding.Finished
		if interruption := e.interruption(pod); interruption.Kind != "" {
			f.Cause, f.State = interruption, finding.Interrupted
		}
	case c.Kind == "":
	case pod.Status.Phase == corev1.PodFailed, pod.DeletionTimestamp != nil:
		f.State = finding.Failed
	case c.Kind == NodeLost, c.Reason == evicted, finalFailure(pod).Kind != "":
		f.State = finding.Failed
	case c.Kind == NodeFault:
		f.State = finding.Hung
	case c.Kind.IsStall() && podstate.IsPending(pod):
		f.State = finding.Stalled
	}
	if f.MayHarmPeers() {
		f.IsPlain, f.AwaitsProof = f.Cause.isPlain(), f.HasFailed() && f.Cause.isOpenToProof()
		e.date(&f)
	}
	return f
}

// Recall makes the finding on a failed Pod that is gone, from a cause that was written down while the Pod existed.
func (finder) Recall(id finding.Identity, c Cause) podFinding {
	f := podFinding{
		Identity: id, Cause: c, State: finding.Failed, IsPlain: c.isPlain(),
		AwaitsProof: c.isOpenToProof(), Earliest: endOfTime(),
	}
	if isKnown(c.Since) {
		f.ShowedAt = c.Since.Truncate(time.Second)
		f.Earliest = f.ShowedAt
	}
	return f
}

// isPlain is true of a failure that may be no more than the answer to another one.
func (c *Cause) isPlain() bool {
	return (c.Kind == ExitCode || c.Kind == Deleted || c.Kind == Unexplained || c.Kind == Unresponsive) &&
		c.Blame != Infrastructure
}

// isOpenToProof is false if the cluster is blamed already, and for a stall,
// which has lasted long enough for any report.
func (c *Cause) isOpenToProof() bool { return c.Blame != Infrastructure && !c.Kind.IsStall() }

// SettlesAt returns when the blame for the Pod's failure can be taken as final. Until then, a node's agent may still
// report a fault that explains the failure. It is zero if the Pod has not failed, and if there is nothing to wait for.
func (e Evidence) SettlesAt(pod *corev1.Pod) time.Time {
	if pod == nil {
		return time.Time{}
	}
	if f := finding.Open(e).Find(pod); f.AwaitsProof && isKnown(f.ShowedAt) {
		return f.ShowedAt.Add(window.LateProof)
	}
	return time.Time{}
}
