package plan_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/indexset"
	"github.com/jobverdict/jobverdict/policy/plan"
	"github.com/jobverdict/jobverdict/policy/policytest"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
)

// TestWholeLives runs Jobs through an unreliable controller. That no outcome is
// taken back is among the checks that every status write goes through.
func TestWholeLives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 3 {
			l := newLife(t)
			for range rapid.IntRange(0, 80).Draw(t, "steps") {
				l.step(t)
			}
			l.runToTheEnd(t)
		}
	})
}

// life is a cluster, a controller with lagging caches, and a ledger of what was counted.
type life struct {
	cluster
	now       time.Time
	evaluator policy.Evaluator
	memory    policy.Memory
	// evidence is redrawn now and then, so that Events and Nodes appear, expire and arrive late.
	evidence cause.Evidence

	// history has the cluster after each step. The caches show one entry each, and only move forward.
	history            []cluster
	jobCache, podCache int
	// lastWrite is the entry that first has the controller's latest create or delete.
	lastWrite int

	// listedAs has "succeeded" or "failed" for every UID that a status has ever listed.
	listedAs map[types.UID]string
	reported plan.Metrics
}

func newLife(t *rapid.T) *life {
	l := &life{cluster: cluster{job: policytest.Job().Draw(t, "job")}, now: fixture.Now, listedAs: map[types.UID]string{}}
	if rapid.Bool().Draw(t, "with rules") {
		l.evaluator, _ = policy.New(policytest.Rules().Draw(t, "rules"))
	}
	l.history = []cluster{l.cluster}
	return l
}

func (l *life) step(t *rapid.T) {
	switch rapid.SampledFrom([]string{
		"reconcile", "pod", "reconcile", "catch up", "pod", "lag", "wait", "flaky", "flaky", "spec", "restart", "evidence",
	}).Draw(t, "step") {
	case "reconcile":
		l.catchUp()
		l.reconcile(t, func() bool { return true })
	case "flaky":
		l.reconcile(t, func() bool { return rapid.IntRange(0, 3).Draw(t, "call") < 3 })
	case "evidence":
		l.evidence = cause.Gather(policytest.Sources(l.job, l.pods, l.now).Draw(t, "sources"))
	case "pod":
		l.changeAPod(t)
	case "spec":
		l.changeJob(func(job *batchv1.Job) { changeSpec(t, &job.Spec) })
	case "wait":
		l.now = l.now.Add(time.Duration(rapid.SampledFrom([]int{20, 700, 5}).Draw(t, "seconds")) * time.Second)
	case "lag":
		l.jobCache = rapid.IntRange(l.jobCache, len(l.history)-1).Draw(t, "Job cache")
		l.podCache = rapid.IntRange(l.podCache, len(l.history)-1).Draw(t, "Pod cache")
	case "restart":
		l.memory = policy.Memory{}
		fallthrough
	case "catch up":
		l.catchUp()
	}
	l.history = append(l.history, l.cluster)
}

func (l *life) catchUp() {
	l.history = append(l.history, l.cluster)
	l.jobCache, l.podCache = len(l.history)-1, len(l.history)-1
}

func changeSpec(t *rapid.T, spec *batchv1.JobSpec) {
	size := rapid.Int32Range(0, 5).Draw(t, "size")
	switch rapid.SampledFrom([]string{"suspend", "parallelism", "elastic"}).Draw(t, "change") {
	case "suspend":
		spec.Suspend = ptr.To(!*spec.Suspend)
	case "elastic":
		if spec.CompletionMode != nil {
			spec.Completions = ptr.To(size)
		}
		fallthrough
	case "parallelism":
		spec.Parallelism = ptr.To(size)
	}
}

func (l *life) changeAPod(t *rapid.T) {
	if len(l.pods) == 0 {
		return
	}
	pod := l.pods[len(l.pods)-1-rapid.IntRange(0, len(l.pods)-1).Draw(t, "pod")]
	words := []string{"exit", "succeeded", "ready", "preempted", "exit=42",
		"deleted", "oom", "waiting=ErrImagePull:manifest_unknown", "deleted lost",
		"waiting=ContainerCreating false=PodReadyToStartContainers", "exit in=helper running", "ready deleted"}
	if isFinished(pod) {
		words = []string{"deleted"}
	}
	l.tell(pod, rapid.SampledFrom(words).Draw(t, "what"))
}

func (l *life) tell(pod *corev1.Pod, words string) {
	l.changePod(pod.Name, func(pod *corev1.Pod) {
		fixture.Change(pod, fmt.Sprintf("at=%.0f %s", l.now.Sub(fixture.Now).Seconds(), words))
	})
}

// reconcile carries out a plan from the caches, where each call to the API server may fail.
func (l *life) reconcile(t *rapid.T, succeeds func() bool) plan.Plan {
	job := l.history[l.jobCache].job
	p, err := plan.Next(plan.Input{
		Evaluator: l.evaluator.WithEvidence(l.evidence), Job: job, Pods: l.history[l.podCache].pods,
		Now: l.now, Memory: l.memory, CacheBehind: l.podCache < l.lastWrite,
	})
	if err != nil {
		t.Fatal(err)
	}
	l.memory = p.Memory
	l.stopAndForceFail(p, succeeds)
	if p.Status == nil || job != l.job || !succeeds() { // a stale Job conflicts
		return p
	}
	if err := l.writeStatus(p.Status); err != nil {
		t.Fatal(err)
	}
	l.checkCounters(t, job, p.Metrics)
	for _, m := range p.Mark {
		if l.pod(m.Pod.Name) == m.Pod && succeeds() {
			l.mark(m)
		}
	}
	released := map[*corev1.Pod]bool{}
	for _, pod := range p.Release {
		released[pod] = succeeds()
		if released[pod] {
			l.checkRecorded(t, pod, p)
			l.release(pod.Name)
		}
	}
	for _, pod := range p.Delete {
		if ok, inRelease := released[pod]; (ok || (!inRelease && l.pod(pod.Name) == pod)) && succeeds() {
			l.delete(pod.Name, l.now)
			l.lastWrite = len(l.history)
		}
	}
	for _, pod := range p.Create {
		if succeeds() {
			l.checkParallelism(t, l.create(pod, l.now))
			l.lastWrite = len(l.history)
		}
	}
	return p
}

// stopAndForceFail may stop between failing a Pod and deleting it, and may do nothing at all, like a caller that is
// older than these fields.
func (l *life) stopAndForceFail(p plan.Plan, succeeds func() bool) {
	for _, pod := range p.Stop {
		if l.pod(pod.Name) == pod && succeeds() {
			l.delete(pod.Name, l.now)
			l.lastWrite = len(l.history)
		}
	}
	for _, m := range p.ForceFail {
		if l.pod(m.Pod.Name) == m.Pod && succeeds() {
			l.mark(m)
			l.tell(m.Pod, "phase=Failed")
		}
	}
}

// checkCounters holds that each Pod is counted at most once.
func (l *life) checkCounters(t *rapid.T, before *batchv1.Job, metrics plan.Metrics) {
	status := &l.job.Status
	was := ptr.Deref(before.Status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	is := status.UncountedTerminatedPods
	for _, uid := range slices.Concat(is.Succeeded, is.Failed) {
		if l.listedAs[uid] != "" && !slices.Contains(slices.Concat(was.Succeeded, was.Failed), uid) {
			t.Fatalf("%s is listed a second time", uid)
		}
		l.listedAs[uid] = map[bool]string{true: "failed", false: "succeeded"}[slices.Contains(is.Failed, uid)]
	}
	counted := map[string]int{"succeeded": -len(is.Succeeded), "failed": -len(is.Failed)}
	for _, list := range l.listedAs {
		counted[list]++
	}
	l.reported.PodsSucceeded += metrics.PodsSucceeded
	l.reported.PodsFailed += metrics.PodsFailed
	if int(status.Failed) != counted["failed"] || l.reported.PodsFailed != counted["failed"] ||
		(l.job.Spec.CompletionMode == nil && (int(status.Succeeded) != counted["succeeded"] ||
			l.reported.PodsSucceeded != counted["succeeded"])) {
		t.Fatalf("the ledger has %v, the metrics %+v, the status %+v", counted, l.reported, status)
	}
}

// checkRecorded holds that no result is let go of before the status has it.
func (l *life) checkRecorded(t *rapid.T, pod *corev1.Pod, p plan.Plan) {
	recorded := l.listedAs[pod.UID] != ""
	index, indexErr := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
	switch action := l.evaluator.WithEvidence(l.evidence).With(p.Memory).Pod(l.job, pod, l.now).Action; {
	case indexErr == nil && index >= int(*l.job.Spec.Completions):
		recorded = true
	case pod.Status.Phase == corev1.PodSucceeded && indexErr == nil:
		for _, text := range []string{l.job.Status.CompletedIndexes, ptr.Deref(l.job.Status.FailedIndexes, "")} {
			set, _ := indexset.Parse(text, *l.job.Spec.Completions)
			recorded = recorded || set.Has(int32(index))
		}
	case action == policy.FailJob:
		recorded = recorded && slices.ContainsFunc(l.job.Status.Conditions, func(c batchv1.JobCondition) bool {
			return c.Type != batchv1.JobSuspended
		})
	case action == policy.ForceFail: // It was counted when it began to terminate, or its Job has ended.
		recorded = recorded || p.Verdict.Decided()
	case pod.Status.Phase == corev1.PodSucceeded, action == policy.Count, action == policy.FailIndex:
	default:
		recorded = action == policy.Ignore || p.Verdict.Decided() || slices.Contains(p.Delete, pod)
	}
	if !recorded {
		t.Fatalf("%s (%s) is released, and the status is %+v", pod.Name, pod.Status.Phase, l.job.Status)
	}
}

func (l *life) checkParallelism(t *rapid.T, created *corev1.Pod) {
	spec, running := &l.job.Spec, int32(0)
	waits := spec.PodFailurePolicy != nil || spec.PodReplacementPolicy != nil
	for _, pod := range l.pods {
		if isActive(pod) || (waits && !isFinished(pod)) {
			running++
			if pod != created && spec.CompletionMode != nil && pod.Spec.Hostname == created.Spec.Hostname {
				t.Fatalf("%s and %s share an index", pod.Name, created.Name)
			}
		}
	}
	if running > *spec.Parallelism || *spec.Suspend {
		t.Fatalf("%d Pods run under %+v", running, spec)
	}
}

// runToTheEnd lets every Pod succeed, and holds that the Job then finishes and leaves no finalizer.
func (l *life) runToTheEnd(t *rapid.T) {
	l.changeJob(func(job *batchv1.Job) {
		job.Spec.Suspend, job.Spec.Parallelism = ptr.To(false), ptr.To(max(*job.Spec.Parallelism, 1))
	})
	for range 100 {
		l.catchUp()
		p := l.reconcile(t, func() bool { return true })
		if p.Status != nil {
			continue
		}
		if finishtime.Job(l.job).Source != "" {
			if slices.ContainsFunc(l.pods, func(pod *corev1.Pod) bool { return len(pod.Finalizers) > 0 || !isFinished(pod) }) {
				t.Fatal("the Job has finished and left a Pod running or tracked")
			}
			return
		}
		if i := slices.IndexFunc(l.pods, func(pod *corev1.Pod) bool { return !isFinished(pod) }); i >= 0 {
			l.tell(l.pods[i], "succeeded")
			continue
		}
		l.now = p.RecheckAt
		if l.now.IsZero() {
			t.Fatalf("nothing runs and nothing is due: %+v", l.job.Status)
		}
	}
	t.Fatalf("the Job does not end: %+v", l.job.Status)
}
