package retry_test

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/retry"
)

func TestAdviceForARoleSparesTheOtherRoles(t *testing.T) {
	limits, advice := retry.Limits{MaxMemory: resource.MustParse("1Ti")}, retry.Advice{}
	for _, memory := range []string{"64Gi", "96Gi"} {
		worker := fixture.Pod("w holds=nvidia.com/gpu:8 holds=memory:" + memory + " oom")
		advice = advice.AfterRole(worker, cause.Of(worker), limits)
	}
	// This is how such advice is stored. Never change it: add another beside it.
	const stored = `{"roles":[{"container":"main","original":"64Gi","hasGPU":true,` +
		`"memory":{"main":"144Gi"},"memoryRequests":{"main":"144Gi"}}]}`
	if written, err := json.Marshal(advice); err != nil || string(written) != stored {
		t.Errorf("%s, %v", written, err)
	}
	var opened retry.Advice
	if err := json.Unmarshal([]byte(stored), &opened); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ words, want string }{
		"a worker":                       {"holds=nvidia.com/gpu:8 holds=memory:64Gi", "144Gi"},
		"a worker of the second attempt": {"holds=nvidia.com/gpu:8 holds=memory:96Gi", "144Gi"},
		"a larger worker":                {"holds=nvidia.com/gpu:8 holds=memory:200Gi", "200Gi"},
		"a launcher":                     {"holds=memory:512Mi", "512Mi"},
		"a server with as much memory":   {"holds=memory:64Gi", "64Gi"},
		"an evaluator with a GPU":        {"holds=nvidia.com/gpu:1 holds=memory:8Gi", "8Gi"},
	} {
		if got := opened.Apply(&fixture.Pod("p " + c.words).Spec).Containers[0].Resources.Limits.Memory(); got.String() !=
			c.want {
			t.Errorf("%s gets %s, want %s", name, got, c.want)
		}
	}
}

func TestAdviceForARoleIgnoresWhatALimitRangeFilledIn(t *testing.T) {
	pod := fixture.Pod("w holds=memory:2Gi oom " +
		"annotation=kubernetes.io/limit-ranger:LimitRanger_plugin_set:_memory_limit_for_container_main")
	advice := retry.Advice{}.AfterRole(pod, cause.Of(pod), retry.Limits{MaxMemory: resource.MustParse("1Ti")})
	if got := advice.Apply(&fixture.Job("",
		"").Spec.Template.Spec).Containers[0].Resources.Limits.Memory(); got.String() != "3Gi" {
		t.Error(got, advice)
	}
}

func TestARoleThatCannotGetMoreMemoryIsNotRemembered(t *testing.T) {
	pod := fixture.Pod("w holds=memory:2Gi oom")
	advice := retry.Advice{}.AfterRole(pod, cause.Of(pod), retry.Limits{MaxMemory: resource.MustParse("2Gi")})
	if len(advice.Roles) != 0 {
		t.Errorf("got %+v", advice.Roles)
	}
}

func TestARoleWithNoMemoryCoversNoPodThatAsksForSome(t *testing.T) {
	advice := fixture.Decode(&retry.Advice{}, "roles: [{container: main, memory: {main: 4Gi}}]")
	got := advice.Apply(&fixture.Pod("p holds=memory:1Gi").Spec).Containers[0].Resources.Limits.Memory()
	if got.String() != "1Gi" {
		t.Errorf("the Pod gets %s, want its own 1Gi", got)
	}
}
