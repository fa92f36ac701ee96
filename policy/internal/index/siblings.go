package index

import (
	"cmp"
	"slices"
	"sort"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// imageKey has the namespace because the right to pull an image can differ between namespaces.
type imageKey struct{ namespace, image string }

func imageOf(pod *corev1.Pod, name string) imageKey {
	if container, _ := podstate.Spec(&pod.Spec, name); container != nil {
		return imageKey{pod.Namespace, container.Image}
	}
	return imageKey{}
}

func (all *contents) notePulledImages(pod *corev1.Pod) {
	for status := range podstate.Containers(pod) {
		if status.ImageID == "" && !podstate.HasRun(status) {
			continue
		}
		key := imageOf(pod, status.Name)
		if other, found := all.pulledBy[key]; key.image != "" && (!found || pod.Name < other) {
			all.pulledBy[key] = pod.Name
		}
	}
}

// PulledBy names a Pod of the same namespace that has the image of this Pod's container.
func (x Index) PulledBy(pod *corev1.Pod, container string) (name string, found bool) {
	name, found = x.all.pulledBy[imageOf(pod, container)]
	return name, found
}

// start is when a Pod last started a container, in Unix seconds.
type start struct {
	seconds int64
	pod     *corev1.Pod
}

func (all *contents) addSiblings(pods []*corev1.Pod) {
	for _, pod := range pods {
		if pod == nil {
			continue
		}
		all.notePulledImages(pod)
		if owner, seconds := metav1.GetControllerOfNoCopy(pod), podstate.LastStart(pod).Unix(); owner != nil && seconds > 0 {
			key := object{pod.Namespace, owner.UID}
			all.started[key] = append(all.started[key], start{seconds, pod})
		}
	}
	for key, starts := range all.started {
		slices.SortFunc(starts, func(a, b start) int {
			if a.seconds != b.seconds {
				return cmp.Compare(a.seconds, b.seconds)
			}
			return cmp.Or(podstate.ByName(a.pod, b.pod), podstate.CompareVersions(b.pod.ResourceVersion, a.pod.ResourceVersion))
		})
		all.started[key] = slices.CompactFunc(starts, func(a, b start) bool {
			return a.seconds == b.seconds && podstate.ByName(a.pod, b.pod) == 0
		})
	}
}

// StartedSibling returns a Pod of the same owner that started a container between the two times and that
// fits, or nil. It tries only the first few, so that a Job's Pods do not each look at all the others.
func (x Index) StartedSibling(pod *corev1.Pod, from, to time.Time, fits func(*corev1.Pod) bool) *corev1.Pod {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return nil
	}
	const tries = 128
	starts := x.all.started[object{pod.Namespace, owner.UID}]
	starts = starts[sort.Search(len(starts), func(i int) bool { return starts[i].seconds >= from.Unix() }):]
	for _, s := range starts[:min(len(starts), tries)] {
		if s.seconds <= to.Unix() && fits(s.pod) {
			return s.pod
		}
	}
	return nil
}
