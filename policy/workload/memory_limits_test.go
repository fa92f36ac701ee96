package workload

import (
	"testing"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
)

func TestTheBooksListTheLatestPodsUpToTheirLimit(t *testing.T) {
	for _, failures := range []int64{mostPods, mostPods + 10} {
		r := remembered{entered: map[uint64]int64{}}
		for second := int64(1); second <= failures; second++ {
			r.entered[uint64(second)<<32] = second
		}
		stored, err := recall(r.text())
		if err != nil {
			t.Fatal(err)
		}
		if len(stored.entered) != mostPods || stored.Through != failures-mostPods {
			t.Errorf("of %d failures, %d are listed after the second %d", failures, len(stored.entered), stored.Through)
		}
	}
}

func TestAMemoIsForgottenAfter55Minutes(t *testing.T) {
	r := remembered{Memos: []incident.Memo{
		{Name: "kept", At: fixture.In(-3299).Unix()}, {Name: "forgotten", At: fixture.In(-3300).Unix()},
	}}
	if r.forgetOld(fixture.Now); len(r.Memos) != 1 || r.Memos[0].Name != "kept" {
		t.Errorf("got the memos %+v", r.Memos)
	}
}
