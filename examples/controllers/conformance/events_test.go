package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/testtools/corpus"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// side is one of two twins.
type side struct {
	*plane
	namespace, finalizer string
	// state is the last one at rest, with the writes made since.
	state corpus.State
}

// apply makes the event happen at a time in the past, and reports whether it could.
func (s *side) apply(ctx context.Context, e event, at time.Time) (applied bool, err error) {
	spec := &s.state.Job.Spec
	switch e.verb {
	case toggle:
		return true, s.patchSpec(ctx, `"suspend":%t`, !*spec.Suspend)
	case deadline:
		return true, s.patchSpec(ctx, `"activeDeadlineSeconds":0`)
	case backoffLimit:
		return true, s.patchSpec(ctx, `"backoffLimit":%d`, e.n)
	case scale:
		// A Job may not shrink below what these two name.
		if isIndexed(spec) && e.pick%2 == 0 && spec.SuccessPolicy == nil && ptr.Deref(spec.MaxFailedIndexes, 0) <= e.n {
			return true, s.patchSpec(ctx, `"parallelism":%d,"completions":%[1]d`, e.n)
		}
		return true, s.patchSpec(ctx, `"parallelism":%d`, e.n)
	case stray:
		if !isIndexed(spec) {
			return false, nil
		}
		return true, s.addPod(ctx, e.n)
	default:
		pod := s.choose(e)
		if pod == nil {
			return false, nil
		}
		return true, s.applyToPod(ctx, e, pod, at)
	}
}

func isIndexed(spec *batchv1.JobSpec) bool { return *spec.CompletionMode == batchv1.IndexedCompletion }

// sorted puts the Pods in the same order on both sides.
func (s *side) sorted(keep func(*corev1.Pod) bool) []*corev1.Pod {
	pods := only(s.state.Pods, keep)
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(corpus.Describe(a), corpus.Describe(b)) })
	return pods
}

func (s *side) choose(e event) *corev1.Pod {
	keep := isActive
	switch e.verb {
	case end:
		keep = isTerminating
	case vanish:
		keep = func(pod *corev1.Pod) bool { return !isActive(pod) }
	default:
	}
	candidates := s.sorted(keep)
	if len(candidates) == 0 {
		return nil
	}
	return candidates[e.pick%len(candidates)]
}

func (s *side) applyToPod(ctx context.Context, e event, pod *corev1.Pod, at time.Time) error {
	// The clock starts three hours ago. This is half an hour from now, since the library does not believe an hour or more.
	future := at.Add(3*time.Hour + 30*time.Minute)
	// A terminating Pod's delay counts from when it stopped being ready.
	stopping := running(corev1.ConditionFalse, at)
	switch e.verb {
	case start:
		return s.write(ctx, pod, running(corev1.ConditionTrue, at))
	case restart:
		return s.write(ctx, pod, stopping, restarted)
	case exitLate:
		return s.write(ctx, pod, exited(e.n, future, future))
	case sidecarLate:
		return s.write(ctx, pod, exited(e.n, at, future))
	case evict:
		return s.write(ctx, pod, exited(e.n, at, at),
			withCondition(corev1.DisruptionTarget, corev1.ConditionTrue, condition.TerminationByKubelet, at))
	case preempt:
		return s.deleteAfter(ctx, pod, 30, stopping,
			withCondition(corev1.DisruptionTarget, corev1.ConditionTrue, condition.PreemptionByScheduler, at))
	case remove:
		return s.deleteAfter(ctx, pod, 30, stopping)
	case vanish:
		return s.deleteAfter(ctx, pod, 0)
	default:
		return s.write(ctx, pod, exited(e.n, at, at.Add(5*time.Second)))
	}
}

func (s *side) write(ctx context.Context, pod *corev1.Pod, changes ...change) error {
	stored, err := s.report(ctx, pod, changes...)
	if err == nil {
		*pod = *stored
	}
	return err
}

func (s *side) deleteAfter(ctx context.Context, pod *corev1.Pod, grace int64, changes ...change) error {
	if len(changes) > 0 {
		if err := errors.Join(s.write(ctx, pod, changes...), s.awaitBinding(ctx, pod)); err != nil {
			return err
		}
	}
	err := s.Delete(ctx, pod.DeepCopy(), client.GracePeriodSeconds(grace))
	// Reading the Pod back could show the controller's answer already.
	pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = &metav1.Time{
		Time: time.Now().Add(time.Duration(grace) * time.Second),
	}, &grace
	if grace == 0 && !isTracked(pod) {
		s.state.Pods = only(s.state.Pods, func(other *corev1.Pod) bool { return other != pod })
	}
	return err
}

// awaitBinding waits for the watch to show the Pod bound. Under load, a delete
// right after the binding has been seen to get no grace period, as if it were not.
func (s *side) awaitBinding(ctx context.Context, pod *corev1.Pod) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond,
		patienceUnderLoad, true, func(ctx context.Context) (bool, error) {
			var cached corev1.Pod
			err := s.cache.Get(ctx, client.ObjectKeyFromObject(pod), &cached)
			return cached.Spec.NodeName != "", err
		})
}

func (s *side) patchSpec(ctx context.Context, format string, args ...any) error {
	patch := `{"spec":{` + fmt.Sprintf(format, args...) + `}}`
	return s.Patch(ctx, s.state.Job, client.RawPatch(types.MergePatchType, []byte(patch)))
}

func (s *side) addPod(ctx context.Context, index int32) error {
	job := s.state.Job
	pod := &corev1.Pod{Spec: *job.Spec.Template.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		GenerateName: "stray-", Namespace: s.namespace, Labels: job.Spec.Template.DeepCopy().Labels, Finalizers: []string{
			s.finalizer,
		},
		Annotations:     map[string]string{batchv1.JobCompletionIndexAnnotation: strconv.Itoa(int(index))},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))},
	}}
	s.state.Pods = append(s.state.Pods, pod)
	return s.Create(ctx, pod)
}

// breakTies starts Pods until no two stand equal in the deletion order, where
// Kubernetes leaves the choice to chance. A stray Pod will be unbound, so none other may be.
func (s *side) breakTies(ctx context.Context, e event, at time.Time) (wrote bool, err error) {
	if e.verb != scale && e.verb != stray {
		return false, nil
	}
	taken := map[int32]bool{-1: e.verb == stray}
	for i, pod := range s.sorted(isActive) {
		restarts := int32(-1)
		if len(pod.Status.ContainerStatuses) > 0 {
			restarts = pod.Status.ContainerStatuses[0].RestartCount
		}
		switch {
		case condition.PodHas(pod, corev1.PodReady): // each since a time of its own
		case taken[restarts]:
			if err := s.write(ctx, pod, running(corev1.ConditionTrue,
				at.Add(time.Duration(1+(i+e.pick)%11)*time.Second))); err != nil {
				return false, err
			}
			wrote = true
		default:
			taken[restarts] = true
		}
	}
	return wrote, nil
}
