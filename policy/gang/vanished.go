package gang

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
)

// vanishedPods reads from their Events the Pods that are gone although they had not finished.
func (l *look) vanishedPods() (findings []*podFinding) {
	r := &l.known.Roll
	if !l.pods.isShort || r.Members == nil {
		return nil
	}
	spec, finder := ptr.Deref(l.pods.sample, corev1.Pod{}).Spec, finding.Open(l.judge.Evidence)
	for uid, events := range finder.Index.EventsOfPods(r.Namespace) {
		key := memory.KeyOf(&finding.Identity{UID: uid})
		if !r.has(member(key)&^isFinished) || l.pods.byKey[key] != nil {
			continue
		}
		if f, found := finder.FindGone(&spec, events); found {
			findings = append(findings, &f)
		}
	}
	return findings
}

// recall returns the finding on a Pod that is gone, and of which only the cause is known.
func (l *look) recall(c cause.Cause) *podFinding {
	return ptr.To(finding.Open(l.judge.Evidence).Recall(finding.Identity{}, c))
}
