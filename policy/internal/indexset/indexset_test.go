package indexset_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/policy/internal/indexset"
	"pgregory.net/rapid"
)

func Example() {
	s, _ := indexset.Parse("0-1,3-5,9-20", 10)
	fmt.Println(s, s.Len(), slices.Collect(s.Missing(10)))
	// Output: 0,1,3-5,9 6 [2 6 7 8]
}

func TestParse(t *testing.T) {
	cases := []struct {
		text, want string
		refused    bool
	}{
		{"", "", false}, {"0", "0", false}, {"1-2", "1,2", false}, {"1,2,3", "1-3", false}, {"01,+3", "1,3", false},
		{"7-12,20", "7-9", false}, {"9,10", "9", false}, {"0-99999999999", "0-9", false},
		{"1-1", "1", true}, {"2,1", "1,2", true}, {"1,1", "1", true},
		{"1-5,2-3", "1-5", true}, {"1,", "1", true}, {"-1", "", true},
		{"1, 2", "1", true}, {"3-1,5", "5", true}, {"1-3-5", "1-3", true},
		{"0,x,2", "0,2", true}, {"1-x", "", true}, {"1,10,2", "1", true},
	}
	for _, c := range cases {
		if s, err := indexset.Parse(c.text, 10); s.String() != c.want || (err != nil) != c.refused {
			t.Errorf("%q reads as %q, %v", c.text, s, err)
		}
	}
	if _, err := indexset.Parse("1,x,y",
		10); fmt.Sprint(err) != `item "x" is not an index or a range above the item before it` {
		t.Error(err)
	}
}

func TestTwoBillionIndexesCostNothing(t *testing.T) {
	s, err := indexset.Parse("0-5,7-2147483645", math.MaxInt32)
	if got := slices.Collect(s.Missing(math.MaxInt32)); err != nil ||
		s.Len() != math.MaxInt32-2 || !slices.Equal(got, []int32{6, math.MaxInt32 - 1}) {
		t.Errorf("%d indexes, missing %v, %v", s.Len(), got, err)
	}
}

func TestAgreesWithAMap(t *testing.T) {
	const limit = 16
	draw := func(t *rapid.T) (s indexset.Set, has map[int32]bool) {
		has = map[int32]bool{}
		for _, index := range slices.Sorted(
			slices.Values(rapid.SliceOfN(rapid.Int32Range(0, limit-1), 0, 24).Draw(t, "indexes"))) {
			s, has[index] = s.Append(index), true
		}
		return s, has
	}
	rapid.Check(t, func(t *rapid.T) {
		a, inA := draw(t)
		b, inB := draw(t)
		either, onlyA := maps.Clone(inA), maps.Clone(inA)
		maps.Copy(either, inB)
		maps.DeleteFunc(onlyA, func(index int32, _ bool) bool { return inB[index] })
		for i, s := range []indexset.Set{a.Union(b), a.Without(b), a} {
			want := []map[int32]bool{either, onlyA, inA}[i]
			missing := slices.Collect(s.Missing(limit))
			for index := range int32(limit + 1) {
				if s.Has(index) != want[index] || (index < limit && slices.Contains(missing, index) == want[index]) {
					t.Fatalf("set %d is %s, and wrong about %d", i, s, index)
				}
			}
			if again, err := indexset.Parse(s.String(), limit); err != nil ||
				!slices.Equal(again, s) || int(s.Len()) != len(want) {
				t.Fatalf("set %d is %#v, read back %#v, %v", i, s, again, err)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("0,1,3-5,9", int32(7))
	f.Add("5-2,,2147483646-2147483648", int32(math.MaxInt32))
	f.Fuzz(func(t *testing.T, text string, limit int32) {
		s, _ := indexset.Parse(text, limit)
		again, err := indexset.Parse(s.String(), limit)
		if diff := cmp.Diff(s.String(), again.String()); diff != "" || err != nil || s.Len() < 0 || s.Len() > max(limit, 0) {
			t.Errorf("%q: %d indexes, %v\n%s", text, s.Len(), err, diff)
		}
	})
}
