package report

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// groupReport is a CronJob, a JobSet, or any other owner of Jobs or Pods.
type groupReport struct {
	Kind string `json:"kind"`
	objectName
	answer
	// Outcome is the one in its own status. If that tells none, it is that of its Jobs and Pods.
	Outcome      policy.Outcome `json:"outcome,omitempty"`
	FirstFailure string         `json:"firstFailure,omitempty"`
	Cause        cause.Kind     `json:"cause,omitempty"`
	Blame        cause.Blame    `json:"blame,omitempty"`
	lastOutput
	// Restarts and FirstFailedJob are a JobSet's. That Job is the one that caused its last restart, or its failure.
	Restarts       int32  `json:"restarts,omitempty"`
	FirstFailedJob string `json:"firstFailedJob,omitempty"`
	// Queue is what Kueue's Workload says, unless that is admitted.
	Queue string `json:"queue,omitempty"`
	// Jobs names its Jobs, with the oldest first. Pods names its other Pods, which are under podsWithoutJob.
	Jobs []string `json:"jobs"`
	Pods []string `json:"pods,omitempty"`

	jobs     []*jobReport
	pods     []*podReport
	workload *workload.Workload
}

func newGroup(w *workload.Workload) *groupReport {
	d := &w.Diagnosis
	g := &groupReport{
		Kind: display.Printable(w.Owner.Kind), objectName: nameIn(&w.Owner), answer: answerOf(d), Outcome: w.Outcome,
		Cause: d.Cause.Kind, Blame: d.Cause.Blame, lastOutput: lastOutputOf(&d.Cause),
		Restarts: w.Restarts, FirstFailedJob: display.Printable(w.FirstFailedJob), Queue: w.Queue,
		Jobs: []string{}, workload: w,
	}
	if d.Pod != nil && slices.ContainsFunc(w.Incidents, func(i workload.Incident) bool {
		return i.Culprit == d.Pod.Name
	}) {
		g.FirstFailure = display.Printable(d.Pod.Name)
	}
	return g
}

func nameIn(ref *corev1.ObjectReference) objectName {
	return objectName{display.Printable(ref.Namespace), display.Printable(ref.Name)}
}

// podsInTrouble returns the owner's own Pods, and those of its Jobs that have not succeeded.
func (g *groupReport) podsInTrouble() []*podReport {
	pods := slices.Clone(g.pods)
	for _, job := range g.jobs {
		if job.Outcome != policy.Succeeded {
			pods = append(pods, job.Pods...)
		}
	}
	return pods
}
