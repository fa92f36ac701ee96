package cause

import (
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Sources are the objects that can say more about a Pod than the Pod itself does.
// Each list is optional, may be in any order, and may hold objects that have nothing to do with the Pod.
type Sources struct {
	// Events are those of the core API. It also serves the Events that were written through events.k8s.io.
	Events []*corev1.Event
	Nodes  []*corev1.Node
	// Pods are the siblings of the Pods that you will ask about, such as all the Pods of a Job.
	Pods []*corev1.Pod
}

// Evidence is an index of [Sources]. The zero value knows nothing, and gives the same answers as [Of].
//
// It never changes, so goroutines may share one. It cannot be compared. It points to
// the objects that it was gathered from, so do not change those while you use it.
//
// Events get lost, merged, delayed and expired. So only what is there counts:
// a missing Event or Node means nothing.
type Evidence struct {
	events map[types.UID][]*corev1.Event
	nodes  map[string]*corev1.Node
	// pulledBy names one Pod that has each image.
	pulledBy map[imageKey]string
}

// imageKey has the namespace because the right to pull an image can differ between namespaces.
type imageKey struct{ namespace, image string }

// Gather indexes the sources, in time that is linear in their number.
func Gather(sources Sources) Evidence {
	e := Evidence{events: map[types.UID][]*corev1.Event{}, nodes: make(map[string]*corev1.Node, len(sources.Nodes)), pulledBy: map[imageKey]string{}}
	for _, event := range sources.Events {
		if event != nil && event.InvolvedObject.UID != "" {
			e.events[event.InvolvedObject.UID] = append(e.events[event.InvolvedObject.UID], event)
		}
	}
	for _, node := range sources.Nodes {
		if node != nil && node.Name != "" && isNewer(node, e.nodes[node.Name]) {
			e.nodes[node.Name] = node
		}
	}
	for _, pod := range sources.Pods {
		if pod != nil {
			e.notePulledImages(pod)
		}
	}
	return e
}

func (e Evidence) notePulledImages(pod *corev1.Pod) {
	for status := range podstate.Containers(pod) {
		if status.ImageID == "" && !hasRun(status) {
			continue
		}
		key := imageOf(pod, status.Name)
		if other, found := e.pulledBy[key]; key.image != "" && (!found || pod.Name < other) {
			e.pulledBy[key] = pod.Name
		}
	}
}

func imageOf(pod *corev1.Pod, name string) imageKey {
	if container, _ := podstate.Spec(&pod.Spec, name); container != nil {
		return imageKey{pod.Namespace, container.Image}
	}
	return imageKey{}
}

// Of returns the Pod's cause as [Of] does, and adds what the evidence proves. It reads only that Pod's own Events.
//
// For a Pending Pod it sets Reason, Message and Blame, and leaves the Kind alone.
// A missing volume is SandboxNotReady with the reason FailedMount. An error is
// over once an Event shows a later step, such as Pulling after FailedMount.
//
// For other Pods it can also change the Kind. An exit becomes ProbeFailed or
// HookFailed if the kubelet killed the container for that. A running Pod is
// NodeLost if its Node has stopped answering. A plain delete becomes Drained if
// the Node is being removed. It gives way to a container's failure if a Killing
// Event shows that the failure came first.
func (e Evidence) Of(pod *corev1.Pod) Cause {
	c := Of(pod)
	if e.events == nil || pod == nil || pod.Status.Phase == corev1.PodSucceeded {
		return c
	}
	if c.Kind == Deleted {
		e.restoreOwnFailure(pod, &c)
	}
	kind := c.Kind
	switch kind {
	case Unschedulable:
		e.explainScheduling(pod, &c)
	case SandboxNotReady, Starting:
		e.explainStart(pod, &c)
	case ImagePull:
		e.explainPull(pod, &c)
	case ExitCode, CrashLoop, RuntimeError:
		e.explainKill(pod, &c)
	case Deleted:
		e.explainDeletion(pod, &c)
	default:
	}
	e.explainSilence(pod, &c)
	if isWaitingToStart(pod) {
		c.Kind = kind
	}
	return c
}

func isWaitingToStart(pod *corev1.Pod) bool {
	return podstate.IsPending(pod) && pod.DeletionTimestamp == nil
}
