package condition_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/jobverdict/jobverdict/condition"
)

func decode[T any](into *T, fields string) *T {
	if err := yaml.UnmarshalStrict([]byte("{"+fields+"}"), into); err != nil {
		panic(err)
	}
	return into
}

const workload = "metadata: {name: web, uid: web, generation: 2}, " +
	"spec: {selector: {matchLabels: {app: web}}}, status: {observedGeneration: 2}"

// podsOf builds ready Pods from descriptions such as "web-0 new; web-1 old deleted".
func podsOf(descriptions string) (pods []*corev1.Pod) {
	for description := range strings.FieldsFuncSeq(descriptions, func(r rune) bool { return r == ';' }) {
		words := strings.Fields(description)
		pod := decode(&corev1.Pod{}, fmt.Sprintf(
			"metadata: {name: %s, labels: {app: web, controller-revision-hash: '%s'}}", words[0], strings.Trim(words[1], "-")))
		pod.OwnerReferences, pod.Status.Conditions = controlledBy("web"),
			[]corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		for _, word := range words[2:] {
			switch word {
			case "deleted":
				pod.DeletionTimestamp = &now
			case "unready":
				pod.Status.Conditions = nil
			case "failed":
				pod.Status.Phase = corev1.PodFailed
			case "foreign":
				pod.OwnerReferences = controlledBy("other")
			case "orphan":
				pod.OwnerReferences = nil
			default:
				pod.ResourceVersion = word
			}
		}
		pods = append(pods, pod)
	}
	return pods
}

func describe(s condition.RolloutStatus) string {
	words := []string{s.Reason}
	for _, pod := range s.OldPods {
		words = append(words, "old="+pod.Name)
	}
	for _, pod := range s.UnreadyPods {
		words = append(words, "unready="+pod.Name)
	}
	if s.Done != (s.Reason == condition.RolloutComplete) || s.Message == "" {
		words = append(words, "inconsistent")
	}
	return strings.Join(words, " ")
}

func statefulSet(spec, status string) *appsv1.StatefulSet {
	set := decode(&appsv1.StatefulSet{}, workload)
	decode(decode(&set.Spec, "replicas: 2"), spec)
	decode(decode(&set.Status, "updateRevision: new, updatedReplicas: 2, availableReplicas: 2"), status)
	return set
}

func TestStatefulSetRollout(t *testing.T) {
	const both, done, moving = "web-0 new; web-1 new", "RolloutComplete", "RolloutInProgress"
	const partition, onDelete = "updateStrategy: {rollingUpdate: {partition: 1}}",
		"updateStrategy: {type: OnDelete, rollingUpdate: {partition: 1}}"
	for _, c := range []struct{ name, spec, status, pods, want string }{
		{"done", "", "", both + "; web-2 old failed; web-3 old foreign; web-x old; other-0 old", done},
		{"not observed", "", "observedGeneration: 1", both, "GenerationNotObserved"},
		{"no revision", "", "updateRevision: ''", both, "CurrentRevisionMissing"},
		{"under way", "", "updatedReplicas: 1", "web-0 old; web-1 new", moving + " old=web-0"},
		{"not ready", "", "", "web-0 new unready; web-1 new", moving + " unready=web-0"},
		{"within minReadySeconds", "", "availableReplicas: 1", both, moving},
		{"hidden by a surplus Pod", "", "", both + "; web-2 new", moving},
		{"an old surplus Pod", "", "availableReplicas: 3", both +
			"; web-2 old deleted orphan", "PreviousGenPodsPresent old=web-2"},
		{"a current one", "", "", both + "; web-2 new unready", done},
		{"a terminating Pod is not available", "", "", "web-0 new deleted; web-1 new", moving},
		{"held back", partition, "updatedReplicas: 1", "web-0 old; web-1 new", done},
		{"but not above the partition", partition, "updatedReplicas: 0", "web-0 old; web-1 old", moving + " old=web-1"},
		{"counted from the first ordinal", partition + ", ordinals: {start: 5}", "updatedReplicas: 1",
			"web-4 old unready; web-5 old; web-6 new", "PreviousGenPodsPresent old=web-4"},
		{"a partition beyond the replicas", "updateStrategy: {rollingUpdate: {partition: 9}}", "updatedReplicas: 0",
			"web-0 old; web-1 old; web-2 old unready", "PreviousGenPodsPresent old=web-2"},
		{"OnDelete", onDelete, "updatedReplicas: 1", "web-0 old; web-1 new", "WaitingForPodDeletion old=web-0"},
		{"once deleted", onDelete, "updatedReplicas: 1", "web-0 old deleted; web-1 new", moving + " old=web-0"},
		{"the newer version of a Pod", "", "", both + "; web-2 old 9; web-2 old failed 10", done},
		{"a bad selector", "selector: {matchLabels: {no good: x}}", "", both, "InvalidWorkload"},
	} {
		if diff := cmp.Diff(c.want,
			describe(condition.StatefulSetRollout(statefulSet(c.spec, c.status), podsOf(c.pods)))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
	for spec, want := range map[string]string{
		"":        "Revision new is rolled out and no older Pod is left",
		partition: "Revision new is rolled out and no older Pod is left, apart from any below the partition",
	} {
		if got := condition.StatefulSetRollout(statefulSet(spec, ""), podsOf(both)).Message; got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func daemonSet(spec, status string) (*appsv1.DaemonSet, []*appsv1.ControllerRevision) {
	d := decode(&appsv1.DaemonSet{}, workload)
	d.Spec.Template = template("new", nil)
	decode(&d.Spec, spec)
	decode(decode(&d.Status, "desiredNumberScheduled: 1, updatedNumberScheduled: 1, numberAvailable: 1"), status)
	revisions := []*appsv1.ControllerRevision{nil}
	for i, r := range []struct{ hash, image, owner string }{
		{"alike", "new", "web"}, {"new", "new", "web"}, {"old", "old", "web"}, {"theirs", "new", "other"},
	} {
		revision := decode(&appsv1.ControllerRevision{Revision: int64(i)},
			fmt.Sprintf("metadata: {name: web-%s, labels: {controller-revision-hash: %[1]s}}", r.hash))
		revision.OwnerReferences = controlledBy(r.owner)
		revision.Data.Raw, _ = json.Marshal(appsv1.DaemonSet{Spec: appsv1.DaemonSetSpec{Template: template(r.image, nil)}})
		revisions = append(revisions, revision)
	}
	return d, revisions
}

func TestDaemonSetRollout(t *testing.T) {
	const done, moving, onDelete = "RolloutComplete", "RolloutInProgress", "updateStrategy: {type: OnDelete}"
	for _, c := range []struct{ name, spec, status, pods, want string }{
		{"done", "", "", "a new; b old failed; c old foreign; d -", done},
		{"no node to run on", "", "desiredNumberScheduled: 0, updatedNumberScheduled: 0, numberAvailable: 0", "", done},
		{"not observed", "", "observedGeneration: 1", "a new", "GenerationNotObserved"},
		{"the cache lacks the revision", "template: {spec: {containers: [{image: newer}]}}", "", "a new", "CurrentRevisionMissing"},
		{"a surge", "", "updatedNumberScheduled: 0", "a old; b new unready", moving + " old=a unready=b"},
		{"within minReadySeconds", "", "numberAvailable: 0", "a new", moving},
		{"an old Pod on a node that is no longer selected", "", "", "a new; b old deleted", "PreviousGenPodsPresent old=b"},
		{"OnDelete", onDelete, "updatedNumberScheduled: 0", "a old", "WaitingForPodDeletion old=a"},
		{"once replaced", onDelete, "", "a new", done},
		{"a bad selector", "selector: {matchLabels: {no good: x}}", "", "", "InvalidWorkload"},
	} {
		d, revisions := daemonSet(c.spec, c.status)
		if diff := cmp.Diff(c.want, describe(condition.DaemonSetRollout(d, revisions, podsOf(c.pods)))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
	d, revisions := daemonSet("", "")
	kept := podsOf("a old; b old")
	d.Annotations, kept[0].Labels["pod-template-generation"], kept[1].Labels["pod-template-generation"] = map[string]string{appsv1.DeprecatedTemplateGeneration: "2"}, "2", "1"
	if got := describe(condition.DaemonSetRollout(d, revisions, kept)); got != "PreviousGenPodsPresent old=b" {
		t.Errorf("a Pod of the current generation gives %s", got)
	}
	revisions[3].Data.Raw = nil
	if got := describe(condition.DaemonSetRollout(d, revisions, podsOf("a old"))); got != done {
		t.Errorf("without its data, the newest revision gives %s", got)
	}
	d.UID = ""
	if got := describe(condition.DaemonSetRollout(d, revisions,
		podsOf("a theirs foreign; b old foreign"))); got != "PreviousGenPodsPresent old=b" {
		t.Errorf("a manifest gives %s", got)
	}
}

func TestNoWorkload(t *testing.T) {
	for _, s := range []condition.RolloutStatus{
		condition.StatefulSetRollout(nil, nil), condition.DaemonSetRollout(nil, nil, nil),
		condition.DeploymentRollout(nil, nil),
	} {
		if s.Done || s.Condition().Status != metav1.ConditionUnknown {
			t.Errorf("%+v", s)
		}
	}
}

func TestAnOldPodPastItsGracePeriod(t *testing.T) {
	const waiting = "Waiting for 3 Pod(s) of older revisions to end, such as a. Old Pod c is "
	const within, past = waiting + "terminating, and its grace period runs until 2026-01-10T10:59:00Z", waiting +
		"stuck terminating past its grace period, which ended at 2026-01-10T10:59:00Z"
	d, revisions := daemonSet("", "")
	pods := podsOf("a old; b old deleted; c old deleted; d new")
	ended := metav1.NewTime(now.Add(-time.Minute))
	pods[2].DeletionTimestamp = &ended
	s := condition.DaemonSetRollout(d, revisions, pods)
	got := []string{s.Message, s.At(ended.Time).Message, s.At(now.Time).Message}
	for _, timestamp := range []*metav1.Time{
		&pods[3].CreationTimestamp, &pods[3].Status.Conditions[0].LastTransitionTime,
	} {
		*timestamp = now
		got = append(got, condition.DaemonSetRollout(d, revisions, pods).Message)
		*timestamp = metav1.Time{}
	}
	if diff := cmp.Diff([]string{within, within, past, past, past}, got); diff != "" {
		t.Error(diff)
	}
}

// The statuses are what the controllers would count for these Pods.
func TestDoneMeansAvailableAndNoOldPod(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start, replicas, partition := rapid.IntRange(0, 2).Draw(t, "start"),
			rapid.IntRange(0, 3).Draw(t, "replicas"), rapid.IntRange(0, 4).Draw(t, "partition")
		strategy := rapid.SampledFrom([]string{"RollingUpdate", "OnDelete"}).Draw(t, "strategy")
		var descriptions []string
		var updated, available, good, old, oldAnywhere int
		for ordinal := range 6 {
			state := rapid.SampledFrom([]string{
				"", "", "new", "new", "new", "old", "new fresh", "new unready", "new deleted", "old deleted",
			}).Draw(t, "pod")
			if state == "" {
				continue
			}
			descriptions = append(descriptions, fmt.Sprintf("web-%d %s", ordinal, strings.TrimSuffix(state, " fresh")))
			wanted := ordinal >= start && ordinal < start+replicas
			heldBack := wanted && ordinal < start+partition && strategy == "RollingUpdate"
			count := func(n *int, holds bool) {
				if holds {
					*n++
				}
			}
			count(&updated, strings.HasPrefix(state, "new") && state != "new deleted")
			count(&available, state != "new fresh" && state != "new unready") // "fresh" is within minReadySeconds
			count(&good, wanted && (state == "new" || (heldBack && state == "old")))
			count(&old, strings.HasPrefix(state, "old") && !heldBack)
			count(&oldAnywhere, strings.HasPrefix(state, "old"))
		}
		set := statefulSet(
			fmt.Sprintf("replicas: %d, ordinals: {start: %d}, updateStrategy: {type: %s, rollingUpdate: {partition: %d}}",
				replicas, start, strategy, partition),
			fmt.Sprintf("updatedReplicas: %d, availableReplicas: %d", updated, available))
		pods := podsOf(strings.Join(descriptions, ";"))
		s := condition.StatefulSetRollout(set, pods)
		isReallyDone := good == replicas && old == 0
		if (s.Done && !isReallyDone) || len(s.OldPods) != old || (isReallyDone && len(pods) == replicas && !s.Done) {
			t.Fatalf("%v: %s", descriptions, describe(s))
		}
		d, revisions := daemonSet("", "")
		ofDaemons := condition.DaemonSetRollout(d, revisions, pods)
		if ofDaemons.Done != (oldAnywhere == 0) {
			t.Fatalf("%v: %s", descriptions, describe(ofDaemons))
		}
		pods = rapid.Permutation(slices.Concat(pods, pods, []*corev1.Pod{nil})).Draw(t, "order")
		if !cmp.Equal(s, condition.StatefulSetRollout(set, pods)) ||
			!cmp.Equal(ofDaemons, condition.DaemonSetRollout(d, rapid.Permutation(revisions).Draw(t, "revisions"), pods)) {
			t.Fatal("the order made a difference")
		}
	})
}
