package plan_test

import (
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/plan"
)

// One Pod runs all the time, while the others are disrupted, deleted, and stalled by what is not the
// workload's fault. The presets may spend half of the retries, so real failures get the other half.
func TestThePresetsKeepAJobThatKubernetesWouldKeep(t *testing.T) {
	stalls := []string{
		"waiting=ErrImagePull:503_Service_Unavailable", "waiting=ImagePullBackOff",
		"waiting=CreateContainerError:odd", "waiting=Provisioning",
		"running phase=Pending in=helper waiting=ErrImagePull:EOF",
	}
	failures := []string{
		"running preempted", "running preempted exit=143", "running deleted", "lost reason=OutOfcpu", "ended=255:Unknown",
	}
	rapid.Check(t, func(t *rapid.T) {
		e := fixture.Evaluator(rapid.SampledFrom([]string{"defaults", "recommended"}).Draw(t, "preset"))
		size, retries := rapid.IntRange(2, 12).Draw(t, "size"), rapid.IntRange(0, 6).Draw(t, "retries")
		spec := fmt.Sprintf("parallelism: %d, completions: %[1]d, ", size) + fmt.Sprintf(rapid.SampledFrom([]string{
			"backoffLimit: %d", "completionMode: Indexed, maxFailedIndexes: 0, backoffLimitPerIndex: %d",
		}).Draw(t, "limit"), retries) + rapid.SampledFrom([]string{
			"", ", podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}",
			", podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [42, 137]}}]}",
		}).Draw(t, "policy")
		c, now, counted := &cluster{job: fixture.Job(spec, "")}, 0, 0
		var memory policy.Memory
		for range 25 {
			next, err := plan.Next(plan.Input{Evaluator: e, Job: c.job, Pods: c.pods, Memory: memory, Now: fixture.In(now)})
			if err := errors.Join(err, c.carryOut(next, fixture.In(now))); err != nil || next.Verdict.Decided() {
				t.Fatalf("%v, %v", next.Verdict, err)
			}
			memory, now = next.Memory, now+rapid.SampledFrom([]int{1, 400, 1000}).Draw(t, "wait")
			for _, pod := range c.pods {
				var words string
				switch {
				case isFinished(pod):
				case pod.Name == "p1":
					words = "running"
				case isActive(pod) && pod.Spec.NodeName == "":
					words = rapid.SampledFrom(stalls).Draw(t, "stall")
				case !isActive(pod) && pod.Status.Phase == corev1.PodPending:
					words = "lost"
				case isActive(pod) && rapid.IntRange(0, 9).Draw(t, "harm") == 0:
					words = fmt.Sprintf("at=%d %s", now, rapid.SampledFrom(failures).Draw(t, "failure"))
					alone := policy.EvaluatePod(c.job, fixture.Change(pod.DeepCopy(), words), fixture.In(now)).Action
					if alone == policy.FailJob || (alone != policy.Ignore && counted >= retries-retries/2) {
						words = ""
					} else if alone != policy.Ignore {
						counted++
					}
				}
				c.changePod(pod.Name, func(pod *corev1.Pod) { fixture.Change(pod, words) })
			}
		}
	})
}

func TestNoRuleDelaysAReplacement(t *testing.T) {
	for _, rules := range []string{
		"recommended", "failures: [{exitCodes: {operator: In, values: [143]}, action: Ignore}]",
	} {
		for _, spec := range []string{"", "completionMode: Indexed, completions: 1, backoffLimitPerIndex: 3"} {
			next, err := plan.Next(plan.Input{
				Evaluator: fixture.Evaluator(rules), Job: fixture.Job(spec, ""),
				Pods: fixture.Pods("a index=0 running preempted"), Now: fixture.Now,
			})
			if err != nil || len(next.Create) != 1 {
				t.Errorf("%s with %q: %d Pods, %v", rules, spec, len(next.Create), err)
			}
		}
	}
}
