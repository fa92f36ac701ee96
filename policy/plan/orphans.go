package plan

import (
	"slices"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Orphans returns, by name, the Pods to release because no Job will ever count
// them: those of an earlier Job of that name, and those in its namespace that
// have no controller. Without this they could never be deleted.
//
// current is the Job that has the name now, or nil if there is none. A cache can
// show a new Job's Pods before the Job, so when the result is not empty, ask again
// with a Job read from the API server.
func Orphans(
	e policy.Evaluator, name types.NamespacedName, current *batchv1.Job, pods []*corev1.Pod,
) (orphans []*corev1.Pod) {
	finalizer := judge.Evaluator(e).Finalizer()
	for _, pod := range pods {
		if pod == nil {
			continue
		}
		owner := metav1.GetControllerOfNoCopy(pod)
		orphaned := owner == nil || ((current == nil || owner.UID != current.UID) &&
			owner.Name == name.Name && owner.Kind == "Job" && owner.APIVersion == batchv1.SchemeGroupVersion.String())
		if orphaned && pod.Namespace == name.Namespace && slices.Contains(pod.Finalizers, finalizer) {
			orphans = append(orphans, pod)
		}
	}
	slices.SortFunc(orphans, podstate.ByName)
	return slices.CompactFunc(orphans, func(a, b *corev1.Pod) bool { return podstate.ByName(a, b) == 0 })
}
