package report

import (
	"cmp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// byCause puts together the Jobs that are in no group and share one cause: the same bad node, or the very same message.
func byCause(r *Report) (classes [][]*jobReport) {
	type key struct {
		outcome                 policy.Outcome
		kind                    cause.Kind
		blame                   cause.Blame
		node, message, warnings string
	}
	position, isBad := map[key]int{}, map[string]bool{}
	for _, node := range r.Nodes {
		isBad[node.Name] = node.Suspect
	}
	for _, job := range r.Jobs {
		if job.group != nil {
			continue
		}
		k, d := key{job.Outcome, job.Cause, job.Blame, "", cmp.Or(job.Excerpt, job.Evidence), strings.Join(job.Warnings, "")}, &job.diagnosis
		switch {
		case d.Pod != nil && (d.Cause.Scope == cause.NodeScope || isBad[d.Pod.Spec.NodeName] && job.Cause == cause.ExitCode):
			k.node, k.message = d.Pod.Spec.NodeName, d.Cause.Proof
		case job.Cause == cause.Unschedulable: // The scheduler's words are the same for requests that differ.
			k.message += job.Advice + demandsOf(job.job)
		case k.message == "":
			k.message = job.String()
		}
		if _, seen := position[k]; !seen {
			position[k], classes = len(classes), append(classes, nil)
		}
		classes[position[k]] = append(classes[position[k]], job)
	}
	return classes
}

func (p *page) sameCause(jobs []*jobReport) {
	if len(jobs) == 0 {
		return
	}
	var names []string
	for _, job := range jobs[:min(len(jobs), maxRows)] {
		names = append(names, job.String())
	}
	if len(jobs) > maxRows {
		names = append(names, "and others, which -o json lists")
	}
	p.wrap("  ", "The same goes for "+count(len(jobs), "more Job")+": "+strings.Join(names, ", ")+".")
	p.linef("")
}

// demandsOf is equal for two Jobs whose Pods ask the same of a node, and that wait equally long for one.
func demandsOf(job *batchv1.Job) string {
	spec := &job.Spec.Template.Spec
	demands := corev1.PodSpec{NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, Resources: spec.Resources, Tolerations: spec.Tolerations}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		demands.Containers = append(demands.Containers, corev1.Container{Resources: c.Resources})
	}
	demands.ActiveDeadlineSeconds = job.Spec.ActiveDeadlineSeconds
	return demands.String()
}
