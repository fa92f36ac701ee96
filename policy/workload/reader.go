package workload

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/engine/census"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/words"
)

// reader reads the tree of one highest owner.
type reader struct {
	*Input
	facts   incident.Facts
	reading incident.Reading
}

func newReader(in *Input, root *owner.Owner) *reader {
	r := &reader{Input: in, facts: incident.Open(judge.Evaluator(in.Evaluator).Evidence())}
	r.reading = r.facts.Read(root, in.Now)
	return r
}

// read also returns what the words of the owner above need to know.
func (r *reader) read(o *owner.Owner) (Workload, words.Part) {
	w := Workload{Owner: o.Reference(), IsAssumed: o.IsGiven && !o.IsKnownKind(), Rollout: o.Rollout()}
	var parts []words.Part
	for _, below := range o.Parts {
		part, told := r.read(below)
		w.Parts, parts = append(w.Parts, part), append(parts, told)
	}
	members := r.reading.Under(o)
	incidents := incident.Among(members)
	for _, i := range incidents {
		w.Incidents = append(w.Incidents, r.incidentOf(i))
	}
	w.Pods = podsOf(r.reading[o], r.Now)
	w.Outcome, w.EndedAt = r.outcomeOf(o, &w), o.EndedAt()
	if o.Shape() == owner.Schedule && o.LatestRun() != nil {
		w.EndedAt = o.LatestRun().EndedAt()
	}
	if o.Kind == "JobSet" {
		w.Restarts, w.FirstFailedJob = o.Restarts(), r.facts.FirstFailedJob(o)
	}

	told := words.Part{Owner: o, Outcome: w.Outcome}
	told.Diagnosis = r.diagnose(told, parts, members, w.Rollout)
	if w.Outcome == policy.Undecided {
		w.Queue = told.Diagnosis.AddQueue(o, r.Now)
	}
	if entry := o.Queue; entry != nil && entry != o {
		part, _ := r.read(entry)
		w.Parts = slices.Insert(w.Parts, 0, part)
	}
	w.Diagnosis = diagnose.Diagnosis(told.Diagnosis)
	w.Blame = r.blameOf(o, &w, incidents)
	return w, told
}

func (r *reader) diagnose(
	o words.Part, parts []words.Part, members []*incident.Member, rollout *condition.RolloutStatus,
) words.Diagnosis {
	switch {
	case o.Job() != nil:
		c, err := census.Take(judge.Evaluator(r.Evaluator), o.Job(), o.Pods, r.Now)
		if err != nil {
			return words.Diagnosis{
				Summary: oneline.Whole("The Job cannot be judged: " + err.Error()), Healthy: metav1.ConditionUnknown,
			}
		}
		return words.Job(c, o.Owner, members)
	case rollout != nil:
		return words.Rollout(r.Evaluator, o.Owner, rollout, r.Now)
	case o.Kind == "Pod", o.Shape() == owner.Server && len(parts) == 0 && len(members) > 0:
		return words.Attempt(r.Evaluator, members, owner.MayBeGang, r.Now)
	}
	return words.Owner(r.Evaluator, o, parts, members, r.Now)
}

func (r *reader) incidentOf(i *incident.Incident) Incident {
	told := Incident{
		Culprit: i.Culprit.Name, Node: i.Culprit.Node, Cause: i.Culprit.Cause,
		At: i.At, SettlesAt: i.SettlesAt, Pods: podsOf(i.Lost(), r.Now),
	}
	for _, m := range i.Rest() {
		told.Followers = append(told.Followers, m.Name)
	}
	for _, pod := range told.Pods {
		told.LostDeviceSeconds = sum(told.LostDeviceSeconds, pod.LostDeviceSeconds)
	}
	return told
}

// podsOf leaves out the Pods that are gone.
func podsOf(members []*incident.Member, now time.Time) (pods []Pod) {
	for _, m := range members {
		if m.Pod == nil {
			continue
		}
		isCulprit := m.Incident != nil && m.Incident.Culprit == m
		pod := Pod{
			Pod: m.Pod, IsFollower: m.IsFollower, IsStopped: m.Stop != incident.NotStopped && !isCulprit,
			Devices: incident.Devices(m.Pod), RunSeconds: incident.RunSeconds(m.Pod, now),
		}
		if m.Incident != nil && len(pod.Devices) > 0 {
			pod.LostDeviceSeconds = map[corev1.ResourceName]int64{}
			for name, amount := range pod.Devices {
				pod.LostDeviceSeconds[name] = int64(math.Round(amount * float64(pod.RunSeconds)))
			}
		}
		pods = append(pods, pod)
	}
	return pods
}

// sum adds to the total, which may be nil.
func sum(total, more map[corev1.ResourceName]int64) map[corev1.ResourceName]int64 {
	for name, seconds := range more {
		if total == nil {
			total = map[corev1.ResourceName]int64{}
		}
		total[name] += seconds
	}
	return total
}
