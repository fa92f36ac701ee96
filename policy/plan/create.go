package plan

import (
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

const (
	// maxGenerateName leaves room in a DNS label for the five characters that the API server adds.
	maxGenerateName = 58
	indexVariable   = "JOB_COMPLETION_INDEX"
	// indexKey names both the annotation and the label.
	indexKey = batchv1.JobCompletionIndexAnnotation
)

func (p *pass) createPods() {
	for _, opening := range p.census.Openings {
		p.plan.Create = append(p.plan.Create, p.newPod(opening))
	}
}

func (p *pass) newPod(opening census.Opening) *corev1.Pod {
	template := p.job.Spec.Template.DeepCopy()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: p.job.Name + "-",
			Namespace:    p.job.Namespace,
			Labels:       template.Labels,
			Annotations:  template.Annotations,
			Finalizers:   template.Finalizers,
			OwnerReferences: []metav1.OwnerReference{
				*metav1.NewControllerRef(p.job, batchv1.SchemeGroupVersion.WithKind("Job")),
			},
		},
		Spec: template.Spec,
	}
	if !p.isTracked(pod) {
		pod.Finalizers = append(pod.Finalizers, p.census.Judge.Rules.Finalizer)
	}
	if p.spec.Indexed {
		setIndex(pod, p.job.Name, decimal(opening.Index))
	}
	if p.spec.PerIndex {
		pod.Annotations[batchv1.JobIndexFailureCountAnnotation] = decimal(opening.Counted)
		if opening.Ignored > 0 {
			pod.Annotations[batchv1.JobIndexIgnoredFailureCountAnnotation] = decimal(opening.Ignored)
		}
	}
	return pod
}

func setIndex(pod *corev1.Pod, jobName, index string) {
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, indexKey, index)
	metav1.SetMetaDataLabel(&pod.ObjectMeta, indexKey, index)
	pod.Spec.Hostname = jobName + "-" + index
	suffix := "-" + index + "-"
	pod.GenerateName = jobName[:min(len(jobName), maxGenerateName-len(suffix))] + suffix

	for container := range podstate.Specs(&pod.Spec) {
		if !slices.ContainsFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == indexVariable }) {
			container.Env = append(container.Env, corev1.EnvVar{Name: indexVariable, ValueFrom: &corev1.EnvVarSource{
				FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['" + indexKey + "']"},
			}})
		}
	}
}

func decimal(n int32) string { return strconv.Itoa(int(n)) }
