package condition

import (
	"cmp"
	"encoding/json"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DaemonSetRollout reports whether the DaemonSet's wanted revision is available on
// every node that should run it, and no Pod of another revision is left. That includes
// an old Pod on a node that is no longer selected, which kubectl does not wait for.
// Available means ready for minReadySeconds. The slices may hold other objects too.
//
// A DaemonSet keeps no record that its rollout once ended. So a new node, or a Pod
// that later stops being ready, makes the rollout read as in progress again.
func DaemonSetRollout(d *appsv1.DaemonSet, revisions []*appsv1.ControllerRevision, pods []*corev1.Pod) RolloutStatus {
	if d == nil {
		return RolloutStatus{Reason: InvalidWorkload, Message: "There is no DaemonSet"}
	}
	selector, s := parseSelector(d.Spec.Selector, InvalidWorkload)
	if selector == nil {
		return s
	}
	const label = appsv1.DefaultDaemonSetUniqueLabelKey
	own := membersOf(d.Namespace, selector, pods, func(pod *corev1.Pod) bool {
		return pod.Labels[label] != "" && ownedBy(d)(pod)
	})
	current := currentRevision(d, revisions)
	if current != nil {
		s = own.split(func(pod *corev1.Pod) bool {
			// An upgrade of Kubernetes can make a new revision of the same template.
			// The controller then keeps the Pods by their generation.
			generation := d.Annotations[appsv1.DeprecatedTemplateGeneration]
			return pod.Labels[label] == current.Labels[label] ||
				(generation != "" && pod.Labels["pod-template-generation"] == generation)
		})
	}
	status, wanted := &d.Status, d.Status.DesiredNumberScheduled
	switch waiting := awaitsDeletion(s.OldPods); {
	case status.ObservedGeneration < d.Generation:
		s.Reason, s.Message = notObserved(d.Generation)
	case current == nil:
		s.Reason, s.Message = CurrentRevisionMissing, "No ControllerRevision has the current template yet"
	case d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType && waiting != "":
		s.Reason, s.Message = WaitingForPodDeletion, waiting
	case status.UpdatedNumberScheduled < wanted, status.NumberAvailable < wanted:
		s.Reason, s.Message = inProgress(status.UpdatedNumberScheduled, wanted, status.NumberAvailable)
	default:
		s.Reason, s.Message = ending("Revision "+current.Name, s.OldPods)
	}
	return own.conclude(s)
}

// currentRevision returns the newest of the DaemonSet's revisions that has its template.
// The newest alone will not do, because a cache may still lack the one that is wanted.
func currentRevision(d *appsv1.DaemonSet, revisions []*appsv1.ControllerRevision) *appsv1.ControllerRevision {
	matching := slices.DeleteFunc(slices.Clone(revisions), func(r *appsv1.ControllerRevision) bool {
		return r == nil || r.Namespace != d.Namespace || (d.UID != "" && !metav1.IsControlledBy(r, d)) ||
			!hasTemplate(r, &d.Spec.Template)
	})
	if len(matching) == 0 {
		return nil
	}
	return slices.MaxFunc(matching, func(a, b *appsv1.ControllerRevision) int {
		return cmp.Or(cmp.Compare(a.Revision, b.Revision), cmp.Compare(a.Name, b.Name))
	})
}

// hasTemplate is also true of a revision whose data a cache has dropped to save memory.
func hasTemplate(r *appsv1.ControllerRevision, template *corev1.PodTemplateSpec) bool {
	var stored appsv1.DaemonSet
	return len(r.Data.Raw) == 0 || (json.Unmarshal(r.Data.Raw, &stored) == nil &&
		equality.Semantic.DeepEqual(&stored.Spec.Template, template))
}
