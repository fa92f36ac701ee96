package kit

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestExpectations(t *testing.T) {
	tracked := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Finalizers: []string{"ours"}}}
	terminating := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: &metav1.Time{}}}
	type unmet struct{ CacheBehind, Releasing bool }
	cases := []struct {
		name   string
		verb   verb
		err    error
		cached *corev1.Pod
		after  time.Duration
		want   unmet
	}{
		{"a create not yet seen", created, nil, nil, 0, unmet{CacheBehind: true}},
		{"a create seen", created, nil, tracked, 0, unmet{}},
		{"a create that failed", created, errors.New("quota"), nil, 0, unmet{}},
		{"a create never seen", created, nil, nil, expectationTimeout, unmet{}},
		{"a delete not yet seen", deleted, nil, tracked, 0, unmet{CacheBehind: true}},
		{"a delete begun", deleted, nil, terminating, 0, unmet{}},
		{"a delete done", deleted, nil, nil, 0, unmet{}},
		{"a release not yet seen", released, nil, tracked, 0, unmet{Releasing: true}},
		{"a release seen", released, nil, terminating, 0, unmet{}},
	}
	for _, c := range cases {
		var e expectations
		var got unmet
		err := e.note(c.verb, tracked, c.err)
		got.CacheBehind, got.Releasing = e.unmet(func(*corev1.Pod) *corev1.Pod {
			return c.cached
		}, "ours", time.Now().Add(c.after))
		if diff := cmp.Diff(c.want, got); diff != "" || !errors.Is(err, c.err) {
			t.Errorf("%s: %v (-want +got):\n%s", c.name, err, diff)
		}
	}
}
