package kit

import (
	"context"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/jobverdict/jobverdict/examples/internal/testtools/gangs"
	"github.com/jobverdict/jobverdict/policy/cause"
)

func followerOf(handle Handler, owners ...client.Object) *follower {
	k := kitWith(&sources{})
	k.client = fake.NewClientBuilder().WithObjects(owners...).Build()
	k.live = k.client
	return &follower{Kit: k, handle: handle, runs: newRuns(time.Time{}, func(string, time.Duration) {})}
}

// pendingtimeout's counter adds up what is yielded.
// The watch sees the Pods end one by one, and some are removed at once.
func TestFollowYieldsEachPodOnceAndAgreesWithTheLibrary(t *testing.T) {
	type told struct {
		Culprit string
		Blame   cause.Blame
	}
	rapid.Check(t, func(t *rapid.T) {
		a, got := gangs.Draw(t), map[told]int64{}
		f := followerOf(func(_ context.Context, l *Look) (time.Time, error) {
			for _, i := range l.Settled {
				for _, pod := range i.Pods {
					got[told{i.Culprit, i.Cause.Blame}] += pod.LostDeviceSeconds["nvidia.com/gpu"]
				}
			}
			return time.Time{}, nil
		}, a.Job.DeepCopy())
		for _, pod := range a.Pods {
			f.runs.OnAdd(pod, false)
			if rapid.Bool().Draw(t, "removed") {
				f.runs.OnDelete(pod)
			}
		}
		for range 2 {
			if recheckAt, err := f.look(context.Background(), runKeyOf(a.Pods[0])); err != nil || !recheckAt.IsZero() {
				t.Fatal(recheckAt, err)
			}
		}
		if diff := cmp.Diff(map[told]int64{{a.Culprit, a.Blame}: a.LostGPUSeconds}, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestThePodsOfAJobThatIsGoneHaveNotFailed(t *testing.T) {
	looks := 0
	f := followerOf(func(_ context.Context, l *Look) (time.Time, error) {
		if looks++; len(l.Workload.Incidents) > 0 || !l.Workload.Pods[0].IsStopped {
			t.Errorf("%+v", l.Workload)
		}
		return time.Time{}, nil
	})
	pod := ownedPod()
	f.runs.OnAdd(pod, true)
	f.runs.OnDelete(pod)
	_, err := f.look(t.Context(), runKeyOf(pod))
	if f.runs.rest(runKeyOf(pod)); err != nil || looks != 1 || len(f.runs.byKey)+len(f.runs.keyOf) > 0 {
		t.Error(err, looks, f.runs.byKey)
	}
}
