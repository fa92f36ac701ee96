package incident_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
)

// withMemo lists the members of the tree, once the memo that the Pod a of the fixture's Job was drained is added.
func withMemo(owners []runtime.Object, pods []*corev1.Pod, events string) (members []string) {
	memo := incident.Memo{
		Name: "a", UID: "a", Owner: "job-uid", Created: fixture.In(-3000).Unix(), At: fixture.In(-1000).Unix(),
		Kind: cause.Drained, Blame: cause.Infrastructure,
	}
	root := owner.Forest(owners, pods)[0]
	for _, m := range incident.Open(fixture.Evidence(events, "")).Read(root, fixture.Now, memo).Under(root) {
		members = append(members, m.Name+" "+string(m.Cause.Kind))
	}
	return members
}

func TestAMemoStandsInOnlyForAPodThatIsGone(t *testing.T) {
	const told = "SuccessfulCreate job at=-3000 | Created pod: a; Preempted of=a"
	for name, c := range map[string]struct {
		pods, events string
		want         []string
	}{
		"the Pod is gone":                   {"", "", []string{"a Drained"}},
		"the Pod is still there":            {"a exit", "", []string{"a ExitCode"}},
		"another Pod has its name":          {"a exit uid=later", "", []string{"a ExitCode", "a Drained"}},
		"the memo knows more than an Event": {"", told, []string{"a Drained"}},
	} {
		got := withMemo([]runtime.Object{fixture.Job("", "")}, fixture.Pods(c.pods), c.events)
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestAGangKeepsTheMemoOfAJobThatItHasReplacedUnlessItIsOneRunOfASchedule(t *testing.T) {
	for parent, want := range map[string][]string{
		"apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob": {"a Drained"},
		"apiVersion: batch/v1, kind: CronJob":                       nil,
	} {
		set := &unstructured.Unstructured{Object: *fixture.Decode(&map[string]any{},
			"apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, "+
				"metadata: {name: set, uid: set, ownerReferences: [{name: above, uid: above, "+parent+"}]}")}
		if diff := cmp.Diff(want, withMemo([]runtime.Object{set}, nil, "")); diff != "" {
			t.Errorf("under {%s} (-want +got):\n%s", parent, diff)
		}
	}
}
