package recipes

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
)

// Cluster stands for the caller's client and caches.
type Cluster interface {
	// Evidence gathers the Events and the Nodes, with these Pods as siblings.
	Evidence(pods []*corev1.Pod) cause.Evidence
	CacheBehind(job *batchv1.Job) bool

	Create(pod *corev1.Pod) error
	Delete(pod *corev1.Pod) error
	DeleteIfUnchanged(pod *corev1.Pod) error
	Release(pod *corev1.Pod) error
	SetConditions(pod *corev1.Pod, conditions []corev1.PodCondition) error
	// ForceFail sets the conditions and the phase Failed, and then deletes the Pod with no grace period.
	ForceFail(pod *corev1.Pod, conditions []corev1.PodCondition) error
	UpdateStatus(job *batchv1.Job, status *batchv1.JobStatus) error
}
