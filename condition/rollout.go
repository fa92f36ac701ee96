package condition

import (
	"fmt"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// The reasons of a [RolloutStatus].
const (
	// InvalidDeployment means the Deployment is nil or its selector cannot be read.
	InvalidDeployment = "InvalidDeployment"
	// GenerationNotObserved means the Deployment controller has yet to see the latest spec.
	GenerationNotObserved = "GenerationNotObserved"
	// DeploymentPaused means spec.paused is set.
	DeploymentPaused = "DeploymentPaused"
	// CurrentReplicaSetMissing means none of the ReplicaSets given has the Deployment's template.
	CurrentReplicaSetMissing = "CurrentReplicaSetMissing"
	// ProgressDeadlineExceeded means this rollout, not an earlier one, has timed out.
	ProgressDeadlineExceeded = "ProgressDeadlineExceeded"
	// RolloutInProgress means the Deployment controller has not reported the rollout complete.
	RolloutInProgress = "RolloutInProgress"
	// PreviousGenPodsPresent means it has, but a Pod of an older revision has not ended.
	PreviousGenPodsPresent = "PreviousGenPodsPresent"
	// RolloutComplete is the reason of a rollout that is done.
	RolloutComplete = "RolloutComplete"
)

// RolloutStatus says whether a Deployment's rollout is over, and if not, why.
type RolloutStatus struct {
	// Done is true once the rollout is complete and no older Pod can still be running.
	Done bool
	// Reason is one of this package's constants; Message is fit for a condition or an Event.
	Reason, Message string
	// OldPods are the unfinished Pods of older revisions, by name. It is empty
	// while the current ReplicaSet is unknown.
	OldPods []*corev1.Pod
}

// Condition converts the status to a Progressing condition for
// meta.SetStatusCondition, which supplies the transition time. It is True while
// the rollout moves, False once it is done or has timed out (the reason tells
// which), and Unknown while it is paused or cannot be judged.
func (s RolloutStatus) Condition() metav1.Condition {
	c := metav1.Condition{Type: string(appsv1.DeploymentProgressing), Status: metav1.ConditionTrue, Reason: s.Reason, Message: s.Message}
	if s.Done || s.Reason == ProgressDeadlineExceeded {
		c.Status = metav1.ConditionFalse
	} else if s.Reason == DeploymentPaused || s.Reason == InvalidDeployment {
		c.Status = metav1.ConditionUnknown
	}
	return c
}

// Rollout reports whether only the Deployment's current revision is left.
//
// kubectl rollout status says "successfully rolled out" while old Pods are still
// terminating; Rollout waits for them. Surplus Pods of the current revision,
// finished Pods, and a drain after the rollout do not hold it up. The slices may
// hold other objects too, such as everything in the namespace.
func Rollout(d *appsv1.Deployment, sets []*appsv1.ReplicaSet, pods []*corev1.Pod) RolloutStatus {
	if d == nil {
		return RolloutStatus{Reason: InvalidDeployment, Message: "There is no Deployment"}
	}
	selector, err := metav1.LabelSelectorAsSelector(d.Spec.Selector)
	if err != nil {
		return RolloutStatus{Reason: InvalidDeployment, Message: "The selector cannot be read: " + err.Error()}
	}
	var old []*corev1.Pod
	current := currentReplicaSet(d, sets)
	if current != nil {
		old = oldPods(d, selector, current, sets, pods)
	}
	reason, message := progress(d, current, old)
	return RolloutStatus{Done: reason == RolloutComplete, Reason: reason, Message: message, OldPods: old}
}

func progress(d *appsv1.Deployment, current *appsv1.ReplicaSet, old []*corev1.Pod) (reason, message string) {
	switch {
	case d.Status.ObservedGeneration < d.Generation:
		return GenerationNotObserved, fmt.Sprintf("Generation %d has not been observed yet", d.Generation)
	case d.Spec.Paused:
		return DeploymentPaused, "The Deployment is paused"
	case current == nil:
		return CurrentReplicaSetMissing, "No ReplicaSet has the current template yet"
	}
	status, wanted := d.Status, ptr.Deref(d.Spec.Replicas, 1)
	reported := reportedProgress(d, current)
	// The report outlasts a later drain, which the counts do not; they decide only where there is none.
	complete := reported == "NewReplicaSetAvailable" || reported == "" && status.UpdatedReplicas >= wanted && status.AvailableReplicas >= wanted
	switch {
	case reported == ProgressDeadlineExceeded:
		return ProgressDeadlineExceeded, fmt.Sprintf("ReplicaSet %s has timed out progressing", current.Name)
	case complete && len(old) > 0:
		return PreviousGenPodsPresent, fmt.Sprintf("Waiting for %d Pod(s) of older revisions to end, such as %s", len(old), old[0].Name)
	case !complete || status.Replicas > status.UpdatedReplicas:
		return RolloutInProgress, fmt.Sprintf("%d of %d replicas are updated and %d are available", status.UpdatedReplicas, wanted, status.AvailableReplicas)
	}
	return RolloutComplete, fmt.Sprintf("ReplicaSet %s is rolled out and no older Pod is left", current.Name)
}

// reportedProgress is the reason of the Deployment's Progressing condition. It
// is empty if there is none or, as after an undo, it speaks of another ReplicaSet.
func reportedProgress(d *appsv1.Deployment, current *appsv1.ReplicaSet) string {
	for _, c := range d.Status.Conditions {
		stale := strings.HasPrefix(c.Message, `ReplicaSet "`) && !strings.Contains(c.Message, strconv.Quote(current.Name))
		if c.Type == appsv1.DeploymentProgressing && !stale {
			return c.Reason
		}
	}
	return ""
}
