package report

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// This file sorts the library's workloads into the lists of the report.

type ownerKey struct {
	kind, namespace, name string
	uid                   types.UID
}

// report also returns an error for the Jobs that cannot be judged, so that one such Job does not hide the others.
func (j *judge) report() (*Report, error) {
	owners := j.objects.AllOwners()
	workloads := workload.Read(workload.Input{Evaluator: j.evaluator, Owners: owners, Pods: j.objects.Pods, Now: j.now})
	j.pods, j.given = make(map[*corev1.Pod]*workload.Pod, len(j.objects.Pods)), map[ownerKey]metav1.Object{}
	for _, object := range owners {
		if meta, isTyped := object.(metav1.ObjectMetaAccessor); isTyped {
			m := meta.GetObjectMeta()
			j.given[ownerKey{
				reflect.TypeOf(object).Elem().Name(), m.GetNamespace(), m.GetName(), m.GetUID(),
			}] = object.(metav1.Object)
		}
	}
	others := j.indexPods(workloads)

	w := &walk{judge: j.remembering(nil, others), Report: &Report{
		Now: inUTC(j.now), evidence: j.evidence, Skipped: map[string]int{},
	}}
	isTold := map[types.UID]bool{}
	w.books = j.booksByWorkload()
	for i := range workloads {
		if root := &workloads[i]; root.IsAssumed && len(root.Parts)+len(root.Pods) == 0 && !j.named[root.Owner.UID] {
			// An object that owns nothing is reported, so that a mistyped kind does not pass unseen.
			w.Skipped[display.Printable(root.Owner.APIVersion+" "+root.Owner.Kind)]++
		} else {
			asked := len(w.results)
			w.root = root.Owner.UID
			w.visit(root, place{})
			isTold[root.Owner.UID] = len(w.results) > asked
		}
	}
	for _, owner := range j.objects.Owners {
		if owner.GetName() == "" {
			w.Skipped[display.Printable(owner.GetAPIVersion()+" "+owner.GetKind())]++
		}
	}
	r := w.Report
	r.Nodes = j.nodes(r, workloads)
	w.addLedgers(isTold)
	for i := range r.loose {
		r.loose[i].answer = j.explainUnrelated(r.loose[i].pods)
	}
	r.Totals = totalsOf(r.Workloads)
	return r, errors.Join(w.unjudged...)
}

func (j *judge) objectOf(w *workload.Workload) metav1.Object {
	return j.given[ownerKey{w.Owner.Kind, w.Owner.Namespace, w.Owner.Name, w.Owner.UID}]
}

// indexPods returns the Pods that no given Job owns.
func (j *judge) indexPods(workloads []workload.Workload) (withoutJob []*corev1.Pod) {
	for i := range workloads {
		w := &workloads[i]
		_, isJob := j.objectOf(w).(*batchv1.Job)
		for k := range w.Pods {
			j.pods[w.Pods[k].Pod] = &w.Pods[k]
			if !isJob {
				withoutJob = append(withoutJob, w.Pods[k].Pod)
			}
		}
		withoutJob = append(withoutJob, j.indexPods(w.Parts)...)
	}
	return withoutJob
}

type walk struct {
	*judge
	*Report
	unjudged []error
	// books has the Ledgers by the UID of their workload.
	books map[types.UID]*workload.Books
	// root is the highest owner of the workload that is being visited.
	root types.UID
}

// place is what lies above a workload.
type place struct {
	// group is the nearest owner that has a section in the report. It may be nil.
	group    *groupReport
	isWanted bool
}

// visit adds the workload if it, or an owner above it, was asked for. Otherwise it looks for parts and Pods that were.
func (w *walk) visit(read *workload.Workload, above place) (result Result) {
	here := above
	here.isWanted = above.isWanted || w.named == nil || w.named[read.Owner.UID]
	var told *workloadReport
	if here.isWanted && !above.isWanted {
		if told = w.workloadOf(read); !w.filter.keeps(told, w.now) {
			return Result{}
		}
	}
	object, jobs := w.objectOf(read), len(w.Jobs)
	switch job, isJob := object.(*batchv1.Job); {
	case isJob && here.isWanted:
		if result = w.addJob(job, read, here.group); told != nil && len(w.Jobs) > jobs {
			told.job = w.Jobs[jobs]
			told.Outcome, told.State = told.job.Outcome, told.job.state
		}
	case read.Rollout != nil && here.isWanted:
		result = w.addRollout(read, object)
	default:
		result = w.addOwner(read, here)
	}
	if told != nil {
		w.results = append(w.results, result)
		if isEmpty := told.isLoose && len(read.Pods) == 0; !isEmpty {
			w.Workloads = append(w.Workloads, told)
		}
	}
	return result
}

func (w *walk) workloadOf(read *workload.Workload) *workloadReport {
	told := newWorkload(read)
	_, isJob := w.objectOf(read).(*batchv1.Job)
	told.isLoose = !isJob && read.Rollout == nil && !w.hasSection(read, nil)
	lacksItsPod := read.Diagnosis.Pod == nil && (told.Cause == "" || told.Cause == cause.Deleted)
	if books := w.books[read.Owner.UID]; books != nil && lacksItsPod && told.standing == failed {
		told.tellFrom(books)
	}
	return told
}

func (w *walk) addJob(job *batchv1.Job, read *workload.Workload, group *groupReport) Result {
	judged, err := w.job(job, read)
	if err != nil {
		w.unjudged = append(w.unjudged, fmt.Errorf("%s: %w", w.objects.FileOf[job], err))
		return Result{Outcome: policy.Undecided}
	}
	for i := range judged.Attempts {
		judged.Attempts[i].correctFrom(cmp.Or(w.books[w.root], &workload.Books{}))
	}
	w.Jobs, judged.group = append(w.Jobs, judged), group
	if group != nil {
		group.jobs, group.Jobs = append(group.jobs, judged), append(group.Jobs, judged.Name)
	}
	return judged.result(read)
}

func (w *walk) addRollout(read *workload.Workload, server metav1.Object) Result {
	judged := w.rollout(read, server)
	switch server.(type) {
	case *appsv1.Deployment:
		w.Deployments = append(w.Deployments, judged)
	case *appsv1.StatefulSet:
		w.StatefulSets = append(w.StatefulSets, judged)
	default:
		w.DaemonSets = append(w.DaemonSets, judged)
	}
	return judged.result
}

func (w *walk) addOwner(read *workload.Workload, here place) Result {
	var own *groupReport
	position := len(w.Groups)
	if w.hasSection(read, here.group) {
		own = newGroup(read)
		here.group = own
	}
	isOverdue := false
	for i := range read.Parts {
		isEarlierRun := read.Owner.Kind == "CronJob" && i < len(read.Parts)-1
		isOverdue = (w.visit(&read.Parts[i], here).isOverdue && !isEarlierRun) || isOverdue
	}
	for i := range read.Pods {
		isOverdue = w.addPod(&read.Pods[i], read, here) || isOverdue
	}
	if own != nil && (here.isWanted || len(own.jobs) > 0) {
		w.Groups = slices.Insert(w.Groups, position, own)
	}
	return resultOf(read, isOverdue)
}

// hasSection is false of Kubernetes' own controllers of Pods,
// and of most owners that lie between another one and its Pods.
func (w *walk) hasSection(read *workload.Workload, above *groupReport) bool {
	switch read.Owner.Kind {
	case "Pod", "ReplicaSet", "Deployment", "StatefulSet", "DaemonSet", "ControllerRevision":
		return false
	case "CronJob", "JobSet":
		return true
	case "Job":
		if cmp.Or(read.Owner.APIVersion, "batch/v1") == "batch/v1" {
			return false
		}
	case "Workload":
		return len(read.Pods) > 0 || w.named[read.Owner.UID]
	}
	return above == nil || w.named[read.Owner.UID]
}

func (w *walk) addPod(pod *workload.Pod, owner *workload.Workload, here place) (isOverdue bool) {
	if !here.isWanted && !w.named[pod.UID] {
		return false
	}
	judged := w.pod(pod)
	judged.workload, w.PodsWithoutJob = owner, append(w.PodsWithoutJob, judged)
	if !here.isWanted {
		w.results = append(w.results, judged.result())
	}
	switch g := here.group; {
	case g != nil && here.isWanted:
		judged.group, g.pods, g.Pods = g, append(g.pods, judged), append(g.Pods, judged.Name)
	case dump.JobNameOf(pod.Pod) != "":
		w.loose[0].pods = append(w.loose[0].pods, judged)
	default:
		w.loose[1].pods = append(w.loose[1].pods, judged)
	}
	return judged.isOverdue
}
