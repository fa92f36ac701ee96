package logtail

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
)

// perRound is how many logs of one workload are fetched before the evidence is read again.
const perRound = 32

// Rounds chooses the logs to fetch, a few at a time. It never asks for a Pod's log twice.
// The zero value is ready to use.
type Rounds struct{ asked map[*corev1.Pod]bool }

// Next returns the next logs of one workload's Pods. The evidence has those that were fetched so far.
// After the first round, it returns more only while some Pods have lost a peer and no log has shown why.
func (r *Rounds) Next(evidence cause.Evidence, pods []*corev1.Pod) []cause.Log {
	hasAsked := slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return r.asked[pod] })
	if hasAsked && !lacksCulprit(evidence, pods) {
		return nil
	}
	logs := slices.DeleteFunc(evidence.WantedLogs(pods), func(log cause.Log) bool { return r.asked[log.Pod] })
	logs = logs[:min(len(logs), perRound)]
	if r.asked == nil {
		r.asked = map[*corev1.Pod]bool{}
	}
	for _, log := range logs {
		r.asked[log.Pod] = true
	}
	return logs
}

func lacksCulprit(evidence cause.Evidence, pods []*corev1.Pod) bool {
	_, first := evidence.First(pods)
	mayOnlyFollow := slices.Contains([]cause.Symptom{"", cause.PeerLost, cause.NetworkError}, first.Symptom)
	hasLostAPeer := func(pod *corev1.Pod) bool { return evidence.Of(pod).Symptom == cause.PeerLost }
	return mayOnlyFollow && first.Blame != cause.Infrastructure && slices.ContainsFunc(pods, hasLostAPeer)
}
