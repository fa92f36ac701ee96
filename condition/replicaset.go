package condition

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// foreignReplicaSets returns the UIDs of those that another controller owns.
func foreignReplicaSets(d *appsv1.Deployment, sets []*appsv1.ReplicaSet) map[types.UID]bool {
	foreign := map[types.UID]bool{}
	for _, set := range sets {
		if set != nil && metav1.GetControllerOfNoCopy(set) != nil && !owns(d, set) {
			foreign[set.UID] = true
		}
	}
	return foreign
}

// reportMayBeStale knows two ways in which the Deployment controller leaves "complete" standing for
// Pods that have never been available. It updates its report only while it counts Pods of two revisions.
func reportMayBeStale(d *appsv1.Deployment, current *appsv1.ReplicaSet) bool {
	// Under Recreate it never does, so going back to an earlier template can meet the report of that time.
	if isRecreate(d) && current.Annotations[revisionAnnotation+"-history"] != "" {
		return true
	}
	// And a ReplicaSet that is made with no replicas is complete at once.
	// It has been scaled since if its generation has moved.
	const atOnce = 5 * time.Second
	created := current.CreationTimestamp.Time
	return current.Generation != 1 && !created.IsZero() && progressOf(d).LastUpdateTime.Sub(created) <= atOnce
}
