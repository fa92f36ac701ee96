// Package words turns incidents into plain sentences.
// It decides nothing, and no code parses or compares what it writes.
package words

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
)

// Diagnosis converts to a diagnose.Diagnosis, which says what each field means.
type Diagnosis struct {
	Pod                    *corev1.Pod
	Cause                  cause.Cause
	Summary, Advice, Doubt string
	Followers              []*corev1.Pod
	Warnings               []string
	Healthy                metav1.ConditionStatus
	Verdict                policy.JobVerdict
}

// Attempt tells of the first failure among Pods that ran together.
// If none has failed, it tells of the one that is most clearly stuck.
func Attempt(e policy.Evaluator, members []*incident.Member, shape owner.Shape, now time.Time) Diagnosis {
	g := newGroup(ptr.To(judge.Evaluator(e).For(nil, now)), members)
	d := Diagnosis{Summary: "Nothing is wrong with the Pods.", Healthy: metav1.ConditionTrue}
	unready := slices.IndexFunc(members, isUnreadyServer)
	switch first, stuck := g.facts.First(members, shape, now), mostTelling(g.members); {
	case first != nil:
		d = g.tell(g.storyOf(first))
	case stuck != nil:
		d = g.tell(story{lead: stuck})
	case unready >= 0:
		d.Pod, d.Advice, d.Healthy = members[unready].Pod, "Check its readiness probe and its log.", metav1.ConditionFalse
		d.Summary = sentences("Pod", d.Pod.Name, "is running, but does not pass its readiness checks.")
	case len(members) == 0:
		d = Diagnosis{Summary: "There are no Pods.", Healthy: metav1.ConditionUnknown}
	}
	d.Warnings = g.warnings()
	return d
}

func isUnreadyServer(m *incident.Member) bool {
	ready, _ := condition.OfPod(m.Pod, corev1.PodReady)
	return ready.Status == corev1.ConditionFalse && m.State == finding.Well &&
		m.Pod.Spec.RestartPolicy == corev1.RestartPolicyAlways
}

// Describe says in one sentence what is wrong with the Pod, and whose fault that is.
func Describe(f incident.Finding) string {
	return describe(&member{Member: &incident.Member{Finding: f}})
}

// sentences joins those that are not empty, and makes them safe to print.
func sentences(parts ...string) string { return oneline.Whole(strings.Join(parts, " ")) }

// quoted returns an opening and somebody else's text as one sentence, masked and cut short. It is empty for blank text.
func quoted(opening, text string) string {
	detail := oneline.Detail(text)
	if detail == "" {
		return ""
	}
	return opening + strings.TrimRight(detail, ". ") + "."
}

func clockTime(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" }
