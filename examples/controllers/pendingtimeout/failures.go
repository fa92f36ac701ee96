package main

import (
	"cmp"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
)

// isBatchWork is false of a server's Pods, which are meant to be deleted.
func isBatchWork(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner == nil || !slices.Contains([]string{"ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Node"}, owner.Kind)
}

// gangOf is equal for Pods that may live and die together.
func gangOf(pod *corev1.Pod) string {
	if set := pod.Labels["jobset.sigs.k8s.io/jobset-name"]; set != "" {
		return pod.Namespace + "/" + set + "/" + pod.Labels["jobset.sigs.k8s.io/restart-attempt"]
	}
	return string(cmp.Or(metav1.GetControllerOfNoCopy(pod), &metav1.OwnerReference{UID: pod.UID}).UID)
}

// failures follows the watch on Pods, because only that sees each Pod fail, however soon the Pod is removed.
type failures struct {
	mutex sync.Mutex
	// gangs has the Pods by gangOf. It keeps a Pod that is gone for a while, because its peers may yet fail of it.
	gangs map[string]map[types.UID]*corev1.Pod
	// gangByUID keeps a Pod in its gang after it has lost its owner.
	gangByUID map[types.UID]string
	// uncounted has the failures, and gone the removals, with their times.
	uncounted, gone []timedPod
	// countedUpTo is when the last failure had ended that an earlier process has counted.
	countedUpTo time.Time
}

type timedPod struct {
	*corev1.Pod
	at time.Time
}

var _ toolscache.ResourceEventHandler = (*failures)(nil)

func (f *failures) OnAdd(object any, isInInitialList bool) {
	f.see(object.(*corev1.Pod), isInInitialList)
}

func (f *failures) OnUpdate(before, after any) {
	if before.(*corev1.Pod).UID != after.(*corev1.Pod).UID {
		f.OnDelete(before)
	}
	f.see(after.(*corev1.Pod), false)
}

func (f *failures) OnDelete(object any) {
	if missed, isMissed := object.(toolscache.DeletedFinalStateUnknown); isMissed {
		object = missed.Obj
	}
	pod := object.(*corev1.Pod).DeepCopy()
	if !isBatchWork(pod) {
		return
	}
	if !condition.HasEnded(pod) { // It has been removed before it had finished.
		pod.Status.Phase, pod.DeletionTimestamp = corev1.PodFailed, cmp.Or(pod.DeletionTimestamp, new(metav1.Now()))
	}
	f.see(pod, false)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.gone = append(f.gone, timedPod{pod, time.Now()})
}

func (f *failures) see(pod *corev1.Pod, isInInitialList bool) {
	if !isBatchWork(pod) {
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	key := cmp.Or(f.gangByUID[pod.UID], gangOf(pod))
	f.gangByUID[pod.UID] = key
	if f.gangs[key] == nil {
		f.gangs[key] = map[types.UID]*corev1.Pod{}
	}
	before := f.gangs[key][pod.UID]
	f.gangs[key][pod.UID] = pod
	if pod.Status.Phase != corev1.PodFailed || before != nil && before.Status.Phase == corev1.PodFailed {
		return
	}
	if ended := finishtime.Pod(pod).Time; !isInInitialList {
		f.uncounted = append(f.uncounted, timedPod{pod, time.Now()})
	} else if ended.After(f.countedUpTo) {
		f.uncounted = append(f.uncounted, timedPod{pod, ended})
	}
}

// batch is failures of one gang and one minute, with all the Pods that ran beside them.
type batch struct {
	failed   []timedPod
	together []*corev1.Pod
}

// takeUpTo returns the failures that had been seen by that time, and takes them to be counted.
func (f *failures) takeUpTo(limit time.Time) (batches []*batch) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	type gangAndMinute struct {
		gang   string
		minute time.Time
	}
	byKey := map[gangAndMinute]*batch{}
	f.uncounted = slices.DeleteFunc(f.uncounted, func(failure timedPod) bool {
		if failure.at.After(limit) {
			return false
		}
		key := gangAndMinute{f.gangByUID[failure.UID], failure.at.Truncate(time.Minute)}
		if byKey[key] == nil {
			byKey[key] = &batch{together: f.ranBeside(failure)}
			batches = append(batches, byKey[key])
		}
		byKey[key].failed = append(byKey[key].failed, failure)
		return true
	})
	f.forgetGoneBefore(limit.Add(-time.Hour)) // No peer waits for this long.
	return batches
}

// ranBeside leaves out the Pods of earlier and later attempts.
func (f *failures) ranBeside(failure timedPod) (pods []*corev1.Pod) {
	for _, pod := range f.gangs[f.gangByUID[failure.UID]] {
		ended := finishtime.Pod(pod).Time
		if !pod.CreationTimestamp.After(failure.at) && (ended.IsZero() || !ended.Before(failure.CreationTimestamp.Time)) {
			pods = append(pods, pod)
		}
	}
	return pods
}

func (f *failures) forgetGoneBefore(limit time.Time) {
	for ; len(f.gone) > 0 && f.gone[0].at.Before(limit); f.gone = f.gone[1:] {
		key := f.gangByUID[f.gone[0].UID]
		delete(f.gangByUID, f.gone[0].UID)
		delete(f.gangs[key], f.gone[0].UID)
		if len(f.gangs[key]) == 0 {
			delete(f.gangs, key)
		}
	}
}
