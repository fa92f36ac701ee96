package condition

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

// currentReplicaSet goes by template, because the Deployment's revision lags
// behind while a Recreate rollout scales down. The revision breaks ties, which
// arise when templates differ only in fields newer than the caller's k8s.io/api.
func currentReplicaSet(d *appsv1.Deployment, sets []*appsv1.ReplicaSet) *appsv1.ReplicaSet {
	template := withoutHash(&d.Spec.Template)
	matching := slices.DeleteFunc(slices.Clone(sets), func(set *appsv1.ReplicaSet) bool {
		return set == nil || !owns(d, set) || !equality.Semantic.DeepEqual(template, withoutHash(&set.Spec.Template))
	})
	if len(matching) == 0 {
		return nil
	}
	slices.SortFunc(matching, func(a, b *appsv1.ReplicaSet) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return matching[max(0, slices.IndexFunc(matching, func(set *appsv1.ReplicaSet) bool {
		return set.Annotations[revisionAnnotation] == d.Annotations[revisionAnnotation]
	}))]
}

func owns(d *appsv1.Deployment, set *appsv1.ReplicaSet) bool {
	return set.Namespace == d.Namespace && (d.UID == "" || metav1.IsControlledBy(set, d))
}

func withoutHash(template *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	template = template.DeepCopy()
	delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	return template
}

// oldPods goes by label, because an old ReplicaSet can be gone before its Pods.
func oldPods(d *appsv1.Deployment, selector labels.Selector, current *appsv1.ReplicaSet, sets []*appsv1.ReplicaSet, pods []*corev1.Pod) (old []*corev1.Pod) {
	const hashLabel = appsv1.DefaultDeploymentUniqueLabelKey
	currentHash := cmp.Or(current.Labels[hashLabel], current.Spec.Template.Labels[hashLabel])
	ofOtherDeployment := map[types.UID]bool{}
	for _, set := range sets {
		if set != nil && metav1.GetControllerOfNoCopy(set) != nil && !owns(d, set) {
			ofOtherDeployment[set.UID] = true
		}
	}
	for _, pod := range pods {
		if pod == nil || pod.Namespace != d.Namespace || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
			continue
		}
		if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && ofOtherDeployment[owner.UID] {
			continue
		}
		if hash := pod.Labels[hashLabel]; hash != "" && hash != currentHash && selector.Matches(labels.Set(pod.Labels)) {
			old = append(old, pod)
		}
	}
	slices.SortFunc(old, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(old, func(a, b *corev1.Pod) bool { return a.Name == b.Name })
}
