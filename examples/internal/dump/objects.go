// Package dump reads the objects that kubectl get printed, in any of the shapes that it and jq give them.
package dump

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/examples/slim"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/workload"
)

// MaxBytes is the most input that is read. It fits 100,000 Pods and their Events as kubectl indents them.
const MaxBytes = 4 << 30

// GCPercent is for debug.SetGCPercent while a dump is read. Go's default would double the peak.
const GCPercent = 70

// GCPercentAfter is for judging, which adds two thirds to the memory that stays in use.
// For a large dump the collector must then work harder, to stay near the peak of the reading.
func (o *Objects) GCPercentAfter() int {
	const large, tight = 20_000, 15
	if len(o.Pods) > large {
		return tight
	}
	return GCPercent
}

// Objects is all that was read. The zero value is ready to use.
type Objects struct {
	Jobs         []*batchv1.Job
	Pods         []*corev1.Pod
	Deployments  []*appsv1.Deployment
	ReplicaSets  []*appsv1.ReplicaSet
	StatefulSets []*appsv1.StatefulSet
	DaemonSets   []*appsv1.DaemonSet
	Revisions    []*appsv1.ControllerRevision
	Events       []*corev1.Event
	Nodes        []*corev1.Node
	Ledgers      []*Ledger
	// Owners are the objects of all other kinds, such as CronJobs.
	Owners []*unstructured.Unstructured
	// Logs are added by the caller, because no dump has them.
	Logs []cause.Log
	// Notes say what the caller could not read.
	Notes []string
	// WithoutStatus are the Pods that Settle has set aside, because they have no status to judge.
	WithoutStatus []*corev1.Pod
	// FileOf names the file that each Job came from.
	FileOf map[*batchv1.Job]string
	// Deleted has the objects that are known to be gone.
	Deleted map[types.UID]bool
	// Removed has the Jobs that AddRemovedJobs has made up.
	Removed map[types.UID]bool

	file  string
	last  metav1.Object
	byUID map[types.UID]metav1.Object
	// texts has a buffer for the object at each depth, and value one for the field that was last read.
	texts [maxDepth + 1][]byte
	value json.RawMessage
}

// Ledger is what is read of the ledger controller's resource.
type Ledger struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            workload.Books `json:"status"`
}

// Read adds the objects of a file. Its errors begin with the name that is given for the file.
func (o *Objects) Read(in *input.Reader, file, name string) error {
	o.file = name
	o.makeMaps()
	err := in.Documents(file, func(decoder *json.Decoder) error {
		untyped, err := o.walk(decoder, 0)
		if err == nil && len(untyped) > 0 {
			return errors.New("an object has no kind; the dump may be cut short, or not come from kubectl get -o yaml")
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Workloads returns the number of Jobs, Deployments, StatefulSets and DaemonSets.
func (o *Objects) Workloads() int {
	return len(o.Jobs) + len(o.Deployments) + len(o.StatefulSets) + len(o.DaemonSets)
}

// Settle sorts each list by namespace and name, and keeps the latest version of each object. It drops
// what a watch saw deleted, except for Jobs and ended Pods, whose last state is what one watches for.
func (o *Objects) Settle() {
	o.Jobs, o.Events = newest(o.Jobs, nil), newest(o.Events, nil)
	o.Pods = slices.DeleteFunc(newest(o.Pods, nil), func(pod *corev1.Pod) bool {
		if o.Deleted[pod.UID] {
			// A watch shows the version from before the last finalizer was removed, which would be counted again.
			pod.Finalizers = nil
		}
		return o.Deleted[pod.UID] && !condition.HasEnded(pod)
	})
	o.Deployments, o.ReplicaSets, o.StatefulSets = newest(o.Deployments, o.Deleted),
		newest(o.ReplicaSets, o.Deleted), newest(o.StatefulSets, o.Deleted)
	o.DaemonSets, o.Revisions, o.Nodes = newest(o.DaemonSets, o.Deleted),
		newest(o.Revisions, o.Deleted), newest(o.Nodes, o.Deleted)
	o.Owners, o.Ledgers = newest(o.Owners, o.Deleted), newest(o.Ledgers, o.Deleted)
	o.Pods = slices.DeleteFunc(o.Pods, func(pod *corev1.Pod) bool {
		hasNone := reflect.ValueOf(&pod.Status).Elem().IsZero()
		if hasNone {
			o.WithoutStatus = append(o.WithoutStatus, pod)
		}
		return hasNone
	})
	o.linkJobs()
	o.byUID = map[types.UID]metav1.Object{}
	for object := range o.All() {
		o.byUID[object.GetUID()] = object
	}
	delete(o.byUID, "")
}

// All yields every object but the Events and the ControllerRevisions.
func (o *Objects) All() iter.Seq[metav1.Object] {
	return func(yield func(metav1.Object) bool) {
		_ = each(o.Pods, yield) && each(o.Jobs, yield) && each(o.Deployments, yield) && each(o.ReplicaSets, yield) &&
			each(o.StatefulSets, yield) && each(o.DaemonSets, yield) && each(o.Nodes, yield) && each(o.Owners, yield) &&
			each(o.Ledgers, yield)
	}
}

func each[O metav1.Object](objects []O, yield func(metav1.Object) bool) (goOn bool) {
	return !slices.ContainsFunc(objects, func(object O) bool { return !yield(object) })
}

func (o *Objects) add(value []byte, t metav1.TypeMeta) (err error) {
	is := func(apiVersion, kind string) bool {
		return t.Kind == kind && cmp.Or(t.APIVersion, apiVersion) == apiVersion
	}
	o.last = nil
	switch {
	case is("v1", "Pod"):
		o.last, err = decodeInto(&o.Pods, value, t.Kind)
	case is("v1", "Event"):
		o.last, err = decodeInto(&o.Events, value, t.Kind)
	case is("events.k8s.io/v1", "Event"):
		var events []*eventsv1.Event
		_, err = decodeInto(&events, value, t.Kind)
		o.Events = append(o.Events, coreEvent(events[0]))
	case is("v1", "Node"):
		o.last, err = decodeInto(&o.Nodes, value, t.Kind)
	case is("batch/v1", "Job"):
		o.last, err = decodeInto(&o.Jobs, value, t.Kind)
		o.FileOf[o.Jobs[len(o.Jobs)-1]] = o.file
	case is("apps/v1", "Deployment"):
		o.last, err = decodeInto(&o.Deployments, value, t.Kind)
	case is("apps/v1", "ReplicaSet"):
		o.last, err = decodeInto(&o.ReplicaSets, value, t.Kind)
	case is("apps/v1", "StatefulSet"):
		o.last, err = decodeInto(&o.StatefulSets, value, t.Kind)
	case is("apps/v1", "DaemonSet"):
		o.last, err = decodeInto(&o.DaemonSets, value, t.Kind)
	case is("apps/v1", "ControllerRevision"):
		o.last, err = decodeInto(&o.Revisions, value, t.Kind)
	case is("jobverdict.example.com/v1alpha1", "Ledger"):
		o.last, err = decodeInto(&o.Ledgers, value, t.Kind)
	default:
		o.last, err = o.addOwner(value, t)
	}
	return err
}

type object[T any] interface {
	*T
	metav1.Object
}

func decodeInto[T any, P object[T]](list *[]P, value []byte, kind string) (metav1.Object, error) {
	decoded := P(new(T))
	*list = append(*list, decoded)
	return finish(decoded, value, kind)
}

// addTyped is for a Pod or an Event whose larger parts have been decoded already.
func (o *Objects) addTyped(object metav1.Object, rest []byte, kind string) (err error) {
	switch typed := object.(type) {
	case *corev1.Pod:
		o.Pods = append(o.Pods, typed)
	case *corev1.Event:
		o.Events = append(o.Events, typed)
	}
	o.last, err = finish(object, rest, kind)
	return err
}

func finish(decoded metav1.Object, value []byte, kind string) (metav1.Object, error) {
	err := json.Unmarshal(value, decoded)
	decoded.SetName(cmp.Or(decoded.GetName(), decoded.GetGenerateName()))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s %s: %w", kind, decoded.GetName(), err)
	case decoded.GetName() == "" && kind != "Event": // An Event is known by the object that it is about.
		return nil, fmt.Errorf("a %s has no name; the dump may be cut short", kind)
	}
	slim.Object(decoded)
	shareTexts(decoded)
	delete(decoded.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
	return decoded, nil
}

// coreEvent gives an Event the form in which the core API serves it.
func coreEvent(e *eventsv1.Event) *corev1.Event {
	core := &corev1.Event{
		ObjectMeta: e.ObjectMeta, InvolvedObject: e.Regarding, Related: e.Related,
		Type: e.Type, Reason: e.Reason, Message: e.Note, Action: e.Action,
		Source: e.DeprecatedSource, FirstTimestamp: e.DeprecatedFirstTimestamp,
		LastTimestamp: e.DeprecatedLastTimestamp, Count: e.DeprecatedCount,
		EventTime: e.EventTime, ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
	}
	if e.Series != nil {
		core.Series = &corev1.EventSeries{Count: e.Series.Count, LastObservedTime: e.Series.LastObservedTime}
	}
	return core
}

func newest[O metav1.Object](list []O, deleted map[types.UID]bool) []O {
	byIdentity := func(a, b O) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()),
			cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(a.GetUID(), b.GetUID()))
	}
	slices.Reverse(list) // Without versions, the later in the input wins.
	slices.SortStableFunc(list, func(a, b O) int {
		older, newer := a.GetResourceVersion(), b.GetResourceVersion()
		return cmp.Or(byIdentity(a, b), cmp.Compare(len(newer), len(older)), cmp.Compare(newer, older))
	})
	list = slices.CompactFunc(list, func(a, b O) bool { return a.GetName() != "" && byIdentity(a, b) == 0 })
	return slices.DeleteFunc(list, func(o O) bool { return deleted[o.GetUID()] })
}

// Add moves in the objects of another file, which was read by itself.
func (o *Objects) Add(more *Objects) {
	o.makeMaps()
	o.Jobs, o.Pods, o.Events = append(o.Jobs, more.Jobs...), append(o.Pods, more.Pods...), append(o.Events, more.Events...)
	o.Deployments, o.ReplicaSets = append(o.Deployments, more.Deployments...), append(o.ReplicaSets, more.ReplicaSets...)
	o.StatefulSets, o.DaemonSets = append(o.StatefulSets, more.StatefulSets...), append(o.DaemonSets, more.DaemonSets...)
	o.Revisions, o.Nodes = append(o.Revisions, more.Revisions...), append(o.Nodes, more.Nodes...)
	o.Owners, o.Ledgers = append(o.Owners, more.Owners...), append(o.Ledgers, more.Ledgers...)
	maps.Copy(o.FileOf, more.FileOf)
	maps.Copy(o.Deleted, more.Deleted)
	maps.Copy(o.Removed, more.Removed)
}

func (o *Objects) makeMaps() {
	if o.FileOf == nil {
		o.FileOf, o.Deleted, o.Removed = map[*batchv1.Job]string{}, map[types.UID]bool{}, map[types.UID]bool{}
	}
}
