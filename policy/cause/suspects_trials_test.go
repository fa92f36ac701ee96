package cause

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestAPriorCountsAsThatManyTrials(t *testing.T) {
	if got := (&tally{failed: 1, all: 6}).rate(0.5, 2); got != 0.25 {
		t.Errorf("got the rate %v, want 2 of 8", got)
	}
}

func TestExactlyTwoFurtherFlukesCountAgainstANode(t *testing.T) {
	fluke := trial{
		pod: &corev1.Pod{Spec: corev1.PodSpec{NodeName: "bad"}}, isFluke: true,
		workload: &workload{tally: tally{all: 1}, flukesOn: "bad"},
	}
	for i, want := range []bool{true, true, false} {
		if got := fluke.countsAsAnotherIndex(); got != want {
			t.Errorf("further fluke %d counts: %t, want %t", i+1, got, want)
		}
	}
}

func TestAWorkloadBeginsWithItsEarliestTrial(t *testing.T) {
	var w workload
	for _, began := range []int64{20, 10, 30} {
		w.meet(&trial{began: began})
	}
	if w.first.began != 10 {
		t.Errorf("it began at %d, want 10", w.first.began)
	}
}
