// Package report judges a dump of objects, and writes the result for people or as JSON.
// It is what the commands explain and kubectl-verdict share.
package report

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Report is the JSON output. All its text from the input has been made printable.
type Report struct {
	Now  time.Time    `json:"now"`
	Jobs []*jobReport `json:"jobs,omitempty"`
	// Groups are the CronJobs and JobSets that those Jobs belong to.
	Groups         []*groupReport  `json:"groups,omitempty"`
	PodsWithoutJob []*podReport    `json:"podsWithoutJob,omitempty"`
	Deployments    []rolloutReport `json:"deployments,omitempty"`
	StatefulSets   []rolloutReport `json:"statefulSets,omitempty"`
	DaemonSets     []rolloutReport `json:"daemonSets,omitempty"`
	Skipped        map[string]int  `json:"skipped,omitempty"`
	// Missing names the resources that would make a cause clearer, and Fetch is the command that gets them with the rest.
	Missing []string `json:"missing,omitempty"`
	Fetch   string   `json:"fetch,omitempty"`
	// Notes say what could not be read from the cluster.
	Notes []string `json:"notes,omitempty"`
}

type objectName struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func nameOf(object metav1.Object) objectName {
	return objectName{display.Printable(object.GetNamespace()), display.Printable(object.GetName())}
}

func (n objectName) String() string { return strings.TrimPrefix(n.Namespace+"/"+n.Name, "/") }

// answer is what a reader needs first, in plain sentences.
type answer struct {
	// Summary says what happened first, whose fault it is, and what Kubernetes will do next.
	Summary  string   `json:"summary,omitempty"`
	Advice   string   `json:"advice,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// judge has what every verdict needs.
type judge struct {
	evaluator policy.Evaluator
	evidence  cause.Evidence
	now       time.Time
}

// newReport also returns an error for each Job that cannot be judged, so that one such Job does not hide the others.
func newReport(o *dump.Objects, e policy.Evaluator, now time.Time) (_ *Report, unjudged error) {
	evidence := cause.Gather(cause.Sources{Events: o.Events, Nodes: o.Nodes, Pods: o.Pods})
	j, podsOf := judge{e.WithEvidence(evidence), evidence, now}, podsByJob(o)
	r := &Report{Now: moment(now), Skipped: o.Skipped}
	for _, job := range o.Jobs {
		if judged, err := j.job(job, podsOf[job]); err != nil {
			unjudged = errors.Join(unjudged, fmt.Errorf("%s: %w", o.FileOf[job], err))
		} else {
			r.Jobs = append(r.Jobs, judged)
		}
	}
	r.Groups = j.groups(r.Jobs)
	inRollout := map[*corev1.Pod]bool{}
	j.addRollouts(r, o, podsOf[nil], inRollout)
	for _, pod := range podsOf[nil] {
		if !inRollout[pod] {
			r.PodsWithoutJob = append(r.PodsWithoutJob, j.pod(nil, pod))
		}
	}
	return r, unjudged
}

// moment returns the time in UTC, within the years that JSON can hold.
func moment(t time.Time) time.Time {
	switch t = t.UTC(); {
	case t.Year() > 9999:
		return time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)
	case t.Year() < 1:
		return time.Time{}
	}
	return t
}

// clock leaves out the date if it is today's.
func clock(t, now time.Time) string {
	switch t = moment(t); {
	case t.IsZero():
		return ""
	case t.Format(time.DateOnly) == now.UTC().Format(time.DateOnly):
		return t.Format(time.TimeOnly)
	}
	return t.Format(time.DateTime)
}

// sentences joins those that are not empty.
func sentences(parts ...string) string { return display.Printable(strings.Join(parts, " ")) }

func count[N int | int32](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// KeepLoosePods drops the Pods that belong to no workload of the report, except those with one of these UIDs.
func (r *Report) KeepLoosePods(uids map[types.UID]bool) {
	r.PodsWithoutJob = slices.DeleteFunc(r.PodsWithoutJob, func(pod *podReport) bool { return !uids[pod.pod.UID] })
}
