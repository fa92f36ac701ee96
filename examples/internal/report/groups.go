package report

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// groupReport is a CronJob, a JobSet, or any other owner of Jobs or Pods.
type groupReport struct {
	Kind string `json:"kind"`
	objectName
	answer
	// Outcome is the one in its own status, if that tells any.
	Outcome      policy.Outcome `json:"outcome,omitempty"`
	FirstFailure string         `json:"firstFailure,omitempty"`
	Cause        cause.Kind     `json:"cause,omitempty"`
	Blame        cause.Blame    `json:"blame,omitempty"`
	lastOutput
	// Restarts and FirstFailedJob are a JobSet's. That Job is the one that caused its last restart, or its failure.
	Restarts       int32  `json:"restarts,omitempty"`
	FirstFailedJob string `json:"firstFailedJob,omitempty"`
	// Queue is what Kueue's Workload says, unless that is admitted.
	Queue string `json:"queue,omitempty"`
	// Jobs names its Jobs, with the oldest first. Pods names its other Pods, which are under podsWithoutJob.
	Jobs []string `json:"jobs"`
	Pods []string `json:"pods,omitempty"`

	jobs []*jobReport
	pods []*podReport
	// owner is nil if the input lacks it. decider is the owner, at or above it, whose status has the result. It may be nil.
	owner, decider *dump.Owner
	// example is a Job that has the group's trouble, if the group's own answer does not tell of it.
	example *jobReport
	// evidence is the message of its cause.
	evidence  string
	isWaiting bool
}

type groupKey struct{ kind, namespace, name string }

// groupOf goes up to the highest owner that is known, but not past one that was asked for.
// Kubernetes' own controllers of servers make no groups.
func (j *judge) groupOf(object metav1.Object) (key groupKey, owner *dump.Owner) {
	for ref := range j.objects.OwnersOf(object) {
		if key.kind != "" && startsRunsOnASchedule(ref.Kind) && ref.Kind != "CronJob" {
			break
		}
		key, owner = groupKey{ref.Kind, object.GetNamespace(), ref.Name}, j.objects.Owner(ref.UID)
		if ref.Kind == "CronJob" || ref.Kind == "JobSet" || j.named[ref.UID] && owner != nil {
			break
		}
	}
	if labels := object.GetLabels(); labels[jobSetName] != "" && key.kind != "JobSet" {
		key, owner = groupKey{"JobSet", object.GetNamespace(), labels[jobSetName]}, j.objects.Owner(types.UID(labels[jobSetUID]))
	}
	if slices.Contains([]string{"ReplicaSet", "Deployment", "StatefulSet", "DaemonSet", "Node"}, key.kind) {
		return groupKey{}, nil
	}
	return key, owner
}

// startsRunsOnASchedule is true of kinds such as CronWorkflow, whose runs have nothing to do with each other.
func startsRunsOnASchedule(kind string) bool {
	return strings.HasPrefix(kind, "Cron") || strings.HasPrefix(kind, "Scheduled")
}

// deciderOf returns the owner whose status has the result for the object: the one that was asked for, or else the highest that tells one.
func (j *judge) deciderOf(object metav1.Object) (decider *dump.Owner) {
	chain := []types.UID{object.GetUID()}
	for ref := range j.objects.OwnersOf(object) {
		chain = append(chain, ref.UID)
	}
	for _, uid := range chain {
		owner := j.objects.Owner(uid)
		if j.named[uid] {
			return owner
		}
		if outcome, _ := owner.Outcome(); j.named == nil && outcome != "" && !startsRunsOnASchedule(owner.Kind) {
			decider = owner
		}
	}
	return decider
}

func (j *judge) groups(r *Report) (groups []*groupReport) {
	byKey, hasGroup := map[groupKey]*groupReport{}, map[*dump.Owner]bool{}
	groupFor := func(key groupKey, owner *dump.Owner, member metav1.Object) *groupReport {
		if byKey[key] == nil {
			name := objectName{display.Printable(key.namespace), display.Printable(key.name)}
			byKey[key] = &groupReport{Kind: display.Printable(key.kind), objectName: name, Jobs: []string{}}
			groups = append(groups, byKey[key])
		}
		g := byKey[key]
		g.owner, g.decider, hasGroup[owner] = cmp.Or(g.owner, owner), cmp.Or(g.decider, j.deciderOf(member)), true
		return g
	}
	for _, job := range r.Jobs {
		if key, owner := j.groupOf(job.job); key.kind != "" {
			job.group = groupFor(key, owner, job.job)
			job.group.jobs = append(job.group.jobs, job)
		}
	}
	for _, pod := range r.PodsWithoutJob {
		// A JobSet that restarts has deleted the Jobs of the Pods that it is stopping.
		if key, owner := j.groupOf(pod.pod); key.kind != "" && (jobNameOf(pod.pod) == "" || key.kind == "JobSet") && !j.named[pod.pod.UID] {
			pod.group = groupFor(key, owner, pod.pod)
			pod.group.pods, pod.group.Pods = append(pod.group.pods, pod), append(pod.group.Pods, pod.Name)
		}
	}
	for _, owner := range j.objects.Owners {
		if !hasGroup[owner] && (j.named[owner.UID] || j.standsAlone(owner)) {
			groupFor(groupKey{owner.Kind, owner.Namespace, owner.Name}, owner, owner)
		}
	}
	for _, g := range groups {
		j.explainGroup(g)
	}
	return groups
}

// standsAlone is true of an owner that is worth telling of although it has no Pod, such as one that waits in a queue.
func (j *judge) standsAlone(owner *dump.Owner) bool {
	key, _ := j.groupOf(owner)
	isHighest := key.kind == "" && owner.UID != "" || startsRunsOnASchedule(key.kind)
	return j.wants(owner) && (owner.Kind == "CronJob" || isHighest && owner.IsKnownKind() && !owner.IsWorkload())
}
