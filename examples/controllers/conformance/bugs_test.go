package conformance

import (
	"strings"

	"github.com/jobverdict/jobverdict/condition"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"
)

// bug is a known fault of the real controller, which the library departs from.
type bug string

const (
	activeZero       bug = "active is 0 during a delay"
	readyAboveActive bug = "status refused: a Pod is ready during a delay"
	indexInBothSets  bug = "status refused: an index both failed and succeeded"
	noStartTime      bug = "status refused: a suspended Job ends without startTime"
	resumeRefused    bug = "status refused: resuming resets startTime"
)

// wedges reports whether the bug stops the real controller, which leaves nothing to compare with.
func (b bug) wedges() bool { return b != "" && b != activeZero }

// recognize needs both the API server's refusal and the state that explains it,
// so that no other difference can hide behind a known bug.
func recognize(v view, refusal string, delayRunning bool) bug {
	stock := v.real.Job
	switch suspended := ptr.Deref(stock.Spec.Suspend, false); {
	case strings.Contains(refusal, "status.ready") && delayRunning:
		return readyAboveActive
	case strings.Contains(refusal, "overlap") && stock.Spec.BackoffLimitPerIndex != nil:
		return indexInBothSets
	case strings.Contains(refusal, "startTime is required for finished job") && suspended && stock.Status.StartTime == nil:
		return noStartTime
	case strings.Contains(refusal, "status.startTime") && !suspended && condition.JobHas(stock, batchv1.JobSuspended):
		return resumeRefused
	case refusal == "" && delayRunning && stock.Status.Active == 0 && len(only(v.real.Pods, isActive)) > 0:
		return activeZero
	}
	return ""
}
