package policytest

import (
	"fmt"
	"strings"
	"time"

	"github.com/jobverdict/jobverdict/policy/cause"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
)

// Event generates an Event about the Pod, from between its creation and that time. Some
// have a count and some a series. It need not fit the Pod's state, since Events arrive late.
func Event(pod *corev1.Pod, now time.Time) *rapid.Generator[*corev1.Event] {
	return rapid.Custom(func(t *rapid.T) *corev1.Event {
		const main = "spec.containers{main}"
		told := oneOf(t, "event", []struct{ reason, fieldPath, message string }{
			{"FailedMount", "", `MountVolume.SetUp failed for volume "v" : secret "token" not found`},
			{"Pulling", main, `Pulling image "app"`},
			{"Unhealthy", main, "Liveness probe failed: no answer"},
			{"Killing", main, "Container main failed liveness probe"},
			{"FailedCreatePodSandBox", "", "Failed to create pod sandbox: no IP addresses available in range set"},
			{"FailedMount", "", "Unable to attach or mount volumes: timed out waiting for the condition"},
			{"Failed", main, `Failed to pull image "app": 503 Service Unavailable`},
			{"Pulled", main, `Successfully pulled image "app"`},
			{"FailedPostStartHook", main, "PostStartHook failed"},
			{"TriggeredScaleUp", "", "pod triggered scale-up"},
			{"ScaleDown", "", "deleting pod for node scale down"},
			{"Started", main, "Started container main"},
			{"Evicted", "", lowOnMemory},
			{"Evict", "", "Pod is evicted, because of preempt"},
			{"NotTriggerScaleUp", "", "pod didn't trigger scale-up: 1 max node group size reached"},
			{"FailedPrepareDynamicResources", "", "Failed to prepare " +
				"dynamic resources: DRA driver gpu.example.com is not registered"},
		}...)
		event := eventAbout(t, "Pod", pod, now)
		event.Reason, event.InvolvedObject.FieldPath, event.Message = told.reason, told.fieldPath, told.message
		return event
	})
}

func jobEvent(t *rapid.T, job *batchv1.Job, now time.Time) *corev1.Event {
	event := eventAbout(t, "Job", job, now)
	event.Reason, event.Message, _ = strings.Cut(oneOf(t, "event",
		"FailedCreate exceeded quota: q", `FailedCreate violates PodSecurity "restricted:latest"`,
		`FailedCreate failed calling webhook "w"`,
		"SuccessfulCreate Created pod: "+job.Name+
			"-1", "Stopped Preempted to accommodate a workload", "Stopped The workload is deactivated",
	), " ")
	return event
}

func nodeEvent(t *rapid.T, now time.Time) *corev1.Event {
	event := eventAbout(t, "Node", &metav1.ObjectMeta{
		Name: "node", CreationTimestamp: metav1.NewTime(now.Add(-30 * time.Minute)),
	}, now)
	event.Namespace = metav1.NamespaceDefault
	event.Reason, event.Message, _ = strings.Cut(oneOf(t, "event",
		"XIDError Caught XID error, XID=79", "XIDError Caught XID error, XID=13", "SystemOOM System OOM encountered",
		"Rebooted Node node has been rebooted", "DimmFailed DIMM 3",
	), " ")
	return event
}

// catalog has the signatures that [Rules] select on.
func catalog() *cause.Catalog {
	compiled, _ := cause.Signatures{ // They are valid.
		Messages: []cause.MessageSignature{
			{Name: "throttled", MessageRegex: "429", Blame: cause.Infrastructure, Scope: cause.SharedScope},
		},
		Nodes: []cause.NodeSignature{{Name: "bad-dimm", EventReason: "DimmFailed", WithinSeconds: 900}},
	}.Compile()
	return compiled
}

func eventAbout(t *rapid.T, kind string, object metav1.Object, now time.Time) *corev1.Event {
	age := int(min(max(now.Sub(object.GetCreationTimestamp().Time), 0), time.Hour).Seconds())
	lastAgo := rapid.IntRange(0, age).Draw(t, "last seen")
	firstAgo := rapid.IntRange(lastAgo, age).Draw(t, "first seen")
	first, last := now.Add(-time.Duration(firstAgo)*time.Second), now.Add(-time.Duration(lastAgo)*time.Second)
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: object.GetNamespace(), Name: fmt.Sprintf("%s.%x", object.GetName(), first.UnixNano()),
		},
		InvolvedObject: corev1.ObjectReference{
			Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
		},
	}
	if count := rapid.Int32Range(1, 5).Draw(t, "count"); rapid.Bool().Draw(t, "series") {
		event.EventTime, event.Series = metav1.NewMicroTime(first),
			&corev1.EventSeries{Count: count, LastObservedTime: metav1.NewMicroTime(last)}
	} else {
		event.FirstTimestamp, event.LastTimestamp, event.Count = metav1.NewTime(first), metav1.NewTime(last), count
	}
	return event
}

// Node generates the Node that every bound [Pod] is on. It may be ready, not ready,
// no longer answering, or being removed, and may report a fault of a GPU or a disk.
func Node(now time.Time) *rapid.Generator[*corev1.Node] {
	return rapid.Custom(func(t *rapid.T) *corev1.Node {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node", UID: "node-uid"}}
		node.Status.Conditions = []corev1.NodeCondition{{
			Type: corev1.NodeReady, Status: oneOf(t, "ready", corev1.ConditionTrue,
				corev1.ConditionUnknown, corev1.ConditionFalse),
			LastTransitionTime: metav1.NewTime(now.Add(-time.Duration(rapid.IntRange(0, 1800).Draw(t, "since")) * time.Second)),
		}}
		if rarely(t, "fault") {
			fault := oneOf(t, "fault", []corev1.NodeCondition{
				{Type: "XidCriticalError", Reason: `{"79":true}`}, {Type: "ReadonlyFilesystem"},
			}...)
			fault.Status, fault.LastTransitionTime = corev1.ConditionTrue, node.Status.Conditions[0].LastTransitionTime
			node.Status.Conditions = append(node.Status.Conditions, fault)
		}
		node.Status.Capacity = corev1.ResourceList{
			corev1.ResourceMemory: resource.MustParse("16Gi"), gpu: resource.MustParse("8"),
		}
		node.Status.Allocatable = node.Status.Capacity.DeepCopy()
		if rarely(t, "being removed") {
			node.Spec.Taints = []corev1.Taint{{Key: "ToBeDeletedByClusterAutoscaler", Effect: corev1.TaintEffectNoSchedule}}
		}
		return node
	})
}

// Sources generates what a controller may know beside the Job and its Pods: up to
// three Events for each Pod, some for the Job and the node, perhaps the [Node], and perhaps a site's
// signatures and the logs of failed Pods. The Pods are each other's siblings.
func Sources(job *batchv1.Job, pods []*corev1.Pod, now time.Time) *rapid.Generator[cause.Sources] {
	return rapid.Custom(func(t *rapid.T) cause.Sources {
		sources := cause.Sources{Pods: pods, Nodes: rapid.SliceOfN(Node(now), 0, 1).Draw(t, "nodes")}
		for _, pod := range pods {
			sources.Events = append(sources.Events, rapid.SliceOfN(Event(pod, now), 0, 3).Draw(t, "events")...)
		}
		for range oneOf(t, "the Job's events", 0, 0, 1, 2) {
			sources.Events = append(sources.Events, jobEvent(t, job, now))
		}
		for range oneOf(t, "the node's events", 0, 0, 1, 2) {
			sources.Events = append(sources.Events, nodeEvent(t, now))
		}
		sources.AllNodes, sources.Logs = rarely(t, "all Nodes"), someLogs(t, pods)
		if rapid.Bool().Draw(t, "signatures") {
			sources.Catalog = catalog()
		}
		return sources
	})
}

// HostileSources generates [Sources] with damage: nil objects, missing UIDs, odd
// times, extreme counts, and messages that are long or full of control characters.
func HostileSources(job *batchv1.Job, pods []*corev1.Pod, now time.Time) *rapid.Generator[cause.Sources] {
	return rapid.Custom(func(t *rapid.T) cause.Sources {
		sources := Sources(job, pods, now).Draw(t, "sources")
		for _, event := range sources.Events {
			damage(t,
				func() { event.Message += garbage(t) },
				func() { event.Message = strings.Repeat("%s\x1b[2J\"", 500) + event.Message },
				func() { event.FirstTimestamp, event.LastTimestamp = oddTime(t), oddTime(t) },
				func() {
					event.Series = &corev1.EventSeries{
						Count: ptr.Deref(extreme32(t), 0), LastObservedTime: metav1.MicroTime(oddTime(t)),
					}
				},
				func() { event.InvolvedObject.FieldPath = garbage(t) },
				func() { event.InvolvedObject.UID = "" },
			)
		}
		for _, node := range sources.Nodes {
			damage(t,
				func() {
					node.Status.Conditions = []corev1.NodeCondition{
						{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, LastTransitionTime: oddTime(t)},
					}
				},
				func() {
					node.Status, node.Spec.Taints = corev1.NodeStatus{}, []corev1.Taint{{}, {Key: corev1.TaintNodeUnreachable}}
				},
				func() { node.DeletionTimestamp = ptr.To(oddTime(t)) },
				func() { node.Name = "" },
			)
		}
		for i := range sources.Logs {
			sources.Logs[i].Tail += garbage(t)
		}
		sources.Events, sources.Nodes, sources.Logs = append(sources.Events, nil),
			append(sources.Nodes, nil), append(sources.Logs, cause.Log{})
		return sources
	})
}
