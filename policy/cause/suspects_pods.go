package cause

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// trialsByNode returns each node's trials in the order that they began, with all of them recorded.
func (e Evidence) trialsByNode(pods []*corev1.Pod) map[string][]trial {
	var latest int64
	byNode, workloads := map[string][]trial{}, make(map[types.UID]*workload, len(pods)/8)
	for _, pod := range pods {
		if pod == nil || pod.Spec.NodeName == "" {
			continue
		}
		t := trial{pod: pod, began: pod.CreationTimestamp.Unix()}
		if pod.Status.StartTime != nil {
			t.began = pod.Status.StartTime.Unix()
		}
		latest = max(latest, t.began)
		var isTrial bool
		t.failed, isTrial = e.outcome(&t)
		if isTrial {
			key := workloadKey(pod)
			t.workload = workloads[key]
			if t.workload == nil {
				t.workload = &workload{}
				workloads[key] = t.workload
			}
			byNode[pod.Spec.NodeName] = append(byNode[pod.Spec.NodeName], t)
		}
	}
	for node, trials := range byNode {
		trials = slices.DeleteFunc(trials, func(t trial) bool {
			return !t.failed && t.began > latest-window.Seconds(window.ProvingNode) && t.pod.Status.Phase == corev1.PodRunning
		})
		slices.SortFunc(trials, func(a, b trial) int { return a.compare(&b) })
		trials = slices.CompactFunc(trials, func(a, b trial) bool {
			return a.began == b.began && podstate.ByName(a.pod, b.pod) == 0
		})
		for i := range trials {
			trials[i].workload.meet(&trials[i])
		}
		byNode[node] = trials
	}
	group(workloads)
	for _, trials := range byNode {
		for i := range trials {
			trials[i].record(+1)
		}
	}
	return byNode
}

// group gives each workload its family and its period.
func group(workloads map[types.UID]*workload) {
	families, periods := map[[2]string]*tally{}, map[int64]*period{}
	for _, w := range workloads {
		if w.first == nil {
			continue
		}
		family := [2]string{w.first.pod.Namespace}
		if containers := w.first.pod.Spec.Containers; len(containers) > 0 {
			family[1] = repositoryOf(containers[0].Image)
		}
		w.family, w.period = tallyOf(families, family), tallyOf(periods, w.first.began/window.Seconds(window.OnePeriod))
		w.first.period = w.period
		w.findFlukes()
	}
}

// repositoryOf drops an image's tag and digest, because each build of one program has its own.
func repositoryOf(image string) string {
	image, _, _ = strings.Cut(image, "@")
	if colon := strings.LastIndexByte(image, ':'); colon > strings.LastIndexByte(image, '/') {
		return image[:colon]
	}
	return image
}

func tallyOf[K comparable, T tally | period](tallies map[K]*T, key K) *T {
	t := tallies[key]
	if t == nil {
		t = new(T)
		tallies[key] = t
	}
	return t
}

func workloadKey(pod *corev1.Pod) types.UID {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		return cmp.Or(owner.UID, types.UID(owner.Name))
	}
	return cmp.Or(pod.UID, types.UID(pod.Name))
}

// outcome leaves out what says nothing about the node's health, such as a preemption,
// a lost peer or an image that does not exist.
func (e Evidence) outcome(t *trial) (failed, isTrial bool) {
	pod := t.pod
	if pod.Status.Phase == corev1.PodSucceeded {
		return false, true
	}
	switch c := e.Of(pod); c.Kind {
	case "":
		return false, pod.Status.Phase == corev1.PodRunning
	case ExitCode, CrashLoop, ProbeFailed, Unexplained, NodeFault:
		t.saysDeviceFault = c.Symptom == DeviceFault
		return true, !c.hasOnlyLostAPeer()
	case StartError, RuntimeError, ImagePull, ConfigError, AdmissionRejected:
		return true, c.Blame != Workload
	case SandboxNotReady:
		return true, c.Blame == Infrastructure
	default:
		return false, false
	}
}
