package workload_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// life is the attempts of one Job, five minutes apart. In each, one Pod fails first and the others lose their peer.
type life struct {
	size  int
	isBug []bool
}

const attemptSeconds, firstAttempt = 300, -2700

// podsAt returns the Pods of the attempts from that one on, as they are at that second.
func (l life) podsAt(now, from int) string {
	var pods []string
	for attempt := from; attempt < len(l.isBug); attempt++ {
		began := firstAttempt + attempt*attemptSeconds
		for rank := 0; rank < l.size && began <= now; rank++ {
			pod, failedAt := fmt.Sprintf("a%d-r%d at=%d created running", attempt, rank, began), began+60+rank*20
			switch {
			case failedAt > now:
			case rank > 0:
				pod += fmt.Sprintf(" at=%d %s", failedAt, lostPeer)
			case l.isBug[attempt]:
				pod += fmt.Sprintf(" at=%d %s", failedAt, bug)
			default:
				pod += fmt.Sprintf(" at=%d preempted exit=143", failedAt)
			}
			pods = append(pods, pod)
		}
	}
	return strings.Join(pods, ";")
}

// The controller looks at any times. Its write may be lost, and it may forget the Pods of attempts that it has entered.
func TestLawsOfTheBooks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := life{rapid.IntRange(1, 4).Draw(t, "size"), rapid.SliceOfN(rapid.Bool(), 1, 8).Draw(t, "bugs")}
		maxCounted, metadata := rapid.IntRange(-1, 4).Draw(t, "budget"), ""
		if maxCounted >= 0 {
			metadata = budget(fmt.Sprint(maxCounted))
		}
		job := jobWith(metadata, fmt.Sprintf("parallelism: %d, completions: %[1]d", l.size))
		var books workload.Books
		bugsBy := func(now int) (bugs int) {
			for attempt, isBug := range l.isBug {
				if isBug && firstAttempt+attempt*attemptSeconds+60 <= now {
					bugs++
				}
			}
			return bugs
		}
		for now, from := firstAttempt, 0; now < 0; {
			now = min(now+rapid.IntRange(1, 400).Draw(t, "pause"), 0)
			from = rapid.IntRange(from, max(from, int(books.Counted+books.Free)-1)).Draw(t, "oldest attempt")
			in := scene{owners: job, pods: l.podsAt(now, from)}.input()
			in.Now = fixture.In(now)
			posting := enter(t, in, books)
			isPassed := maxCounted >= 0 && bugsBy(now) > maxCounted
			if len(posting.Mark)+len(posting.Delete) > 0 && !isPassed {
				t.Fatalf("%s after %d bugs", writes(posting), bugsBy(now))
			}
			if int(posting.Books.Counted) > bugsBy(now) {
				t.Fatalf("%s after %d bugs", charges(posting.Books), bugsBy(now))
			}
			if now == 0 || rapid.Bool().Draw(t, "is stored") {
				books = posting.Books
			}
		}
		if int(books.Counted) != bugsBy(0) || int(books.Counted+books.Free) != len(l.isBug) {
			t.Fatalf("the books have %s", charges(books))
		}
	})
}
