package logtail_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/examples/logtail"
	"github.com/jobverdict/jobverdict/policy/cause"
)

func ExampleTail() {
	var tail logtail.Tail
	tail.Add([]byte("2026-01-10T10:00:00.5Z KeyError: 'labels'\n"))
	fmt.Print(tail.String())
	// Output: KeyError: 'labels'
}

func wanted() cause.Log {
	end := &corev1.ContainerStateTerminated{FinishedAt: metav1.Date(2026, 1, 10, 10, 0, 0, 0, time.UTC)}
	status := corev1.ContainerStatus{Name: "main", State: corev1.ContainerState{Terminated: end}}
	return cause.Log{
		Pod: &corev1.Pod{Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{status}}}, Container: "main",
	}
}

func TestWhatAKubeletAnswers(t *testing.T) {
	const stamp = "2026-01-10T10:00:00.123456789Z "
	for name, c := range map[string]struct{ answer, want string }{
		"two lines":                      {stamp + "a\n" + stamp + "b\n", "a\nb\n"},
		"a last line with no line break": {stamp + "a", "a"},
		"a kubelet that writes no times": {"a\nb\n", "a\nb\n"},
		"a line of a megabyte":           {stamp + strings.Repeat("x", 1<<20) + "end", "xxxxxxxend"},
		"an error of the kubelet": {
			"some new wording: no such file or directory", "the kubelet no longer has it, or cannot read it",
		},
		"an error after real lines": {
			stamp + "a\nfailed to read log file", "the kubelet no longer has it, or cannot read it",
		},
		"the log of a later run": {"2026-01-10T10:00:20Z a\n", "the container has run again since"},
	} {
		logs, errs := logtail.Fetch(t.Context(), []cause.Log{wanted()}, inAnHour(),
			func(_ context.Context, _ cause.Log, read func(io.Reader) error) error {
				return read(strings.NewReader(c.answer))
			})
		got := logs[0].Tail[max(len(logs[0].Tail)-10, 0):]
		if errs[0] != nil {
			got += errs[0].Error()
		}
		if got != c.want || len(logs[0].Tail) > 128<<10 {
			t.Errorf("%s: %q in %d bytes, want %q", name, got, len(logs[0].Tail), c.want)
		}
	}
}

func inAnHour() time.Time { return time.Now().Add(time.Hour) }

func TestNoRequestBeginsOnceTheTimeIsUp(t *testing.T) {
	if logs, errs := logtail.Fetch(t.Context(), []cause.Log{wanted()}, time.Time{}, nil); len(logs)+len(errs) > 0 {
		t.Error(logs, errs)
	}
}

func TestADeadNodeCostsOnlyItsOwnLog(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	many := slices.Repeat([]cause.Log{wanted()}, 100)
	many[0].Container = "on a dead node"
	var answered atomic.Int32
	logs, errs := logtail.Fetch(ctx, many, inAnHour(),
		func(ctx context.Context, log cause.Log, read func(io.Reader) error) error {
			if log.Container != "main" {
				<-ctx.Done()
				return ctx.Err()
			}
			if answered.Add(1) == 99 {
				giveUp()
			}
			return read(strings.NewReader("a\n"))
		})
	if len(logs) != 100 || !strings.Contains(fmt.Sprint(errs[0]), "in time") || errors.Join(errs[1:]...) != nil {
		t.Error(len(logs), errs)
	}
}
