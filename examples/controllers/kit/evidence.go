package kit

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// sources are the informers' own stores, which are read without copying. They lack what the role does not allow.
type sources struct {
	// events has one store for the cluster, or one for each namespace.
	events      []toolscache.Indexer
	nodes       toolscache.Indexer
	mayReadLogs bool
}

// Evidence gathers what is known about the Pods, which are each other's siblings. The owner may be nil.
//
// It has the Events of the owner's Pods that are gone, if their names begin with the owner's name.
// It fetches the logs that the library wants, once for each run, and in rounds until one shows the culprit. That can
// take 15 seconds. If logs are then still missing, it brings the owner's request back at once.
func (k *Kit) Evidence(ctx context.Context, owner metav1.Object, pods []*corev1.Pod) cause.Evidence {
	if k.options.WithoutEvidence && k.options.Catalog == nil {
		return cause.Evidence{}
	}
	if owner == nil {
		evidence, _ := k.gather(ctx, nil, pods)
		return evidence
	}
	evidence, hasAllLogs := k.gather(ctx, []metav1.Object{owner}, pods)
	if !hasAllLogs {
		k.wakeAfter(types.NamespacedName{Namespace: owner.GetNamespace(), Name: owner.GetName()}, time.Millisecond)
	}
	return evidence
}

// Cluster gathers what is known about all the Nodes, which it also returns. It reads no logs.
// The Nodes are the cache's own, and must not be changed.
func (k *Kit) Cluster(ctx context.Context, pods []*corev1.Pod) (cause.Evidence, []*corev1.Node) {
	from := k.sourcesFor(ctx, sets.New(metav1.NamespaceDefault))
	all := cause.Sources{Pods: pods, Events: from.eventsUnder(nodeKey("")), Catalog: k.options.Catalog}
	from.addAllNodes(&all)
	return cause.Gather(all), all.Nodes
}

func (k *Kit) gather(
	ctx context.Context, owners []metav1.Object, pods []*corev1.Pod,
) (_ cause.Evidence, hasAllLogs bool) {
	namespaces := sets.New[string]()
	for _, owner := range owners {
		namespaces.Insert(owner.GetNamespace())
	}
	for _, pod := range pods {
		namespaces.Insert(pod.Namespace)
	}
	from := k.sourcesFor(ctx, namespaces)
	all := from.about(owners, pods)
	all.Catalog = k.options.Catalog
	if !from.mayReadLogs {
		return cause.Gather(all), true
	}
	return k.logs.addLogs(ctx, all)
}

func (s *sources) about(owners []metav1.Object, pods []*corev1.Pod) cause.Sources {
	all, nodeNames, keys, needsAllNodes := cause.Sources{Pods: pods}, sets.New[string](), sets.New[string](), false
	for _, pod := range pods {
		keys.Insert(string(pod.UID), string(controllerOf(pod).UID), sharedKey(pod.Namespace))
		nodeNames.Insert(pod.Spec.NodeName)
		scheduled, _ := condition.OfPod(pod, corev1.PodScheduled)
		needsAllNodes = needsAllNodes || scheduled.Status == corev1.ConditionFalse
	}
	for _, owner := range owners {
		keys.Insert(string(owner.GetUID()), sharedKey(owner.GetNamespace()))
		for _, ev := range s.eventsUnder(stemKey(owner.GetNamespace(), owner.GetName())) {
			if !keys.Has(string(ev.InvolvedObject.UID)) {
				keys.Insert(string(ev.InvolvedObject.UID))
				needsAllNodes = true
			}
		}
	}
	for name := range nodeNames.Delete("") {
		node := s.node(name)
		_, isSilent := condition.SilentSince(node)
		all.Nodes, needsAllNodes = append(all.Nodes, node), needsAllNodes || node == nil || isSilent
	}
	// Only the whole list shows whether a Node was deleted, whether its zone is down, and where a Pod could run.
	if needsAllNodes {
		s.addAllNodes(&all)
		keys.Insert(nodeKey(""))
	} else {
		for name := range nodeNames {
			keys.Insert(nodeKey(name))
		}
	}
	for key := range keys {
		all.Events = append(all.Events, s.eventsUnder(key)...)
	}
	return all
}

func (s *sources) addAllNodes(to *cause.Sources) {
	if s.nodes == nil {
		return
	}
	to.Nodes, to.AllNodes = nil, true
	for _, node := range s.nodes.List() {
		to.Nodes = append(to.Nodes, node.(*corev1.Node))
	}
}

func (s *sources) node(name string) *corev1.Node {
	if s.nodes == nil {
		return nil
	}
	cached, _, _ := s.nodes.GetByKey(name) // A store in memory cannot fail.
	node, _ := cached.(*corev1.Node)
	return node
}

func (s *sources) eventsUnder(key string) (events []*corev1.Event) {
	for _, store := range s.events {
		events = append(events, listBy[*corev1.Event](store, eventIndex, key)...)
	}
	return events
}

// eventIndex has most Events under their object's UID. The other keys follow.
const eventIndex = "jobverdict"

// nodeKey with no name stands for all Nodes.
func nodeKey(name string) string { return "node/" + name }

// sharedKey has the few Events that can tell of a Pod without being on the Pod or on its controller,
// such as a queue's on a JobSet.
func sharedKey(namespace string) string { return "namespace/" + namespace }

func stemKey(namespace, stem string) string { return "stem/" + namespace + "/" + stem }

func keysOfEvent(object any) (keys []string, _ error) {
	ev := object.(*corev1.Event)
	switch about := &ev.InvolvedObject; {
	case about.Kind == "Node":
		return []string{nodeKey(about.Name), nodeKey("")}, nil
	case about.UID == "", about.Kind == "PodGroup" && ev.Reason == "Evict",
		about.Kind == "JobSet" && ev.Reason == "Stopped":
		return []string{sharedKey(ev.Namespace)}, nil
	case about.Kind == "Pod":
		for _, stem := range stemsOf(about.Name) {
			keys = append(keys, stemKey(ev.Namespace, stem))
		}
	}
	return append(keys, string(ev.InvolvedObject.UID)), nil
}

// stemsOf returns the names that the owner of a Pod such as train-2-worker-7 may have.
func stemsOf(podName string) (stems []string) {
	const mostSuffixes = 3
	for end := strings.LastIndexByte(podName, '-'); end > 0 &&
		len(stems) < mostSuffixes; end = strings.LastIndexByte(podName[:end], '-') {
		stems = append(stems, podName[:end])
	}
	return stems
}
