package gang

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/gone"
	"github.com/jobverdict/jobverdict/policy/internal/index"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// vanishedPods rebuilds from their Events the Pods that are gone although they had not finished.
func (l *look) vanishedPods() (pods []*corev1.Pod) {
	r := &l.known.Roll
	if !l.pods.isShort || r.Members == nil {
		return nil
	}
	spec := ptr.Deref(l.pods.sample, corev1.Pod{}).Spec
	for uid, events := range index.Index(l.judge.Evidence).EventsOfPods(r.Namespace) {
		known := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: uid}}
		if !r.has(memberOf(known)) || l.pods.byKey[memory.PodKey(known)] != nil {
			continue
		}
		if pod, _ := gone.Pod(l.judge.Evidence, &spec, events); pod != nil {
			pods = append(pods, pod)
		}
	}
	slices.SortFunc(pods, podstate.ByName)
	return pods
}

// standInFor returns a Pod with no name that was deleted, or that exited, at the time of the cause.
func (l *look) standInFor(c cause.Cause) *corev1.Pod {
	pod, at := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed}}, metav1.NewTime(c.Since)
	if c.Kind != cause.Deleted {
		end := &corev1.ContainerStateTerminated{ExitCode: 1, FinishedAt: at}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{State: corev1.ContainerState{Terminated: end}}}
		return pod
	}
	pod.DeletionTimestamp = &at
	return pod
}
