package backoff_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/backoff"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
)

func TestDelay(t *testing.T) {
	const s = time.Second
	cases := []struct {
		curve backoff.Curve
		want  map[int32]time.Duration
	}{
		{backoff.Curve{}, map[int32]time.Duration{
			-1: 0, 0: 0, 1: 10 * s, 2: 20 * s, 6: 320 * s, 7: 600 * s, 64: 600 * s, math.MaxInt32: 600 * s,
		}},
		{backoff.Curve{Base: 5 * s, Max: 21 * s}, map[int32]time.Duration{1: 5 * s, 3: 20 * s, 4: 21 * s}},
		{backoff.Curve{Base: 5, Max: 21}, map[int32]time.Duration{3: 20, 4: 21}},
		{backoff.Curve{Base: -s, Max: 3 * s}, map[int32]time.Duration{1: 3 * s}},
		{backoff.Curve{Base: 1, Max: math.MaxInt64}, map[int32]time.Duration{63: 1 << 62, 64: math.MaxInt64}},
	}
	for _, c := range cases {
		for failures, want := range c.want {
			if got := c.curve.Delay(failures); got != want {
				t.Errorf("%+v after %d failures: %v, want %v", c.curve, failures, got, want)
			}
		}
	}
}

func at(seconds int64) time.Time { return time.Unix(seconds, 0) }

func endedAt(seconds ...int64) (pods []*corev1.Pod) {
	for i, end := range seconds {
		pods = append(pods, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			Name: fmt.Sprint(i), CreationTimestamp: metav1.NewTime(at(end)),
		}})
	}
	return pods
}

func TestStreak(t *testing.T) {
	streak := func(failures int32, last int64) backoff.Streak {
		return backoff.Streak{Failures: failures, Last: at(last)}
	}
	cases := []struct {
		name              string
		before            backoff.Streak
		succeeded, failed []*corev1.Pod
		want              backoff.Streak
	}{
		{"nothing new", streak(2, 50), nil, []*corev1.Pod{nil}, streak(2, 50)},
		{"failures add up", streak(2, 50), nil, endedAt(60, 80, 70), streak(5, 80)},
		{"an earlier failure sets the time all the same", streak(2, 50), nil, endedAt(10), streak(3, 10)},
		{"a success ends it, however old", streak(2, 50), endedAt(10), nil, backoff.Streak{}},
		{"only failures strictly after the last success", streak(2,
			50), endedAt(70, 60), endedAt(65, 70, 90, 71), streak(2, 90)},
		{"a failure with no time", streak(2, 50), nil, []*corev1.Pod{{}}, backoff.Streak{Failures: 3}},
		{"it saturates", streak(math.MaxInt32, 50), nil, endedAt(60), streak(math.MaxInt32, 60)},
	}
	for _, c := range cases {
		if diff := cmp.Diff(c.want, c.before.After(c.succeeded, c.failed)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}

func TestRetryAt(t *testing.T) {
	for streak, want := range map[backoff.Streak]time.Time{
		{Failures: 2, Last: at(50)}: at(70), {Last: at(50)}: {}, {Failures: 1}: {},
	} {
		if got := (backoff.Curve{}).RetryAt(streak); !got.Equal(want) {
			t.Errorf("%+v: %v, want %v", streak, got, want)
		}
	}
}

func TestDelayNeverShrinks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		curve := backoff.Curve{
			Base: time.Duration(rapid.Int64().Draw(t, "base")), Max: time.Duration(rapid.Int64().Draw(t, "max")),
		}
		fewer := rapid.Int32().Draw(t, "fewer")
		more := rapid.Int32Min(fewer).Draw(t, "more")
		if a, b := curve.Delay(fewer), curve.Delay(more); a < 0 || b < a || (curve.Max > 0 && b > curve.Max) {
			t.Fatalf("%v, then %v", a, b)
		}
	})
}

func TestStreakIgnoresOrderAndCopies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ends := rapid.SliceOfN(rapid.Int64Range(1, 9), 0, 4)
		succeeded, failed := endedAt(ends.Draw(t, "succeeded")...), endedAt(ends.Draw(t, "failed")...)
		shuffled := func(pods []*corev1.Pod) []*corev1.Pod {
			return rapid.Permutation(slices.Concat(pods, pods)).Draw(t, "order")
		}
		if diff := cmp.Diff(backoff.Streak{}.After(succeeded, failed),
			backoff.Streak{}.After(shuffled(succeeded), shuffled(failed))); diff != "" {
			t.Fatal(diff)
		}
	})
}
