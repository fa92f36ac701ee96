package conformance

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// together runs the stories at once, however few cores there are, because they mostly wait.
func together(t *testing.T, p *plane, stories map[string]func(*booked)) {
	var all sync.WaitGroup
	for name, play := range stories {
		all.Go(func() { t.Run(name, func(t *testing.T) { play(p.booked(t)) }) })
	}
	all.Wait()
}

func TestTheLedger(t *testing.T) {
	p := ownPlane(t, ",garbagecollector")
	installPlugin(t)
	p.startScheduler(t)
	p.startJobSets(t)
	controller := p.controller(t, "ledger")
	p.kubectl(t, "apply", "-f", "../ledger/taint-nodes/role.yaml")
	controller.run(t, "-taint-nodes")
	together(t, p, map[string]func(*booked){
		"a Job":                     secondBugEndsAJob,
		"backoffLimitPerIndex":      budgetSpansTheIndexes,
		"a CronJob":                 eachRunHasItsBudget,
		"a drain":                   drainIsFree,
		"a preemption":              preemptionIsFree,
		"a JobSet":                  onlyBugsEndAJobSet,
		"the taint":                 taintComesAndGoes,
		"a mistaken budget":         mistakenBudgetGetsAWarning,
		"seven days after the work": oldLedgersAreDeleted,
	})
}

func secondBugEndsAJob(b *booked) {
	b.startJob("1", "backoffLimit: 100").crash(b.run(1)[0])
	b.awaitBooks(1, 0)
	b.goesOn(jobName)
	last := b.run(1)[0]
	b.crash(last)
	b.awaitEnd(jobName)
	for _, reason := range []string{"CountedIncident", "FinalIncident", "RetriesExhausted"} {
		b.awaitEvent(b.t, b.namespace, reason)
	}
	table := strings.Join(strings.Fields(b.kubectl(b.t, "get", "ledgers", "-n", b.namespace)), " ")
	if !strings.Contains(table, "job-work Job work 1 2 0 ExitCode Workload node 0.0 ") {
		b.t.Errorf("the table is %s", table)
	}
	b.startPlugin(b.t, b.namespace, "job/work").check(b.t,
		expectation{want: []string{"2 counted (the budget is 1), 0 free"}})
	b.kubectl(b.t, "delete", "job", jobName, "--cascade=foreground", "-n", b.namespace)
	b.kubectl(b.t, "delete", "events", "--all", "-n", b.namespace)
	for _, args := range []string{"job/work", "pod/" + last.Name, ""} {
		b.startPlugin(b.t, b.namespace, args).check(b.t, expectation{want: []string{last.Name, "code 1"}})
	}
	b.startPlugin(b.t, b.namespace, "job/other").check(b.t, expectation{exitCode: 1, want: []string{"not found"}})
}

func budgetSpansTheIndexes(b *booked) {
	pods := b.startJob("1", "completionMode: Indexed, completions: 9, parallelism: 2, backoffLimitPerIndex: 100").run(2)
	b.crash(pods[0])
	b.awaitBooks(1, 0)
	b.goesOn(jobName)
	b.crash(pods[1])
	b.awaitEnd(jobName)
}

func eachRunHasItsBudget(b *booked) {
	nightly := &batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{
		Name: "nightly",
	}, Spec: batchv1.CronJobSpec{Schedule: "@daily"}}
	nightly.Spec.JobTemplate.Spec = jobWith(b.t, "backoffLimit: 100, "+failOnMark).Spec
	nightly.Spec.JobTemplate.Annotations = map[string]string{condition.MaxCounted: "1"}
	b.create(b.t, b.namespace, nightly)
	for _, run := range []string{"first", "second"} {
		b.kubectl(b.t, "create", "job", run, "--from=cronjob/nightly", "-n", b.namespace)
	}
	for _, pod := range b.run(2) {
		b.crash(pod)
	}
	b.awaitBooks(2, 0)
	b.goesOn("first")
	b.crash(b.run(2)[0])
	b.awaitEnd("first")
	b.goesOn("second")
}

func drainIsFree(b *booked) {
	b.startJob("0", "completionMode: Indexed, completions: 3, parallelism: 3, backoffLimit: 100")
	b.bindTo(b.t, b.awaitPods(3, isActive)[0], b.newNode(b.t, b.namespace, "").Name)
	pods := b.run(3)
	b.kubectl(b.t, "drain", b.namespace, "--skip-wait-for-delete-timeout=1")
	b.stop(pods[0])
	b.awaitBooks(0, 1)
	b.exit(pods[1], 1, lostPeer, time.Now())
	b.exit(pods[2], 1, "", time.Now())
	await(b.t, time.Minute, func() error {
		entry := b.awaitBooks(0, 1).Status.Incidents[0]
		return expectThat(entry.Cause == cause.Drained && entry.Followers == 2, "the entry is %+v", entry)
	})
	b.goesOn(jobName)
}

// onOwnNode makes the real scheduler put the Pod on a node that has room for only one.
func (b *booked) onOwnNode() string {
	return "schedulerName: real, restartPolicy: Never, nodeSelector: {pool: " + b.namespace + "}, " +
		"containers: [{name: main, image: app, resources: {requests: {cpu: 8}}}]"
}

func isBound(pod *corev1.Pod) bool { return isActive(pod) && pod.Spec.NodeName != "" }

// preempt has the real scheduler preempt one of the Pods, and returns that Pod once it has been stopped.
func (b *booked) preempt() *corev1.Pod {
	must(b.t, client.IgnoreAlreadyExists(b.Create(b.t.Context(),
		&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: "urgent"}, Value: 1000})))
	urgent := fromYAML[corev1.Pod](b.t, "{spec: {priorityClassName: urgent, "+b.onOwnNode()+"}}")
	urgent.Namespace, urgent.GenerateName = metav1.NamespaceDefault, "urgent-"
	await(b.t, time.Minute, func() error { return b.Create(b.t.Context(), urgent) }) // Admission must see the class.
	victim := b.awaitPods(1, isTerminating)[0]
	b.remove(urgent)
	b.stop(victim)
	return victim
}

func preemptionIsFree(b *booked) {
	b.newNode(b.t, b.namespace, b.namespace)
	b.startJob("0", "backoffLimit: 100, template: {spec: {"+b.onOwnNode()+"}}").awaitPods(1, isBound)
	b.run(1)
	b.preempt()
	if entry := b.awaitBooks(0, 1).Status.Incidents[0]; entry.Cause != cause.Preempted {
		b.t.Errorf("the entry is %+v", entry)
	}
	b.goesOn(jobName)
}

func taintComesAndGoes(b *booked) {
	faulty := b.newNode(b.t, b.namespace, "")
	report := func(status corev1.ConditionStatus) {
		before := faulty.DeepCopy()
		faulty.Status.Conditions = append(faulty.Status.Conditions[:1:1], corev1.NodeCondition{
			Type: "XidCriticalError", Status: status, Reason: `{"79":true}`, LastTransitionTime: metav1.Now(),
		})
		must(b.t, b.Status().Patch(b.t.Context(), faulty, client.MergeFrom(before)))
	}
	awaitTaints := func(count int) {
		await(b.t, time.Minute, func() error {
			must(b.t, b.Get(b.t.Context(), client.ObjectKeyFromObject(faulty), faulty))
			return expectThat(len(faulty.Spec.Taints) == count, "the taints are %v", faulty.Spec.Taints)
		})
	}
	report(corev1.ConditionTrue)
	awaitTaints(1)
	report(corev1.ConditionFalse)
	time.Sleep(6 * time.Second)
	awaitTaints(1)
	faulty.Spec.Taints[0].TimeAdded.Time = time.Now().Add(-2 * time.Hour)
	must(b.t, b.Update(b.t.Context(), faulty))
	awaitTaints(0)
}

func mistakenBudgetGetsAWarning(b *booked) {
	b.startJob("three", "backoffLimit: 100").awaitEvent(b.t, b.namespace, "IneffectiveBudget")
	b.crash(b.run(1)[0])
	b.awaitBooks(1, 0)
	b.goesOn(jobName)
}

func oldLedgersAreDeleted(b *booked) {
	for name, days := range map[string]time.Duration{"kept": 0, "old": 8} {
		ledger := &v1alpha1.Ledger{ObjectMeta: metav1.ObjectMeta{Name: name}}
		ledger.Status.Workload = corev1.ObjectReference{APIVersion: "batch/v1", Kind: "Job", Name: name, UID: "gone"}
		if days > 0 {
			ledger.Status.WorkloadGoneTime = &metav1.Time{Time: time.Now().Add(-days * 24 * time.Hour)}
		}
		b.create(b.t, b.namespace, ledger)
	}
	await(b.t, time.Minute, func() error {
		left := b.awaitBooks(0, 0)
		return expectThat(left.Name == "kept" && left.Status.WorkloadGoneTime != nil, "%+v is left", left)
	})
}

// The failed Pod is gone when the budget is passed, so the controller must store, mark two Pods, and delete one.
func TestTheLedgerCrashesAfterEachWrite(t *testing.T) {
	t.Parallel()
	p := ownPlane(t, "")
	controller, written := p.controller(t, "ledger"), make(chan string, 100)
	var oneWrite sync.Mutex
	controller.args[1] = throughProxy(t, controller.args[1],
		func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			isWrite := r.Method != http.MethodGet &&
				(strings.Contains(r.URL.Path, "/ledgers") || strings.Contains(r.URL.Path, "/pods"))
			switch {
			case !isWrite:
				server.ServeHTTP(w, r)
			case oneWrite.TryLock(): // The controller never hears the answer.
				server.ServeHTTP(httptest.NewRecorder(), r)
				written <- r.Method
				fallthrough
			default:
				_, _ = io.Copy(io.Discard, r.Body)
				<-r.Context().Done()
			}
		})
	t.Cleanup(controller.kill) // The proxy waits for its connections.
	b := p.booked(t).startJob("0", "completions: 9, parallelism: 2, backoffLimit: 100")
	failed := b.run(2)[0]
	controller.run(t)
	time.Sleep(5 * time.Second)
	b.exit(failed, 1, "", time.Now().Add(-10*time.Second))
	b.remove(failed)
	b.run(2)
	for i, want := range []string{http.MethodPost, http.MethodPatch, http.MethodPatch, http.MethodDelete} {
		select {
		case method := <-written:
			if method != want {
				t.Fatalf("write %d is a %s, want a %s", i, method, want)
			}
		case <-time.After(time.Minute):
			t.Fatalf("write %d, a %s, has not come", i, want)
		}
		controller.kill()
		time.Sleep(time.Second)
		oneWrite.Unlock()
		controller.run(t)
	}
	b.stop(b.awaitPods(1, isTerminating)[0])
	b.awaitEnd(jobName)
	b.awaitBooks(1, 0)
}

func TestTheLedgerChangesItsLeader(t *testing.T) {
	t.Parallel()
	p := ownPlane(t, "")
	first, second := p.controller(t, "ledger"), p.controller(t, "ledger")
	first.run(t, "-leader-election-namespace=jobverdict")
	p.awaitLease(t, "ledger", true)
	second.run(t, "-leader-election-namespace=jobverdict")
	b := p.booked(t).startJob("1", "backoffLimit: 100")
	b.crash(b.run(1)[0])
	b.awaitBooks(1, 0)
	first.kill()
	b.crash(b.run(1)[0])
	b.awaitBooks(2, 0)
	b.awaitEnd(jobName)
}
