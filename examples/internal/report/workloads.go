package report

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// workloadReport has the same keys for a workload of any kind.
type workloadReport struct {
	Kind string `json:"kind"`
	objectName
	Outcome policy.Outcome `json:"outcome"`
	// State is one word for people, such as Running or Stuck.
	State string     `json:"state"`
	Cause cause.Kind `json:"cause,omitempty"`
	// Blame is that of the whole workload, which -exit-blame goes by. Node is that of the Pod that the summary tells of.
	Blame cause.Blame `json:"blame,omitempty"`
	Node  string      `json:"node,omitempty"`
	answer
	lastOutput
	// Incidents are in the order of time. They are those whose Pods or Events were found, and the Ledger may have more.
	Incidents         []incidentReport              `json:"incidents"`
	LostDeviceSeconds map[corev1.ResourceName]int64 `json:"lostDeviceSeconds,omitempty"`

	standing standing
	cause    cause.Cause
	queue    string
	// since is when its trouble began. It may be zero.
	since time.Time
	// job is set if the workload is a Job. isLoose is set if its Pods are listed without their owner.
	job     *jobReport
	isLoose bool
}

type incidentReport struct {
	At        time.Time     `json:"at"`
	Culprit   string        `json:"culprit"`
	Node      string        `json:"node,omitempty"`
	Cause     cause.Kind    `json:"cause"`
	Blame     cause.Blame   `json:"blame"`
	Symptom   cause.Symptom `json:"symptom,omitempty"`
	Followers []string      `json:"followers,omitempty"`

	LostDeviceSeconds map[corev1.ResourceName]int64 `json:"lostDeviceSeconds,omitempty"`
}

// standing is how a workload stands. Its values are in the JSON.
type standing string

const (
	failed    standing = "failed"
	inTrouble standing = "inTrouble"
	waiting   standing = "waiting"
	running   standing = "running"
	succeeded standing = "succeeded"
)

func newWorkload(read *workload.Workload) *workloadReport {
	d := &read.Diagnosis
	w := &workloadReport{
		Kind: display.Printable(read.Owner.Kind), objectName: nameIn(&read.Owner), Outcome: read.Outcome,
		Cause: d.Cause.Kind, Blame: read.Blame, answer: answerOf(d), lastOutput: lastOutputOf(&d.Cause),
		Incidents: []incidentReport{}, LostDeviceSeconds: map[corev1.ResourceName]int64{},
		cause: d.Cause, queue: read.Queue, since: cmp.Or(d.Cause.Since, read.EndedAt),
	}
	w.standing, w.State = stateOf(read)
	for _, i := range read.Incidents {
		told := incidentReport{
			At: inUTC(i.At), Culprit: display.Printable(i.Culprit), Node: display.Printable(i.Node),
			Cause: i.Cause.Kind, Blame: i.Cause.Blame, Symptom: i.Cause.Symptom, LostDeviceSeconds: i.LostDeviceSeconds,
		}
		for _, follower := range i.Followers {
			told.Followers = append(told.Followers, display.Printable(follower))
		}
		for name, seconds := range i.LostDeviceSeconds {
			w.LostDeviceSeconds[name] += seconds
		}
		if i.Cause == d.Cause {
			w.Node = told.Node
		}
		w.Incidents = append(w.Incidents, told)
	}
	if d.Pod != nil {
		w.Node = display.Printable(d.Pod.Spec.NodeName)
	}
	if read.Rollout != nil {
		w.Summary = cmp.Or(w.Summary, display.Printable(read.Rollout.Message))
	}
	return w
}

// stateOf takes a server that has rolled out for one that is running.
func stateOf(w *workload.Workload) (_ standing, word string) {
	d := &w.Diagnosis
	outcome := w.Outcome
	if outcome == policy.Undecided {
		outcome = cmp.Or(d.Verdict.Outcome, outcome)
	}
	hasFailedOnce := slices.ContainsFunc(w.Incidents, func(i workload.Incident) bool { return i.Cause == d.Cause })
	switch {
	case outcome == policy.Failed:
		return failed, "Failed"
	case d.Healthy == metav1.ConditionFalse && d.Cause.Kind == cause.CrashLoop:
		return inTrouble, "Crashing"
	case d.Healthy == metav1.ConditionFalse && hasFailedOnce:
		return inTrouble, "Retrying"
	case d.Healthy == metav1.ConditionFalse:
		return inTrouble, "Stuck"
	case outcome == policy.Succeeded && w.Rollout == nil && len(d.Warnings) > 0:
		return inTrouble, "Succeeded"
	case outcome == policy.Succeeded && w.Rollout == nil:
		return succeeded, "Succeeded"
	case len(d.Warnings) > 0:
		return inTrouble, "Running"
	case d.Healthy == metav1.ConditionUnknown && (d.Verdict.Active == 0 || len(w.Pods) > 0):
		return waiting, "Waiting"
	}
	return running, "Running"
}

func (w *workloadReport) needsALook() bool {
	return w.standing == failed || w.standing == inTrouble || (w.standing == waiting && w.Advice != "")
}

// isMany counts the Pods that are listed without their owner as one workload, because they share one table.
func (r *Report) isMany() bool {
	sections := 0
	for _, w := range r.Workloads {
		if !w.isLoose {
			sections++
		}
	}
	return sections > mostInFull
}

func totalsOf(workloads []*workloadReport) map[standing]int {
	totals := map[standing]int{}
	for _, w := range workloads {
		if !w.isLoose && w.State != gone {
			totals[w.standing]++
		}
	}
	return totals
}
