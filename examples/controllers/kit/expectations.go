package kit

import (
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// expectationTimeout frees an owner whose new Pod was removed before the cache ever showed it.
const expectationTimeout = 5 * time.Minute

// expectations are the writes to an owner's Pods that the cache has yet to show.
type expectations struct {
	mutex  sync.Mutex
	writes []write
	// refusal is why the API server refused the last Pod that was to be created. It is empty if it took that Pod.
	refusal string
}

type write struct {
	verb verb
	pod  *corev1.Pod
	at   time.Time
}

type verb int

const (
	created verb = iota
	deleted
	released
)

// note records a write if it succeeded, and passes its error on.
func (e *expectations) note(v verb, pod *corev1.Pod, err error) error {
	if err == nil {
		e.mutex.Lock()
		defer e.mutex.Unlock()
		e.writes = append(e.writes, write{v, pod, time.Now()})
	}
	return err
}

// noteRefusal leaves out the errors that say nothing about the Pod, such as a timeout.
func (e *expectations) noteRefusal(err error) {
	e.refusal = ""
	// A webhook that cannot be reached gives an internal error.
	isByAdmission := apierrors.IsForbidden(err) || apierrors.IsBadRequest(err) || apierrors.IsInternalError(err)
	if isByAdmission || apierrors.IsInvalid(err) || apierrors.IsAlreadyExists(err) {
		e.refusal = err.Error()
	}
}

// unmet forgets the writes that the cache shows, and reports which kinds are left.
func (e *expectations) unmet(
	current func(*corev1.Pod) *corev1.Pod, finalizer string, now time.Time,
) (cacheBehind, releasing bool) {
	e.writes = slices.DeleteFunc(e.writes, func(w write) bool {
		cached := current(w.pod)
		switch {
		case now.Sub(w.at) >= expectationTimeout:
			return true
		case w.verb == created:
			return cached != nil
		case w.verb == deleted:
			return cached == nil || cached.DeletionTimestamp != nil
		}
		return cached == nil || !slices.Contains(cached.Finalizers, finalizer)
	})
	for _, w := range e.writes {
		cacheBehind, releasing = cacheBehind || w.verb != released, releasing || w.verb == released
	}
	return cacheBehind, releasing
}
