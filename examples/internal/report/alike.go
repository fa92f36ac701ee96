package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// likeness is equal for two workloads whose trouble can be told once.
type likeness struct {
	kind                    string
	outcome                 policy.Outcome
	cause                   cause.Kind
	blame                   cause.Blame
	node, message, warnings string
}

// classify keeps the order in which each key first came.
func classify[T any](items []T, keyOf func(T) likeness) (classes [][]T) {
	position := map[likeness]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, seen := position[key]; !seen {
			position[key], classes = len(classes), append(classes, nil)
		}
		classes[position[key]] = append(classes[position[key]], item)
	}
	return classes
}

// likenessOfJobs returns the likeness of Jobs that share one cause: the same bad node, the very same message, or the
// same end of the same program.
func (r *Report) likenessOfJobs() func(*jobReport) likeness {
	isSuspect := map[string]bool{}
	for _, node := range r.Nodes {
		isSuspect[node.Name] = node.Suspect
	}
	return func(job *jobReport) likeness {
		d := &job.diagnosis
		k := likeness{"Job", job.Outcome, job.Cause, job.Blame, "", cmp.Or(job.Excerpt,
			job.Evidence), strings.Join(job.Warnings, "") + job.Queue}
		switch {
		case job.Cause == "", job.group != nil && d.Pod == nil && job.Advice == "":
			k.message = job.Summary
		case d.Pod != nil && (d.Cause.Scope == cause.NodeScope ||
			(isSuspect[d.Pod.Spec.NodeName] && job.Cause == cause.ExitCode)):
			k.node, k.message = d.Pod.Spec.NodeName, d.Cause.Proof
		case d.Pod == nil && len(job.Attempts) > 0 && !job.Suspended: // The Pod is gone, and little is known of it.
			k.node = job.Attempts[len(job.Attempts)-1].Node
		case job.Cause == cause.Unschedulable: // The scheduler's words are the same for requests that differ.
			k.message += job.Advice + demandsOf(job.job)
		case job.group != nil: // The Jobs of one owner differ in their numbers.
			k.message = numbers.ReplaceAllString(k.message, "0") + d.Cause.String()
		case k.message == "":
			k.message = job.Namespace + programOf(job.job) + d.Cause.String()
		}
		return k
	}
}

func programOf(job *batchv1.Job) (program string) {
	for _, c := range job.Spec.Template.Spec.Containers {
		program += fmt.Sprint(c.Image, c.Command)
	}
	return cmp.Or(strings.Trim(program, "[]"), job.Name)
}

// demandsOf is equal for two Jobs whose Pods ask the same of a node, and that wait equally long for one.
func demandsOf(job *batchv1.Job) string {
	spec := &job.Spec.Template.Spec
	demands := corev1.PodSpec{
		NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, Resources: spec.Resources, Tolerations: spec.Tolerations,
	}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		demands.Containers = append(demands.Containers, corev1.Container{Resources: c.Resources})
	}
	demands.ActiveDeadlineSeconds = job.Spec.ActiveDeadlineSeconds
	return demands.String()
}

// namesOf lists the first few.
func namesOf[T fmt.Stringer](items []T, most int) string {
	var names []string
	for _, item := range items[:min(len(items), most)] {
		names = append(names, item.String())
	}
	if len(items) > most {
		names = append(names, "and others, which -o json lists")
	}
	return strings.Join(names, ", ") + "."
}

func sameGoesFor[T fmt.Stringer](kind string, others []T) string {
	const mostNames = 8
	if len(others) == 0 {
		return ""
	}
	return "The same goes for " + count(len(others), "more "+kind) + ": " + namesOf(others, mostNames)
}
