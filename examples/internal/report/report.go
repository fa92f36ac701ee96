// Package report has the library judge a dump of objects, and writes the result for people or as JSON.
// It is what the commands explain and kubectl-verdict share.
package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
)

// Report is the JSON output. All its text from the input has been made printable.
type Report struct {
	Now time.Time `json:"now"`
	// Totals counts the workloads by how they stand.
	Totals map[standing]int `json:"totals,omitempty"`
	// Nodes are those that report a fault, that are suspect, or that were asked for.
	Nodes []*nodeReport `json:"nodes,omitempty"`
	Jobs  []*jobReport  `json:"jobs,omitempty"`
	// Groups are the CronJobs, JobSets and other owners that Jobs and Pods belong to.
	Groups         []*groupReport  `json:"groups,omitempty"`
	PodsWithoutJob []*podReport    `json:"podsWithoutJob,omitempty"`
	Deployments    []rolloutReport `json:"deployments,omitempty"`
	StatefulSets   []rolloutReport `json:"statefulSets,omitempty"`
	DaemonSets     []rolloutReport `json:"daemonSets,omitempty"`
	Skipped        map[string]int  `json:"skipped,omitempty"`
	// Missing names the resources that would make a cause clearer, and Fetch is the command that gets them with the rest.
	Missing []string `json:"missing,omitempty"`
	Fetch   string   `json:"fetch,omitempty"`
	// Notes say what could not be read, and what may mislead.
	Notes []string `json:"notes,omitempty"`

	// loose has the answers for the Pods that are in no group: first those of a Job that is missing, and then the others.
	loose    [2]looseReport
	evidence cause.Evidence
}

type objectName struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func nameOf(object metav1.Object) objectName {
	return objectName{display.Printable(object.GetNamespace()), display.Printable(object.GetName())}
}

func (n objectName) String() string { return strings.TrimPrefix(n.Namespace+"/"+n.Name, "/") }

// answer is the text of a diagnosis.
type answer struct {
	Summary  string   `json:"summary,omitempty"`
	Advice   string   `json:"advice,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Doubt says why the blame Workload may be wrong.
	Doubt string `json:"doubt,omitempty"`
}

func answerOf(d *diagnose.Diagnosis) answer { return answer{d.Summary, d.Advice, d.Warnings, d.Doubt} }

// lastOutput is what a program printed about its failure.
type lastOutput struct {
	Symptom cause.Symptom `json:"symptom,omitempty"`
	Excerpt string        `json:"excerpt,omitempty"`
}

func lastOutputOf(c *cause.Cause) lastOutput {
	return lastOutput{c.Symptom, display.Printable(c.Excerpt)}
}

// masked makes text safe to show that a program may have written.
func masked(text string) string { return display.Printable(diagnose.Mask(text)) }

// judge has what every verdict needs.
type judge struct {
	evaluator policy.Evaluator
	evidence  cause.Evidence
	now       time.Time
	objects   *dump.Objects
	// named has the objects that were asked for. It is nil if all were.
	named map[types.UID]bool
	// eventsOf has the Events that are not about a Pod, by the namespace and UID of their object, or by the name of their Node.
	eventsOf   map[string][]*corev1.Event
	workloadOf map[types.UID]*dump.Owner
	// memories has one Memory for each Job, and one under the empty UID for all other Pods. It is nil if none is kept.
	memories map[types.UID]policy.Memory
}

// report also returns an error for the Jobs that cannot be judged, so that one such Job does not hide the others.
func (j *judge) report() (*Report, error) {
	o := j.objects
	r, podsByOwner := &Report{Now: inUTC(j.now), evidence: j.evidence}, podsByJob(o)
	var unjudged []error
	for _, job := range o.Jobs {
		if !j.wants(job) {
			continue
		}
		if judged, err := j.job(job, podsByOwner[job]); err != nil {
			unjudged = append(unjudged, fmt.Errorf("%s: %w", o.FileOf[job], err))
		} else {
			r.Jobs = append(r.Jobs, judged)
		}
	}
	others, inRollout := j.remembering(nil, podsByOwner[nil]), map[*corev1.Pod]bool{}
	others.addRollouts(r, podsByOwner[nil], inRollout)
	for _, pod := range podsByOwner[nil] {
		if !inRollout[pod] && j.wants(pod) {
			r.PodsWithoutJob = append(r.PodsWithoutJob, others.pod(pod))
		}
	}
	r.Groups, r.Nodes, r.Skipped = j.groups(r), j.nodes(r), o.Skipped()
	for _, pod := range r.PodsWithoutJob {
		if pod.group == nil && jobNameOf(pod.pod) != "" {
			r.loose[0].pods = append(r.loose[0].pods, pod)
		} else if pod.group == nil {
			r.loose[1].pods = append(r.loose[1].pods, pod)
		}
	}
	for i := range r.loose {
		r.loose[i].answer = j.explainUnrelated(r.loose[i].pods)
	}
	r.Totals = totalsOf(r.entries())
	return r, errors.Join(unjudged...)
}

type looseReport struct {
	answer
	pods []*podReport
}

// explainUnrelated tells of one Pod only, because these are no gang. One that has a blame comes first, and of those one that has not ended.
func (j *judge) explainUnrelated(pods []*podReport) (a answer) {
	weight := func(r *podReport) int {
		return slices.IndexFunc([]bool{r.Cause == "" || r.isNew, r.Blame == cause.Unknown, condition.HasEnded(r.pod), true}, func(holds bool) bool { return holds })
	}
	if len(pods) > 0 {
		lead := slices.MaxFunc(pods, func(a, b *podReport) int { return weight(a) - weight(b) })
		d := diagnose.Pods(j.evaluator, []*corev1.Pod{lead.pod}, j.now)
		waits := j.queueOf(lead.pod.UID, lead.Evidence)
		a = answer{sentences(d.Summary, waits.says), cmp.Or(waits.advice, d.Advice), diagnose.Pods(j.evaluator, podsOf(pods), j.now).Warnings, d.Doubt}
	}
	return a
}

// wants reports whether the object, or one that owns it, was asked for.
func (j *judge) wants(object metav1.Object) bool {
	if j.named == nil || j.named[object.GetUID()] {
		return true
	}
	for owner := range j.objects.OwnersOf(object) {
		if j.named[owner.UID] {
			return true
		}
	}
	return false
}

// remembering returns the judge with the Memory of that Job, which may be nil, brought up to date.
func (j *judge) remembering(job *batchv1.Job, pods []*corev1.Pod) *judge {
	if j.memories == nil {
		return j
	}
	var uid types.UID
	if job != nil {
		uid = job.UID
	}
	j.memories[uid] = j.evaluator.Observe(j.memories[uid], job, pods, j.now)
	with := *j
	with.evaluator = j.evaluator.With(j.memories[uid])
	return &with
}

// inUTC returns the time in UTC, within the years that JSON can hold.
func inUTC(t time.Time) time.Time {
	t = t.UTC()
	switch {
	case t.Year() > 9999:
		return time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC)
	case t.Year() < 1:
		return time.Time{}
	}
	return t
}

// clock leaves out the date if it is today's.
func clock(t, now time.Time) string {
	t = inUTC(t)
	switch {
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
