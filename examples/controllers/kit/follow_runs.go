package kit

import (
	"cmp"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/workload"
)

const jobSetName, jobSetUID = "jobset.sigs.k8s.io/jobset-name", "jobset.sigs.k8s.io/jobset-uid"

// IsBatchWork is false of the Pods of Kubernetes' own controllers of servers, which are meant to be deleted.
// [Kit.Follow] reads no other Pods, so a controller that only follows can give this to [CacheOptions].
func IsBatchWork(pod *corev1.Pod) bool {
	servers := []string{"ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Node"}
	return !slices.Contains(servers, controllerOf(pod).Kind)
}

// runKeyOf is equal for Pods that may be of one run. The library decides which of them are a gang.
func runKeyOf(pod *corev1.Pod) string {
	if set := pod.Labels[jobSetName]; set != "" {
		return pod.Namespace + "/" + set + "/" + pod.Labels[jobSetUID]
	}
	return pod.Namespace + "/" + cmp.Or(string(controllerOf(pod).UID),
		pod.Labels["kueue.x-k8s.io/pod-group-name"], string(pod.UID))
}

// runs follows the watch on Pods, because only that sees each Pod fail, however soon the Pod is removed.
type runs struct {
	since      time.Time
	looksAtAll bool
	wake       func(key string, after time.Duration)

	mutex sync.Mutex
	byKey map[string]*run
	// keyOf keeps a Pod in its run after it has lost its owner.
	keyOf map[types.UID]string
}

func newRuns(since time.Time, wake func(key string, after time.Duration)) *runs {
	return &runs{since: since, wake: wake, byKey: map[string]*run{}, keyOf: map[types.UID]string{}}
}

// run is the Pods of one workload.
type run struct {
	pods map[types.UID]*seenPod
	// present counts the Pods that are not gone.
	present int
	// hasNews is set by a failure that no look has seen. isFollowed is set until a look finds nothing left to wait for.
	hasNews, isFollowed bool
	// owners has the last copy of each. Only the worker that has the run uses it.
	owners map[types.UID]client.Object
}

type seenPod struct {
	*corev1.Pod
	// goneAt is zero while the Pod exists.
	goneAt     time.Time
	wasYielded bool
}

func (r *runs) OnAdd(object any, isInInitialList bool) {
	r.see(object.(*corev1.Pod), isInInitialList, false)
}

func (r *runs) OnUpdate(before, after any) {
	if before.(*corev1.Pod).UID != after.(*corev1.Pod).UID {
		r.OnDelete(before)
	}
	r.see(after.(*corev1.Pod), false, false)
}

func (r *runs) OnDelete(object any) {
	pod := *lastCopy(object).(*corev1.Pod)
	// The last copy can still have the finalizer of a Job that has counted it already.
	pod.Finalizers = nil
	if !condition.HasEnded(&pod) { // It has been removed before it had finished.
		pod.Status.Phase, pod.DeletionTimestamp = corev1.PodFailed, cmp.Or(pod.DeletionTimestamp, new(metav1.Now()))
	}
	r.see(&pod, false, true)
}

func (r *runs) see(pod *corev1.Pod, isInInitialList, isGone bool) {
	if !IsBatchWork(pod) {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	key := cmp.Or(r.keyOf[pod.UID], runKeyOf(pod))
	isNew := r.byKey[key] == nil
	if isNew {
		r.byKey[key] = &run{pods: map[types.UID]*seenPod{}, owners: map[types.UID]client.Object{}}
	}
	its := r.byKey[key]
	if its.pods[pod.UID] == nil {
		isOldNews := isInInitialList && condition.HasEnded(pod) && !finishtime.Pod(pod).Time.After(r.since)
		its.pods[pod.UID], r.keyOf[pod.UID] = &seenPod{wasYielded: isOldNews}, key
		its.present++
	}
	seen := its.pods[pod.UID]
	if seen.Pod != nil {
		pod = withWhatWasSeen(pod, seen.Pod)
	}
	seen.Pod = pod
	if isGone {
		seen.goneAt = time.Now()
		its.present--
	}
	if (mayHaveFailed(pod) && !seen.wasYielded) || (isNew && r.looksAtAll) {
		// A look reads all the run's Pods, so a large run waits longer for more of them to fail.
		its.hasNews, its.isFollowed = true, true
		r.wake(key, time.Second+time.Duration(len(its.pods))*time.Second/4000)
	}
	r.dropIfOver(key)
}

// withWhatWasSeen keeps the owner that a Pod has lost. It also leaves out a delete that came
// after the Pod had ended, because the Pod alone can look as if it had only answered that delete.
func withWhatWasSeen(pod, before *corev1.Pod) *corev1.Pod {
	isOrphaned := len(pod.OwnerReferences) < len(before.OwnerReferences)
	isRemovedLater := condition.HasEnded(before) && before.DeletionTimestamp == nil && pod.DeletionTimestamp != nil
	switch {
	case isRemovedLater:
		kept := *before
		kept.Finalizers = pod.Finalizers
		return &kept
	case isOrphaned:
		kept := *pod
		kept.OwnerReferences = before.OwnerReferences
		return &kept
	}
	return pod
}

// mayHaveFailed only spares the looks at healthy work. A Pod that exits 0 when it is told to stop has failed too.
func mayHaveFailed(pod *corev1.Pod) bool {
	if pod.Status.Phase == corev1.PodSucceeded {
		first, _ := cause.Evidence{}.First([]*corev1.Pod{pod})
		return first != nil
	}
	return pod.Status.Phase == corev1.PodFailed || pod.DeletionTimestamp != nil
}

// take returns the run with its Pods. It returns no Pods if the run has been forgotten.
func (r *runs) take(key string) (its *run, present, gone []*corev1.Pod) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	its = r.byKey[key]
	if its == nil {
		return nil, nil, nil
	}
	its.hasNews = false
	for _, seen := range its.pods {
		if seen.goneAt.IsZero() {
			present = append(present, seen.Pod)
		} else {
			gone = append(gone, seen.Pod)
		}
	}
	return its, present, gone
}

// rest is for a run that waits for nothing.
func (r *runs) rest(key string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if its := r.byKey[key]; its != nil {
		its.isFollowed = its.hasNews
		r.dropIfOver(key)
	}
}

// dropIfOver frees a run that has no Pod left to fail.
func (r *runs) dropIfOver(key string) {
	if its := r.byKey[key]; its.present == 0 && !its.isFollowed {
		for uid := range its.pods {
			delete(r.keyOf, uid)
		}
		delete(r.byKey, key)
	}
}

func (r *runs) wasYielded(its *run, uid types.UID) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return its.pods[uid] == nil || its.pods[uid].wasYielded
}

func (r *runs) noteYielded(its *run, incidents []workload.Incident) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, i := range incidents {
		for _, pod := range i.Pods {
			if seen := its.pods[pod.UID]; seen != nil {
				seen.wasYielded = true
			}
		}
	}
}

func (r *runs) forgetGoneBefore(limit time.Time) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, its := range r.byKey {
		for uid, seen := range its.pods {
			if !its.isFollowed && !seen.goneAt.IsZero() && seen.goneAt.Before(limit) {
				delete(its.pods, uid)
				delete(r.keyOf, uid)
			}
		}
	}
}
