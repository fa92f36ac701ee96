package condition

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

const hashLabel = appsv1.DefaultDeploymentUniqueLabelKey

// Rollout reports whether only the Deployment's current revision is left.
//
// kubectl rollout status says "successfully rolled out" while old Pods are still
// terminating. Rollout waits for them. Surplus Pods of the current revision,
// finished Pods, and a drain after the rollout do not hold it up. The slices may
// hold other objects too, such as everything in the namespace.
func Rollout(d *appsv1.Deployment, sets []*appsv1.ReplicaSet, pods []*corev1.Pod) RolloutStatus {
	selector, invalid := selectorOf(d)
	if selector == nil {
		return invalid
	}
	var current revision
	if set := currentReplicaSet(d, sets); set != nil {
		current = revision{name: set.Name, hash: cmp.Or(set.Labels[hashLabel],
			set.Spec.Template.Labels[hashLabel]), reportMayBeStale: reportMayBeStale(d, set)}
	}
	// An old Pod can outlive its ReplicaSet, so a Pod is left out only if another Deployment is known to own it.
	foreign := foreignReplicaSets(d, sets)
	own := membersOf(d.Namespace, selector, pods, func(pod *corev1.Pod) bool {
		owner := metav1.GetControllerOfNoCopy(pod)
		return pod.Labels[hashLabel] != "" && (owner == nil || !foreign[owner.UID])
	})
	return judgeDeployment(d, current, own, CurrentReplicaSetMissing)
}

// DeploymentRollout is [Rollout] for a caller that has no ReplicaSets. It works out
// the current revision from the Deployment's status and the Pods.
//
// It knows less than Rollout does. If the Deployment has been scaled, a later drain
// of all its Pods at once reads as a rollout in progress, until they are replaced.
func DeploymentRollout(d *appsv1.Deployment, pods []*corev1.Pod) RolloutStatus {
	selector, invalid := selectorOf(d)
	if selector == nil {
		return invalid
	}
	own := membersOf(d.Namespace, selector, pods, func(pod *corev1.Pod) bool {
		owner, hash := metav1.GetControllerOfNoCopy(pod), pod.Labels[hashLabel]
		return hash != "" && (owner == nil || owner.Name == "" || owner.Name == setName(d, hash))
	})
	var current revision
	if hash := currentHash(d, own); hash != "" {
		// If every change to the spec has made a new revision, then this revision has never been scaled.
		number := d.Annotations[revisionAnnotation]
		neverScaled := number == strconv.FormatInt(d.Generation, 10) && (!isRecreate(d) || d.Generation <= 2)
		current = revision{name: setName(d, hash), hash: hash, reportMayBeStale: !neverScaled}
	} else if s := d.Status; s.Replicas == 0 && len(own) == 0 && ptr.Deref(d.Spec.Replicas, 1) == 0 {
		current = revision{name: d.Name}
	}
	return judgeDeployment(d, current, own, RolloutInProgress)
}

// revision is a Deployment's current ReplicaSet. The name is empty if that is not known.
type revision struct {
	name, hash string
	// reportMayBeStale means that the Deployment can call this revision complete without its Pods having been available.
	reportMayBeStale bool
}

func selectorOf(d *appsv1.Deployment) (labels.Selector, RolloutStatus) {
	if d == nil {
		return nil, RolloutStatus{Reason: InvalidDeployment, Message: "There is no Deployment"}
	}
	return parseSelector(d.Spec.Selector, InvalidDeployment)
}

func parseSelector(selector *metav1.LabelSelector, reasonIfInvalid string) (labels.Selector, RolloutStatus) {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return nil, RolloutStatus{Reason: reasonIfInvalid, Message: "The selector cannot be read: " + err.Error()}
	}
	return parsed, RolloutStatus{}
}

func judgeDeployment(d *appsv1.Deployment, current revision, own members, reasonIfUnknown string) (s RolloutStatus) {
	if current.name != "" {
		s = own.split(labelled(hashLabel, current.hash))
	}
	status, wanted := &d.Status, ptr.Deref(d.Spec.Replicas, 1)
	report := progressOf(d)
	// It is about another ReplicaSet, as after an undo.
	if name := reportedSet(&report); name != "" && name != current.name {
		report = appsv1.DeploymentCondition{}
	}
	available := status.UpdatedReplicas >= wanted && status.AvailableReplicas >= wanted
	// The report outlasts a later drain, which the counts do not.
	wasAvailable := (report.Reason == "" && available) ||
		(report.Reason == "NewReplicaSetAvailable" &&
			(available || !current.reportMayBeStale || hasWitness(own, current.hash, report.LastUpdateTime.Time)))
	switch {
	case status.ObservedGeneration < d.Generation:
		s.Reason, s.Message = notObserved(d.Generation)
	case d.Spec.Paused:
		s.Reason, s.Message = DeploymentPaused, "The Deployment is paused"
	case current.name == "" && reasonIfUnknown == CurrentReplicaSetMissing:
		s.Reason, s.Message = CurrentReplicaSetMissing, "No ReplicaSet has the current template yet"
	case report.Reason == ProgressDeadlineExceeded:
		s.Reason, s.Message = ProgressDeadlineExceeded, fmt.Sprintf("ReplicaSet %s has timed out progressing", current.name)
	case current.name == "", !wasAvailable, len(s.OldPods) == 0 && status.Replicas > status.UpdatedReplicas:
		s.Reason, s.Message = inProgress(status.UpdatedReplicas, wanted, status.AvailableReplicas)
	default:
		s.Reason, s.Message = ending("ReplicaSet "+current.name, s.OldPods)
	}
	return own.conclude(s)
}

// hasWitness reports whether a Pod that the report was about is still there, and is not being removed by a scale-down.
func hasWitness(own members, hash string, reportedAt time.Time) bool {
	return slices.ContainsFunc(own, func(pod *corev1.Pod) bool {
		// A Pod from the report's own second may have come after it, unless it is ready.
		isOlder := pod.CreationTimestamp.Time.Before(reportedAt) ||
			(pod.CreationTimestamp.Time.Equal(reportedAt) && PodHas(pod, corev1.PodReady))
		return pod.Labels[hashLabel] == hash && isOlder && (!isTerminating(pod) || PodHas(pod, corev1.DisruptionTarget))
	})
}

func progressOf(d *appsv1.Deployment) appsv1.DeploymentCondition {
	for _, c := range d.Status.Conditions {
		if c.Type == appsv1.DeploymentProgressing {
			return c
		}
	}
	return appsv1.DeploymentCondition{}
}

// reportedSet returns the ReplicaSet that the Progressing condition names, if it names one.
func reportedSet(report *appsv1.DeploymentCondition) string {
	for _, opening := range []string{`ReplicaSet "`, `Created new replica set "`, `Found new replica set "`} {
		if rest, found := strings.CutPrefix(report.Message, opening); found {
			name, _, _ := strings.Cut(rest, `"`)
			return name
		}
	}
	return ""
}

// setName is the name that the Deployment controller gives a ReplicaSet.
// It shortens a long Deployment name to make room.
func setName(d *appsv1.Deployment, hash string) string {
	const maxName = 253
	return d.Name[:min(len(d.Name), max(maxName-1-len(hash), 0))] + "-" + hash
}

func isRecreate(d *appsv1.Deployment) bool {
	return d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
}

// currentHash returns the pod-template-hash of the current revision, or nothing if it cannot be told.
func currentHash(d *appsv1.Deployment, own members) string {
	report, status := progressOf(d), &d.Status
	name := reportedSet(&report)
	reported := name[strings.LastIndexByte(name, '-')+1:]
	if status.ObservedGeneration < d.Generation {
		return ""
	}
	// If the status counts no old Pod, the Pods that are not being deleted are current. But they
	// can be from a stale cache, so unless the report agrees, they must also look like the template.
	live := slices.DeleteFunc(slices.Clone(own), isTerminating)
	if status.UpdatedReplicas > 0 && status.UpdatedReplicas == status.Replicas && len(live) > 0 {
		hash := live[0].Labels[hashLabel]
		isOneRevision := !slices.ContainsFunc(live, func(pod *corev1.Pod) bool { return pod.Labels[hashLabel] != hash })
		if isOneRevision && (hash == reported || resembles(live[0], &d.Spec.Template)) {
			return hash
		}
	}
	// Under Recreate, the report goes on naming the last ReplicaSet until the old Pods are gone.
	if isRecreate(d) && report.Reason == "NewReplicaSetAvailable" &&
		status.UpdatedReplicas == 0 && ptr.Deref(d.Spec.Replicas, 1) > 0 {
		return ""
	}
	return reported
}

// resembles allows for what admission does to a Pod: it adds things, and may move an image to another registry.
func resembles(pod *corev1.Pod, template *corev1.PodTemplateSpec) bool {
	lacksImage := func(want corev1.Container) bool {
		return !slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool {
			image, _, _ := strings.Cut(path.Base(c.Image), "@")
			return c.Name == want.Name && (path.Base(c.Image) == path.Base(want.Image) || image == path.Base(want.Image))
		})
	}
	return labels.SelectorFromValidatedSet(template.Annotations).Matches(labels.Set(pod.Annotations)) &&
		labels.SelectorFromValidatedSet(template.Labels).Matches(labels.Set(pod.Labels)) &&
		!slices.ContainsFunc(template.Spec.Containers, lacksImage)
}
