package kit

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// FollowOptions say how [Kit.Follow] reads the workloads.
type FollowOptions struct {
	// Evaluator has the rules. The Kit adds the evidence.
	Evaluator policy.Evaluator
	// Delay, if it is set, is how long each Pod's failure waits for late proof, in place of its incident's SettlesAt.
	Delay time.Duration
	// Since leaves out of Settled the Pods that had ended by then, and before Follow was called.
	Since time.Time
	// LooksAtAll gives every workload one look when its first Pod is seen, also if none has failed.
	// A handler can then take up what an earlier process has left unfinished.
	LooksAtAll bool
}

// Look is one workload in which a Pod has failed, at one time. For a CronJob it has only one run.
type Look struct {
	// Input has the workload's owners and Pods, and the last copies of those that are gone. They must not be changed.
	Input    workload.Input
	Workload workload.Workload
	// Settled has the incidents that have settled. Their Pods are only those that have ended and that no earlier look
	// has had there. So an incident comes again if another follower fails later, and each Pod comes once.
	Settled []workload.Incident
}

// Handler takes one look. It is called again at recheckAt, unless that is zero, and with the same Pods after an error.
type Handler func(context.Context, *Look) (recheckAt time.Time, _ error)

// Follow watches the Pods of all batch work, and calls handle when one has failed and when an incident settles.
// It keeps the last copy of a Pod that is gone for as long as its peers may fail of it. It runs until the context
// ends, so call it from a Runnable of the manager. Several workloads may be handled at once.
//
// The role needs list and watch on Jobs. An owner of any other kind is read if the role allows get on it.
func (k *Kit) Follow(ctx context.Context, options FollowOptions, handle Handler) error {
	f := &follower{Kit: k, FollowOptions: options, handle: handle}
	f.queue = workqueue.NewTypedRateLimitingQueue(
		workqueue.NewTypedItemExponentialFailureRateLimiter[string](time.Second, time.Minute))
	f.runs = newRuns(options.Since, f.queue.AddAfter)
	f.runs.looksAtAll = options.LooksAtAll
	informer, err := k.cache.GetInformer(ctx, &corev1.Pod{})
	if err != nil {
		return err
	}
	watch, err := informer.AddEventHandler(f.runs)
	if err != nil {
		return err
	}
	toolscache.WaitForCacheSync(ctx.Done(), watch.HasSynced)

	const workers = 4
	var working sync.WaitGroup
	for range workers {
		working.Go(func() { f.work(ctx) })
	}
	wait.Until(func() { f.runs.forgetGoneBefore(time.Now().Add(-keepGone)) }, time.Minute, ctx.Done())
	f.queue.ShutDown()
	working.Wait()
	return informer.RemoveEventHandler(watch)
}

// keepGone is longer than any peer waits by default.
const keepGone = 45 * time.Minute

type follower struct {
	*Kit
	FollowOptions
	handle Handler
	runs   *runs
	queue  workqueue.TypedRateLimitingInterface[string]
	// unreadable has the kinds of owner that the role does not allow to be read.
	unreadable sync.Map
}

func (f *follower) work(ctx context.Context) {
	for key, isOver := f.queue.Get(); !isOver; key, isOver = f.queue.Get() {
		recheckAt, err := f.look(ctx, key)
		switch {
		case ctx.Err() != nil:
		case err != nil:
			ctrl.Log.Error(err, "Cannot handle a workload's failures, and will try again", "workload", key)
			f.queue.AddRateLimited(key)
		case recheckAt.IsZero():
			f.queue.Forget(key)
			f.runs.rest(key)
		default:
			f.queue.Forget(key)
			f.queue.AddAfter(key, max(time.Until(recheckAt), time.Second))
		}
		f.queue.Done(key)
	}
}

func (f *follower) look(ctx context.Context, key string) (recheckAt time.Time, _ error) {
	r, present, gone := f.runs.take(key)
	pods := slices.Concat(present, gone)
	if len(pods) == 0 {
		return time.Time{}, nil
	}
	if err := f.readOwners(ctx, r, pods); err != nil {
		return time.Time{}, err
	}
	l := &Look{Input: workload.Input{Pods: present, Gone: gone}}
	var owners []metav1.Object
	for _, owner := range r.owners {
		l.Input.Owners, owners = append(l.Input.Owners, owner), append(owners, owner)
	}
	evidence, hasAllLogs := f.gather(ctx, owners, pods)
	if !hasAllLogs {
		return time.Now(), nil
	}
	l.Input.Evaluator, l.Input.Now = f.Evaluator.WithEvidence(evidence), time.Now()
	// There are several if a Pod has lost its owner. The one with the most incidents is the one that they were part of.
	l.Workload = slices.MaxFunc(workload.Read(l.Input), func(a, b workload.Workload) int {
		return len(a.Incidents) - len(b.Incidents)
	})
	settlesAt := f.pickSettled(r, l)

	recheckAt, err := f.handle(ctx, l)
	if err == nil {
		f.runs.noteYielded(r, l.Settled)
	}
	if recheckAt.IsZero() || (!settlesAt.IsZero() && settlesAt.Before(recheckAt)) {
		recheckAt = settlesAt
	}
	return recheckAt, err
}

// pickSettled fills in the look's Settled, and returns when the next Pod's failure settles, or zero.
func (f *follower) pickSettled(r *run, l *Look) (next time.Time) {
	for _, i := range l.Workload.Incidents {
		isLeftOut := func(pod workload.Pod) bool {
			due := i.SettlesAt
			if f.Delay > 0 {
				due = finishtime.Pod(pod.Pod).Time.Add(f.Delay)
			}
			isEarly := due.After(l.Input.Now)
			if isEarly && (next.IsZero() || due.Before(next)) {
				next = due
			}
			return isEarly || !condition.HasEnded(pod.Pod) || f.runs.wasYielded(r, pod.UID)
		}
		if i.Pods = slices.DeleteFunc(slices.Clone(i.Pods), isLeftOut); len(i.Pods) > 0 {
			l.Settled = append(l.Settled, i)
		}
	}
	return next
}
