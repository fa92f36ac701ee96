package dump

import (
	"slices"
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// shareTexts makes Pods and Events share the texts that most of them repeat, and frees the spare room of their lists.
func shareTexts(object metav1.Object) {
	switch o := object.(type) {
	case *corev1.Event:
		o.TypeMeta = metav1.TypeMeta{}
		share(&o.Namespace, &o.InvolvedObject.Namespace, &o.InvolvedObject.Name, &o.Reason, &o.Source.Component)
		o.InvolvedObject.ResourceVersion = ""
	case *corev1.Pod:
		o.Status.Conditions, o.Spec.Tolerations = slices.Clone(o.Status.Conditions), slices.Clone(o.Spec.Tolerations)
		for i := range o.Status.Conditions {
			share(&o.Status.Conditions[i].Message, &o.Status.Conditions[i].Reason)
		}
		for i := range o.Status.ContainerStatuses {
			o.Status.ContainerStatuses[i].VolumeMounts = nil
		}
	}
}

func share(texts ...*string) {
	for _, text := range texts {
		*text = unique.Make(*text).Value()
	}
}
