package report

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy/cause"
)

type rolloutReport struct {
	objectName
	answer
	Done    bool     `json:"done"`
	Reason  string   `json:"reason"`
	Message string   `json:"message"`
	OldPods []string `json:"oldPods,omitempty"`
	// UnreadyPods are those of the wanted revision that are not ready.
	UnreadyPods []*podReport `json:"unreadyPods,omitempty"`

	// Down is set if it has rolled out, but none of its Pods is working now.
	Down bool `json:"down,omitempty"`

	lacksPods bool
	cause     cause.Cause
	// decider is the owner whose status has the result. It may be nil.
	decider *dump.Owner
}

// addRollouts hands each workload only its own objects, which keeps the work linear. It notes their Pods in claimed.
func (j *judge) addRollouts(r *Report, pods []*corev1.Pod, claimed map[*corev1.Pod]bool) {
	o, index, ownerOfSet := j.objects, podIndex{}, map[types.UID]types.UID{}
	setsOf, revisionsOf := byOwner(o.ReplicaSets), byOwner(o.Revisions)
	for _, set := range o.ReplicaSets {
		ownerOfSet[set.UID] = cmp.Or(ownerOf(set).UID, set.UID)
	}
	for _, pod := range pods {
		owner := ownerOf(pod)
		if owner.Kind == "ReplicaSet" || ownerOfSet[owner.UID] != "" {
			index.add(scope{pod.Namespace, ownerOfSet[owner.UID]}, pod)
		} else {
			index.add(scope{pod.Namespace, owner.UID}, pod)
		}
	}
	podsOf := func(workload metav1.Object, selector *metav1.LabelSelector) []*corev1.Pod {
		_, isDeployment := workload.(*appsv1.Deployment)
		own := slices.DeleteFunc(index.selected(scope{namespace: workload.GetNamespace()}, selector), func(pod *corev1.Pod) bool {
			return !isDeployment && ownerOf(pod).UID != ""
		})
		if workload.GetUID() != "" {
			own = append(own, index.selected(scope{workload.GetNamespace(), workload.GetUID()}, selector)...)
		}
		for _, pod := range own {
			claimed[pod] = claimed[pod] || metav1.GetControllerOfNoCopy(pod) != nil
		}
		return own
	}
	for _, d := range wanted(j, o.Deployments) {
		own := podsOf(d, d.Spec.Selector)
		var status condition.RolloutStatus
		if sets := setsOf[keyOf(d.Namespace, d.UID)]; len(sets) > 0 {
			status = condition.Rollout(d, sets, own)
		} else {
			status = condition.DeploymentRollout(d, own)
		}
		judged := j.rollout(d, status, own, d.Status.Replicas)
		for _, c := range d.Status.Conditions {
			if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
				judged.Summary = sentences(judged.Summary, "Its Pods cannot be created or deleted:", display.Short(c.Message, maxMessage))
			}
		}
		r.Deployments = append(r.Deployments, judged)
	}
	for _, set := range wanted(j, o.StatefulSets) {
		own := podsOf(set, set.Spec.Selector)
		r.StatefulSets = append(r.StatefulSets, j.rollout(set, condition.StatefulSetRollout(set, own), own, set.Status.Replicas))
	}
	for _, d := range wanted(j, o.DaemonSets) {
		own := podsOf(d, d.Spec.Selector)
		status := condition.DaemonSetRollout(d, revisionsOf[keyOf(d.Namespace, d.UID)], own)
		r.DaemonSets = append(r.DaemonSets, j.rollout(d, status, own, d.Status.CurrentNumberScheduled))
	}
}

func wanted[O metav1.Object](j *judge, objects []O) []O {
	return slices.DeleteFunc(slices.Clone(objects), func(object O) bool { return !j.wants(object) })
}

func (j *judge) rollout(workload metav1.Object, status condition.RolloutStatus, pods []*corev1.Pod, replicas int32) rolloutReport {
	lacksPods := len(pods) == 0 && replicas > 0
	r := rolloutReport{
		objectName: nameOf(workload), Done: status.Done, Reason: status.Reason, Message: display.Printable(status.At(j.now).Message), lacksPods: lacksPods,
		decider: j.deciderOf(workload), Down: status.Done && len(status.UnreadyPods) > 0 && !slices.ContainsFunc(pods, j.isWorking),
	}
	for _, pod := range status.OldPods {
		r.OldPods = append(r.OldPods, display.Printable(pod.Name))
	}
	for _, pod := range status.UnreadyPods {
		r.UnreadyPods = append(r.UnreadyPods, j.pod(pod))
	}
	if len(status.UnreadyPods) > 0 {
		d := display.Unready(j.evaluator, status.UnreadyPods, j.now)
		r.answer, r.cause = answerOf(&d), d.Cause
	}
	if lacksPods {
		r.Warnings = append(r.Warnings, "None of its Pods is in the input, so old Pods that still run cannot be seen.")
	}
	return r
}

// isWorking is false of a Pod that has only just come back from a crash. Without a readiness probe, it is ready until its next one.
func (j *judge) isWorking(pod *corev1.Pod) bool {
	hasJustCrashed := func(s corev1.ContainerStatus) bool {
		last := s.LastTerminationState.Terminated
		return last != nil && s.State.Running != nil && j.now.Sub(s.State.Running.StartedAt.Time) < time.Minute
	}
	return pod.DeletionTimestamp == nil && condition.PodHas(pod, corev1.PodReady) && !slices.ContainsFunc(pod.Status.ContainerStatuses, hasJustCrashed)
}

func keyOf(namespace string, uid types.UID) types.NamespacedName {
	return types.NamespacedName{Namespace: namespace, Name: string(uid)}
}

func byOwner[O metav1.Object](objects []O) map[types.NamespacedName][]O {
	owned := map[types.NamespacedName][]O{}
	for _, object := range objects {
		key := keyOf(object.GetNamespace(), ownerOf(object).UID)
		owned[key] = append(owned[key], object)
	}
	return owned
}
