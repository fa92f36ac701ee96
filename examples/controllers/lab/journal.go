//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"log"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/jobverdict/jobverdict/examples/internal/testtools/lives"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// journal has every change to the kinds that the library reads.
type journal struct {
	mutex   sync.Mutex
	entries []entry
	latest  map[types.UID][]byte
}

type entry struct {
	lives.Change
	// namespace is empty for the node.
	namespace string
	version   int
	// isNodeEvent marks an Event about the node. Those are stored in the namespace default.
	isNodeEvent bool
}

func (j *journal) follow(ctx context.Context, c client.WithWatch) error {
	j.latest = map[types.UID][]byte{}
	for apiVersion, kinds := range map[string][]string{
		"v1":       {"Pod", "Event", "Node"},
		"batch/v1": {"Job"},
		"apps/v1":  {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "ControllerRevision"},
	} {
		for _, kind := range kinds {
			list := &unstructured.UnstructuredList{}
			list.SetAPIVersion(apiVersion)
			list.SetKind(kind + "List")
			changes, err := c.Watch(ctx, list, &client.ListOptions{
				Raw: &metav1.ListOptions{ResourceVersion: "0", TimeoutSeconds: new(int64(24 * 60 * 60))},
			})
			if err != nil {
				return err
			}
			go func() {
				for change := range changes.ResultChan() {
					if object, ok := change.Object.(*unstructured.Unstructured); ok {
						j.add(object, change.Type == watch.Deleted)
					}
				}
			}()
		}
	}
	return nil
}

func (j *journal) add(object *unstructured.Unstructured, gone bool) {
	if object.GetKind() == "Node" && object.GetName() != nodeName {
		return
	}
	about, _, _ := unstructured.NestedString(object.Object, "involvedObject", "name")
	version, _ := strconv.Atoi(object.GetResourceVersion()) // etcd's are always numbers
	trim(object.Object)
	text, err := object.MarshalJSON()
	if err != nil {
		log.Print("cannot record ", object.GetName(), ": ", err)
		return
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if gone || !bytes.Equal(text, j.latest[object.GetUID()]) {
		j.latest[object.GetUID()] = text
		change := lives.Change{At: time.Now().UTC().Truncate(time.Millisecond), Gone: gone, Object: text}
		j.entries = append(j.entries, entry{change, object.GetNamespace(), version, about == nodeName})
	}
}

// trim removes, at any depth, the fields that no verdict reads and that make a recording large.
func trim(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			trim(item)
		}
	case map[string]any:
		for _, key := range []string{
			"managedFields", "resourceVersion", "lastHeartbeatTime", "images", "addresses", "runtimeHandlers", "containerID",
			"hostIP", "hostIPs", "podIP", "podIPs", "user", "bootID", "machineID", "systemUUID",
		} {
			delete(value, key)
		}
		for _, item := range value {
			trim(item)
		}
	}
}

// changes returns those in the namespace in their order, with the node as it stood at the start,
// and its changes and Events since.
func (j *journal) changes(namespace string, start time.Time) (changes []lives.Change) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	var chosen []entry
	for _, e := range j.entries {
		switch {
		case e.namespace == "" && e.At.Before(start):
			e.At = start
			changes = []lives.Change{e.Change}
		case e.namespace == "", e.namespace == namespace, e.isNodeEvent && !e.At.Before(start):
			chosen = append(chosen, e)
		}
	}
	// Each kind has a watch of its own, so only the versions tell the true order.
	slices.SortStableFunc(chosen, func(a, b entry) int { return cmp.Compare(a.version, b.version) })
	for _, e := range chosen {
		changes = append(changes, e.Change)
	}
	return changes
}
