// Package report has the library judge a dump of objects, and writes the result for people or as JSON.
// It is what the commands explain and kubectl-verdict share.
package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// Report is the JSON output. All its text from the input has been made printable.
type Report struct {
	Now time.Time `json:"now"`
	// Totals counts the workloads by how they stand.
	Totals map[standing]int `json:"totals,omitempty"`
	// Workloads has each workload that was asked for, of any kind. The lists below have the details of each kind.
	Workloads []*workloadReport `json:"workloads,omitempty"`
	// Nodes are those that report a fault, that are suspect, or that were asked for.
	Nodes []*nodeReport `json:"nodes,omitempty"`
	Jobs  []*jobReport  `json:"jobs,omitempty"`
	// Groups are the CronJobs, JobSets and other owners that Jobs and Pods belong to.
	Groups         []*groupReport  `json:"groups,omitempty"`
	PodsWithoutJob []*podReport    `json:"podsWithoutJob,omitempty"`
	Deployments    []rolloutReport `json:"deployments,omitempty"`
	StatefulSets   []rolloutReport `json:"statefulSets,omitempty"`
	DaemonSets     []rolloutReport `json:"daemonSets,omitempty"`
	// Ledgers are the records of past incidents.
	Ledgers []*ledgerReport `json:"ledgers,omitempty"`
	Skipped map[string]int  `json:"skipped,omitempty"`
	// Missing names the resources that would make a cause clearer, and Fetch is the command that gets them with the rest.
	Missing []string `json:"missing,omitempty"`
	Fetch   string   `json:"fetch,omitempty"`
	// Notes say what could not be read, and what may mislead.
	Notes []string `json:"notes,omitempty"`

	// loose has the answers for the Pods that are in no group: first those of a Job that is missing, and then the others.
	loose    [2]looseReport
	evidence cause.Evidence
	// results has one for each workload or Pod that was asked for.
	results     []Result
	wereRemoved map[types.UID]bool
	hasOwnRules bool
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
	named  map[types.UID]bool
	filter filter
	// isForJSON is false if only the text is wanted, which shows less of each Pod.
	isForJSON bool
	// pods has what the library has read of each Pod, and given each typed owner by its reference.
	pods  map[*corev1.Pod]*workload.Pod
	given map[ownerKey]metav1.Object
	// memories has one Memory for each Job, and one under the empty UID for all other Pods. It is nil if none is kept.
	memories map[types.UID]policy.Memory
}

type looseReport struct {
	answer
	pods []*podReport
}

// explainUnrelated tells of one Pod's workload only, because these Pods have nothing to do with each other.
func (j *judge) explainUnrelated(pods []*podReport) answer {
	if len(pods) == 0 {
		return answer{}
	}
	lead := slices.MaxFunc(pods, func(a, b *podReport) int { return a.weight() - b.weight() })
	a := answerOf(&lead.workload.Diagnosis)
	if len(lead.workload.Pods) > 1 && j.named != nil { // The Pods beside it were not asked for.
		a = answerOf(ptr.To(diagnose.Pods(j.evaluator, []*corev1.Pod{lead.pod}, j.now)))
	}
	a.Warnings = diagnose.Pods(j.evaluator, podsOf(pods), j.now).Warnings
	return a
}

// weight is highest for a Pod that has a blame and has not ended.
func (r *podReport) weight() int {
	switch {
	case r.Cause == "", r.isNew:
		return 0
	case r.Blame == cause.Unknown:
		return 1
	case condition.HasEnded(r.pod):
		return 2
	}
	return 3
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
