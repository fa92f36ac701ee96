package condition

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// The reasons of a [RolloutStatus].
const (
	// InvalidDeployment means the Deployment is nil or its selector cannot be read.
	InvalidDeployment = "InvalidDeployment"
	// InvalidWorkload means the same of a StatefulSet or a DaemonSet.
	InvalidWorkload = "InvalidWorkload"
	// GenerationNotObserved means the workload's controller has yet to see the latest spec.
	GenerationNotObserved = "GenerationNotObserved"
	// DeploymentPaused means spec.paused is set.
	DeploymentPaused = "DeploymentPaused"
	// CurrentReplicaSetMissing means none of the ReplicaSets given has the Deployment's template.
	CurrentReplicaSetMissing = "CurrentReplicaSetMissing"
	// CurrentRevisionMissing means the objects given do not tell which revision a StatefulSet or a DaemonSet wants.
	CurrentRevisionMissing = "CurrentRevisionMissing"
	// ProgressDeadlineExceeded means this rollout, not an earlier one, has timed out.
	ProgressDeadlineExceeded = "ProgressDeadlineExceeded"
	// RolloutInProgress means too few Pods of the wanted revision have become available.
	RolloutInProgress = "RolloutInProgress"
	// WaitingForPodDeletion means the update strategy is OnDelete, and someone has to delete an old Pod.
	WaitingForPodDeletion = "WaitingForPodDeletion"
	// PreviousGenPodsPresent means the wanted revision is available, but a Pod of an older one has not ended.
	PreviousGenPodsPresent = "PreviousGenPodsPresent"
	// RolloutComplete is the reason of a rollout that is done.
	RolloutComplete = "RolloutComplete"
)

// RolloutStatus says whether a workload's rollout is over, and if not, why.
type RolloutStatus struct {
	// Done is true once the wanted revision has been available, and no Pod of another revision can still be running.
	Done bool
	// Reason is one of this package's constants. Message is fit for a condition or an Event.
	Reason, Message string
	// OldPods are the unfinished Pods of other revisions, by name. Pods that a partition
	// holds back on purpose are not among them. It is empty while the wanted revision is not known.
	OldPods []*corev1.Pod
	// UnreadyPods are the Pods of the wanted revision that are not ready, by name.
	// Pods that have ended or are being deleted are left out. Give them to cause.Of to learn why.
	UnreadyPods []*corev1.Pod
}

// Condition converts the status to a Progressing condition for
// meta.SetStatusCondition, which supplies the transition time. It is True while
// the rollout moves, False once it is done or has timed out (the reason tells
// which), and Unknown while it is paused or cannot be judged.
func (s RolloutStatus) Condition() metav1.Condition {
	c := metav1.Condition{
		Type: string(appsv1.DeploymentProgressing), Status: metav1.ConditionTrue, Reason: s.Reason, Message: s.Message,
	}
	if s.Done || s.Reason == ProgressDeadlineExceeded {
		c.Status = metav1.ConditionFalse
	} else if s.Reason == DeploymentPaused || s.Reason == InvalidDeployment || s.Reason == InvalidWorkload {
		c.Status = metav1.ConditionUnknown
	}
	return c
}

// At returns the status with a Message that says whether an old Pod is past its grace period at that time.
//
// The rollout functions are not given the time. They say that a Pod is past its grace period
// only if a later timestamp in one of the Pods proves it. Otherwise they say when the period ends.
func (s RolloutStatus) At(now time.Time) RolloutStatus {
	const opening = ". Old Pod "
	s.Message, _, _ = strings.Cut(s.Message, opening)
	var first *corev1.Pod
	for _, pod := range s.OldPods {
		if pod != nil && pod.DeletionTimestamp != nil &&
			(first == nil || pod.DeletionTimestamp.Before(first.DeletionTimestamp)) {
			first = pod
		}
	}
	if first == nil {
		return s
	}
	state := " is terminating, and its grace period runs until "
	if now.After(first.DeletionTimestamp.Time) {
		state = " is stuck terminating past its grace period, which ended at "
	}
	s.Message += opening + first.Name + state + first.DeletionTimestamp.UTC().Format(time.RFC3339)
	return s
}

func notObserved(generation int64) (reason, message string) {
	return GenerationNotObserved, fmt.Sprintf("Generation %d has not been observed yet", generation)
}

// ending returns the reason and the message of a rollout whose wanted revision has been available.
func ending(revision string, old []*corev1.Pod) (reason, message string) {
	if len(old) > 0 {
		return PreviousGenPodsPresent,
			fmt.Sprintf("Waiting for %d Pod(s) of older revisions to end, such as %s", len(old), old[0].Name)
	}
	return RolloutComplete, revision + " is rolled out and no older Pod is left"
}

func inProgress(updated, wanted, available int32) (reason, message string) {
	return RolloutInProgress, fmt.Sprintf("%d of %d replicas are updated and %d are available", updated, wanted, available)
}

// awaitsDeletion returns the message of an OnDelete rollout, or nothing if every old Pod has been deleted.
func awaitsDeletion(old []*corev1.Pod) string {
	left := slices.DeleteFunc(slices.Clone(old), isTerminating)
	if len(left) == 0 {
		return ""
	}
	return fmt.Sprintf("The update strategy is OnDelete, "+
		"so the rollout waits for someone to delete %d old Pod(s), such as %s", len(left), left[0].Name)
}

// members are a workload's Pods that have not ended, by name, each once.
type members []*corev1.Pod

// membersOf keeps the newest version of each Pod in the workload's namespace that the selector and the filter pick.
func membersOf(namespace string, selector labels.Selector, pods []*corev1.Pod, picks func(*corev1.Pod) bool) members {
	picked := slices.DeleteFunc(slices.Clone(pods), func(pod *corev1.Pod) bool {
		return pod == nil || pod.Namespace != namespace || !selector.Matches(labels.Set(pod.Labels)) || !picks(pod)
	})
	slices.SortFunc(picked, func(a, b *corev1.Pod) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.UID, b.UID),
			cmp.Compare(len(b.ResourceVersion), len(a.ResourceVersion)), cmp.Compare(b.ResourceVersion, a.ResourceVersion))
	})
	picked = slices.CompactFunc(picked, func(a, b *corev1.Pod) bool { return a.Name == b.Name && a.UID == b.UID })
	return slices.DeleteFunc(picked, HasEnded)
}

// ownedBy picks the workload's own Pods and those without a controller, which it would adopt.
// A manifest has no UID to go by.
func ownedBy(workload metav1.Object) func(*corev1.Pod) bool {
	return func(pod *corev1.Pod) bool {
		owner := metav1.GetControllerOfNoCopy(pod)
		return owner == nil || workload.GetUID() == "" || owner.UID == workload.GetUID()
	}
}

// split returns a status that has only its Pods, for the revision that the filter picks.
func (m members) split(isCurrent func(*corev1.Pod) bool) (s RolloutStatus) {
	for _, pod := range m {
		if !isCurrent(pod) {
			s.OldPods = append(s.OldPods, pod)
		} else if !isTerminating(pod) && !PodHas(pod, corev1.PodReady) {
			s.UnreadyPods = append(s.UnreadyPods, pod)
		}
	}
	return s
}

func labelled(key, value string) func(*corev1.Pod) bool {
	return func(pod *corev1.Pod) bool { return pod.Labels[key] == value }
}

// conclude completes a status that has its reason.
func (m members) conclude(s RolloutStatus) RolloutStatus {
	var latest time.Time
	for _, pod := range m {
		if pod.CreationTimestamp.After(latest) {
			latest = pod.CreationTimestamp.Time
		}
		for _, c := range pod.Status.Conditions {
			if c.LastTransitionTime.After(latest) {
				latest = c.LastTransitionTime.Time
			}
		}
	}
	s.Done = s.Reason == RolloutComplete
	return s.At(latest)
}

func isTerminating(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil }
