package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jobverdict/jobverdict/examples/internal/input"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// objects is all that was read, by namespace and name, with each object once.
type objects struct {
	jobs        []*batchv1.Job
	pods        []*corev1.Pod
	deployments []*appsv1.Deployment
	sets        []*appsv1.ReplicaSet
	fileOf      map[*batchv1.Job]string
	// skipped counts the other kinds. They are reported, so that a mistyped kind does not pass unseen.
	skipped map[string]int
}

func load(files []string, stdin io.Reader, limit int64) (*objects, error) {
	if len(files) == 0 {
		files = []string{"-"}
	}
	all, in := &objects{fileOf: map[*batchv1.Job]string{}, skipped: map[string]int{}}, &input.Reader{Stdin: stdin, Limit: limit}
	var names []string
	for _, file := range files {
		name := file
		if file == "-" {
			name = "standard input"
		}
		names = append(names, name)
		documents, err := in.Documents(file)
		if err == nil {
			err = all.addEach(documents, metav1.TypeMeta{}, name, "document")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if len(all.jobs)+len(all.pods)+len(all.deployments) == 0 {
		return nil, fmt.Errorf("%s: there is no Job, Pod or Deployment in the input", strings.Join(names, ", "))
	}
	all.jobs, all.pods, all.deployments, all.sets = newest(all.jobs), newest(all.pods), newest(all.deployments), newest(all.sets)
	return all, nil
}

func (o *objects) addEach(values []json.RawMessage, implied metav1.TypeMeta, file, noun string) error {
	for i, value := range values {
		if err := o.add(value, implied, file); err != nil && len(values) > 1 {
			return fmt.Errorf("%s %d: %w", noun, i+1, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// add takes an object or a list. The items of a PodList have no type of their own, hence implied.
func (o *objects) add(value json.RawMessage, implied metav1.TypeMeta, file string) error {
	var head struct {
		metav1.TypeMeta
		Metadata struct{ Name, GenerateName string }
		Items    []json.RawMessage
	}
	if value[0] == '[' && json.Unmarshal(value, &head.Items) == nil { // jq .items
		return o.addEach(head.Items, implied, file, "item")
	}
	if value[0] != '{' {
		return errors.New("this is not a Kubernetes object; run kubectl get with -o yaml or -o json")
	}
	err := json.Unmarshal(value, &head)
	head.Kind, head.APIVersion = cmp.Or(head.Kind, implied.Kind), cmp.Or(head.APIVersion, implied.APIVersion)
	name := cmp.Or(head.Metadata.Name, head.Metadata.GenerateName)
	is := func(apiVersion, kind string) bool {
		return head.Kind == kind && cmp.Or(head.APIVersion, apiVersion) == apiVersion
	}
	switch itemKind, isList := strings.CutSuffix(head.Kind, "List"); {
	case head.Kind == "":
		return errors.New("an object has no kind; the dump may be cut short, or not come from kubectl get -o yaml")
	case isList && err == nil && itemKind == "":
		return o.addEach(head.Items, metav1.TypeMeta{}, file, "item")
	case isList && err == nil:
		return o.addEach(head.Items, metav1.TypeMeta{Kind: itemKind, APIVersion: head.APIVersion}, file, "item")
	case isList:
		return fmt.Errorf("%s: items is not a list", head.Kind)
	case is("v1", "Pod"):
		return decodeInto(&o.pods, value, head.Kind, name)
	case is("apps/v1", "Deployment"):
		return decodeInto(&o.deployments, value, head.Kind, name)
	case is("apps/v1", "ReplicaSet"):
		return decodeInto(&o.sets, value, head.Kind, name)
	case is("batch/v1", "Job"):
		err = decodeInto(&o.jobs, value, head.Kind, name)
		o.fileOf[o.jobs[len(o.jobs)-1]] = file
		return err
	}
	o.skipped[printable(head.APIVersion+" "+head.Kind)]++
	return nil
}

type object[T any] interface {
	*T
	metav1.Object
}

func decodeInto[T any, P object[T]](list *[]P, value json.RawMessage, kind, name string) error {
	decoded := P(new(T))
	*list = append(*list, decoded)
	if name == "" {
		return fmt.Errorf("a %s has no name; the dump may be cut short", kind)
	}
	if err := json.Unmarshal(value, decoded); err != nil {
		return fmt.Errorf("%s %s: %w", kind, name, err)
	}
	decoded.SetName(name)
	decoded.SetManagedFields(nil)
	return nil
}

// newest sorts the objects and keeps, of one that several dumps hold, the latest version.
func newest[O metav1.Object](list []O) []O {
	byIdentity := func(a, b O) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(a.GetUID(), b.GetUID()))
	}
	slices.Reverse(list) // without versions, the later in the input
	slices.SortStableFunc(list, func(a, b O) int {
		older, newer := a.GetResourceVersion(), b.GetResourceVersion()
		return cmp.Or(byIdentity(a, b), cmp.Compare(len(newer), len(older)), cmp.Compare(newer, older))
	})
	return slices.CompactFunc(list, func(a, b O) bool { return byIdentity(a, b) == 0 })
}
