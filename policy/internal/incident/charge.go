package incident

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
)

// Charge is what an incident costs its workload. Its values are stored in a gang's State.
type Charge string

// The charges, with the lowest first.
const (
	NoCharge Charge = "nothing"
	Free     Charge = "free"
	Counted  Charge = "counted"
	Fatal    Charge = "fatal"
)

// ChargeFor lets a failure rule decide, and otherwise goes by the blame. The Pod is nil if it is gone.
func ChargeFor(j *judge.Judge, pod *corev1.Pod, c *cause.Cause, ifWorkloads Charge) Charge {
	switch action := j.MatchFailureRules(pod, c).RuleAction; {
	case action == judge.FailJob:
		return Fatal
	case action != "" && action != judge.Ignore:
		return Counted
	case FoundNoRoom(c):
		return NoCharge
	case action == judge.Ignore, c.Blame == cause.Infrastructure:
		return Free
	case c.Blame == cause.Workload:
		return ifWorkloads
	}
	return Counted
}

// FoundNoRoom is true of a Pod that waits for a node, unless its own spec is what no node fits.
func FoundNoRoom(c *cause.Cause) bool {
	return (c.Kind == cause.Unschedulable || c.Kind == cause.SchedulingGated) && c.Blame != cause.Workload
}
