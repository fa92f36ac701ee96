package cause

import (
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/index"
)

// Sources are the objects that can say more about a Pod than the Pod itself does.
// Each list is optional, may be in any order, and may hold objects that have nothing to do with the Pod.
type Sources struct {
	// Events are those of the core API. It also serves the Events that were written through events.k8s.io.
	Events []*corev1.Event
	Nodes  []*corev1.Node
	// Pods are the siblings of the Pods that you will ask about, such as all the Pods of a Job.
	Pods []*corev1.Pod
	// AllNodes says that Nodes is the whole list. So if a kubelet has reported on
	// an unfinished Pod, and its Node is missing, that Node was deleted.
	AllNodes bool
	// Catalog has the site's own signatures. It may be nil.
	Catalog *Catalog
	// Logs are the ends of containers' logs. [Evidence.WantedLogs] says which to fetch.
	Logs []Log
}

// Evidence is an index of [Sources]. The zero value knows nothing, and gives the same answers as [Of].
//
// It never changes, so goroutines may share one. It cannot be compared. It points to
// the objects that it was gathered from, so do not change those while you use it.
//
// Events get lost, merged, delayed and expired. So only what is there counts:
// a missing Event means nothing, and so does a missing Node unless AllNodes is set.
// An Event counts only if it names the object's UID and is stored in the object's namespace.
type Evidence finding.Sealed[finder]

// Gather indexes the sources, in time that is linear in their number.
func Gather(sources Sources) Evidence {
	catalog := ptr.Deref(sources.Catalog, Catalog{}).compiled
	logs := make([]index.Log, len(sources.Logs))
	for i, log := range sources.Logs {
		logs[i] = index.Log(log)
	}
	r := finder{Index: index.New(index.Sources{
		Events: sources.Events, Nodes: sources.Nodes, Pods: sources.Pods,
		AllNodes: sources.AllNodes, Catalog: catalog, Logs: logs,
	})}
	plain, pods := r.evidence(), slices.Clone(sources.Pods)
	r.suspects = sync.OnceValue(func() []Suspect { return plain.Suspects(pods) })
	return r.evidence()
}

func (e Evidence) index() index.Index { return finding.Open(e).Index }

// Of returns the Pod's cause as [Of] does, and adds what the evidence proves.
//
// For a Pending Pod it sets Reason, Message and Blame, and leaves the Kind alone.
// A missing volume is SandboxNotReady with the reason FailedMount. An error is
// over once an Event shows a later step, such as Pulling after FailedMount.
//
// For other Pods it can also change the Kind. An exit becomes ProbeFailed or
// HookFailed if the kubelet killed the container for that. A running Pod is
// NodeLost if its Node has stopped answering. A plain delete becomes Drained if
// the Node is being removed. It gives way to a container's failure if a Killing
// Event shows that the failure came first. It becomes Preempted if a queue stopped the Pod's owner.
//
// Last it decides the blame, by the first of these that proves one: the site's own
// signatures, a fault that the Node reports, and how the Pod's siblings fare on other
// nodes. A Node that has stopped answering overrules them all, because the rest may be stale.
func (e Evidence) Of(pod *corev1.Pod) Cause { return e.of(pod, true) }

func (e Evidence) of(pod *corev1.Pod, readsOutput bool) Cause {
	c := read(pod)
	hasEvidence := !e.index().IsZero() && pod != nil && pod.Status.Phase != corev1.PodSucceeded
	// The causes cannot be ranked on one scale, so each stage takes the last one's answer and may replace it.
	if hasEvidence {
		c = e.reorder(pod, c)
		c = e.refine(pod, c)
	}
	if readsOutput {
		c = e.withOutput(pod, c)
	}
	if !hasEvidence {
		return c
	}
	c = e.attribute(pod, c)
	if c.Kind != "" {
		c.finish()
	}
	return c
}

func (e Evidence) eventsOf(pod *corev1.Pod) []*corev1.Event {
	return e.index().Events(pod.Namespace, pod.UID)
}

// nodeAt returns the Pod's Node, unless that was created after the time. It is then another machine of the same name.
func (e Evidence) nodeAt(pod *corev1.Pod, t time.Time) *corev1.Node {
	node := e.index().Node(pod.Spec.NodeName)
	if node == nil || precedes(t, node.CreationTimestamp.Time) {
		return nil
	}
	return node
}
