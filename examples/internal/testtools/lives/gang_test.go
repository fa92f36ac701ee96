package lives_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/examples/internal/testtools/lives"
	"github.com/jobverdict/jobverdict/policy/gang"
)

// checkGang takes the Job's first Pods for one attempt of a gang. The answer must be the same for an operator that
// sees every change, and for ones that look only now and then.
func checkGang(t *testing.T, want lives.Answers, scenes []scene) {
	e := recommended(t)
	last := scenes[len(scenes)-1]
	size := int(*last.jobs[0].Spec.Parallelism)
	last.now = last.now.Add(5 * time.Minute)
	for _, every := range []int{1, 3, 7} {
		var v gang.Verdict
		removed := map[string]bool{}
		for i, s := range append(slices.Clone(scenes), last, last) {
			pods := slices.DeleteFunc(slices.Clone(s.pods[:min(len(s.pods), size)]), func(pod *corev1.Pod) bool {
				isGone := removed[pod.Name]
				removed[pod.Name] = isGone ||
					(strings.HasPrefix(s.change, "gone ") && strings.Contains(s.change, `"name":"`+pod.Name+`"`) &&
						strings.Contains(s.change, `"containers"`))
				return isGone
			})
			if (i%every != 0 && i < len(scenes)) || v.Action == gang.Restart {
				continue
			}
			var err error
			v, err = gang.Next(gang.Input{Evaluator: e.WithEvidence(
				s.evidence()), Size: size, Pods: pods, MaxCounted: 3, MaxFree: 3, State: v.State, Now: s.now})
			must(t, err)
		}
		expect(t, want, map[string]string{
			"action": string(v.Action), "counted": fmt.Sprint(v.State.Counted),
			"free": fmt.Sprint(v.State.Free), "cause": string(v.Diagnosis.Cause.Kind),
			"pod": strings.Fields(v.Diagnosis.Summary)[1], "avoid": strings.Join(v.State.Advice.AvoidNodes, ","),
		})
	}
}
