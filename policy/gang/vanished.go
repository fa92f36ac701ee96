package gang

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// gonePods returns the findings on the Pods that are gone although they had not finished.
// If the culprit is gone, it is among them as recalled, so that a cause which was dated late can still take its place.
func (l *look) gonePods() (findings []*incident.Finding, recalled *incident.Finding) {
	k, nameless := &l.known, memory.KeyOf(&finding.Identity{})
	findings = l.vanishedWithEvents()
	someLeftNoTrace := l.pods.isShort && len(findings) < k.Spec.Size-k.Roll.Done-len(l.pods.unfinished)
	culpritIsGone := k.Culprit != nil && l.pods.byKey[k.Culprit.Pod] == nil &&
		(l.pods.isShort || l.CacheBehind || !k.EndedAt.IsZero())
	switch {
	case culpritIsGone && (k.Culprit.Pod != nameless || someLeftNoTrace || len(findings) == 0):
		recalled = l.recallCulprit()
		findings = slices.DeleteFunc(findings, func(f *incident.Finding) bool {
			return f.IsPlain && memory.KeyOf(&f.Identity) == k.Culprit.Pod
		})
		return append(findings, recalled), recalled
	case someLeftNoTrace:
		return append(findings, l.untraced()), nil
	}
	return findings, nil
}

func (l *look) vanishedWithEvents() (findings []*incident.Finding) {
	if !l.pods.isShort {
		return nil
	}
	missing, finder := l.missing(), l.facts
	var untraced *incident.Finding
	for uid, events := range finder.Index.EventsOfPods(l.known.Roll.Namespace) {
		key := memory.KeyOf(&finding.Identity{UID: uid})
		if !missing.has(key) {
			continue
		}
		spec := l.known.Roll.specOf(key)
		f, found := finder.FromEvents(spec, events)
		if !found {
			if untraced == nil {
				untraced = l.untraced()
			}
			f = *untraced
			f.Identity = event.IdentityIn(events, spec)
		}
		f.State = finding.Failed
		findings = append(findings, &f)
	}
	return findings
}

// untraced returns the finding on a Pod of which nothing shows why or when it went.
// That may have been at any time since the last look.
// So it comes before the exits that are new in this look and say nothing, because those may only have followed.
func (l *look) untraced() *incident.Finding {
	k, finder, since := &l.known, l.facts, l.Now
	if !k.EndedAt.IsZero() {
		if k.Diagnosis.Kind == cause.Deleted && k.Culprit.Name == "" {
			since = k.Diagnosis.Since.Time
		}
	} else if first := finder.Culprit(l.pods.troubled); first != nil && first.IsPlain && first.Cause.Symptom == "" {
		since = podstate.Earliest(since, first.ShowedAt)
	}
	return ptr.To(incident.Recall(finding.Identity{},
		cause.Cause{Kind: cause.Deleted, Blame: cause.Unknown, Since: since}))
}

func (l *look) recallCulprit() *incident.Finding {
	return ptr.To(incident.Recall(finding.Identity{Name: l.known.Culprit.Name}, l.known.Diagnosis.cause()))
}
