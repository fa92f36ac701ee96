package lives_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/examples/internal/testtools/lives"
	"github.com/jobverdict/jobverdict/policy/cause"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// scene is the cluster after one change. Each list is in the order that its objects appeared.
type scene struct {
	now time.Time
	// change is the JSON that led to the scene. It begins with "gone " if the object was removed.
	change       string
	jobs         []*batchv1.Job
	pods         []*corev1.Pod
	events       []*corev1.Event
	nodes        []*corev1.Node
	deployments  []*appsv1.Deployment
	replicaSets  []*appsv1.ReplicaSet
	statefulSets []*appsv1.StatefulSet
	daemonSets   []*appsv1.DaemonSet
	revisions    []*appsv1.ControllerRevision
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func replay(t *testing.T, name string) (scenes []scene) {
	recording, err := lives.Load("testdata/" + name + ".json.gz")
	must(t, err)
	var s scene
	for _, change := range recording.Changes {
		s.change = string(change.Object)
		if change.Gone {
			s.change = "gone " + s.change
		}
		if change.At.After(s.now) {
			s.now = change.At
		}
		var head metav1.TypeMeta
		must(t, json.Unmarshal(change.Object, &head))
		switch head.Kind {
		case "Job":
			apply(t, &s.jobs, change)
		case "Pod":
			if change.Gone && len(s.jobs) > 0 { // A Job's Pod stays, as if another finalizer held it.
				change.Gone, change.Object = false, bytes.ReplaceAll(change.Object,
					[]byte(batchv1.JobTrackingFinalizer), []byte("example.com/hold"))
			}
			apply(t, &s.pods, change)
		case "Event":
			apply(t, &s.events, change)
		case "Node":
			apply(t, &s.nodes, change)
		case "Deployment":
			apply(t, &s.deployments, change)
		case "ReplicaSet":
			apply(t, &s.replicaSets, change)
		case "StatefulSet":
			apply(t, &s.statefulSets, change)
		case "DaemonSet":
			apply(t, &s.daemonSets, change)
		case "ControllerRevision":
			apply(t, &s.revisions, change)
		}
		scenes = append(scenes, s)
	}
	s.now, s.change = recording.End, ""
	return append(scenes, s)
}

// apply replaces the list, so that earlier scenes stay as they were.
func apply[T metav1.Object](t *testing.T, list *[]T, change lives.Change) {
	var object T
	must(t, json.Unmarshal(change.Object, &object))
	*list = slices.Clone(*list)
	i := slices.IndexFunc(*list, func(other T) bool { return other.GetUID() == object.GetUID() })
	if i < 0 {
		i, *list = len(*list), append(*list, object)
	}
	(*list)[i] = object
	if change.Gone {
		*list = slices.Delete(*list, i, i+1)
	}
}

// before returns the scenes up to the first change that matches, or all of them for an empty expression.
func before(t *testing.T, scenes []scene, expression string) []scene {
	if expression == "" {
		return scenes
	}
	pattern := regexp.MustCompile(expression)
	i := slices.IndexFunc(scenes, func(s scene) bool { return pattern.MatchString(s.change) })
	if i < 1 {
		t.Fatalf("no change matches %s", expression)
	}
	return scenes[:i]
}

func (s scene) evidence() cause.Evidence {
	return cause.Gather(cause.Sources{Events: s.events, Nodes: s.nodes, Pods: s.pods})
}
