package workload_test

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/workload"
)

const gpus = " holds=nvidia.com/gpu:8"

// object builds an owner from "GROUP Kind name", the kind and name of its parent if it has one, and fields in YAML.
// Its UID is its name, but that of the Job called job is the fixture's.
func object(names, fields string) runtime.Object {
	words := strings.Fields(names)
	o := &unstructured.Unstructured{Object: *fixture.Decode(&map[string]any{}, fields)}
	o.SetGroupVersionKind(schema.GroupVersionKind{Group: words[0], Version: "v1", Kind: words[1]})
	o.SetNamespace("ns")
	o.SetName(words[2])
	o.SetUID(uidOf(words[2]))
	if len(words) > 3 {
		o.SetOwnerReferences([]metav1.OwnerReference{{Kind: words[3], Name: words[4], UID: uidOf(words[4])}})
	}
	return o
}

func uidOf(name string) types.UID {
	if name == "job" {
		return "job-uid"
	}
	return types.UID(name)
}

func at(seconds int) string { return "'" + fixture.In(seconds).Format(time.RFC3339) + "'" }

// status has conditions such as "Failed@-30", which are true since that second.
func status(conditions ...string) string {
	for i, c := range conditions {
		conditionType, second, _ := strings.Cut(c, "@")
		seconds, _ := strconv.Atoi(second)
		conditions[i] = fmt.Sprintf("{type: %s, status: 'True', lastTransitionTime: %s}", conditionType, at(seconds))
	}
	return "status: {conditions: [" + strings.Join(conditions, ", ") + "]}"
}

func owners(objects ...runtime.Object) []runtime.Object { return objects }

// scene has Pods, Events and Nodes in the fixture's words. Each Pod was started when it was created.
type scene struct {
	owners                     []runtime.Object
	pods, events, nodes, rules string
}

func (s scene) input() workload.Input {
	pods := fixture.Pods(s.pods)
	for _, pod := range pods {
		if pod.Spec.NodeName != "" {
			pod.Status.StartTime = &pod.CreationTimestamp
		}
	}
	e := fixture.Evaluator(s.rules).WithEvidence(fixture.Evidence(s.events, s.nodes, pods...))
	return workload.Input{Evaluator: e, Owners: s.owners, Pods: pods, Now: fixture.Now}
}

// describe writes each incident as CULPRIT:BLAME, and +NAME for each follower.
func describe(incidents []workload.Incident) string {
	var all []string
	for _, i := range incidents {
		all = append(all, strings.Join(append([]string{i.Culprit + ":" + string(i.Cause.Blame)}, i.Followers...), "+"))
	}
	return strings.Join(all, " ")
}
