package owner

import (
	"encoding/json"
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// decode returns nil for nil, and for an object that has no name.
func decode(object runtime.Object) *Owner {
	if value := reflect.ValueOf(object); value.Kind() != reflect.Pointer || value.IsNil() {
		return nil
	}
	o := &Owner{IsGiven: true}
	if _, isUnstructured := object.(*unstructured.Unstructured); !isUnstructured {
		o.Kind = reflect.TypeOf(object).Elem().Name() // A client leaves the kind of a typed object empty.
	}
	if kind := object.GetObjectKind().GroupVersionKind(); kind.Kind != "" {
		o.SetGroupVersionKind(kind)
	}
	typed, apiVersion := o.newTyped()
	if typed == nil || reflect.TypeOf(typed) != reflect.TypeOf(object) {
		// Another kind may use the names of our fields for something else. The rest is still decoded.
		text, _ := json.Marshal(object)
		_ = json.Unmarshal(text, o)
		if typed == nil || json.Unmarshal(text, typed) != nil {
			typed = nil
		}
	} else {
		typed = object
	}
	if typed != nil {
		o.APIVersion = apiVersion
		o.SetObject(typed)
	}
	if o.Name == "" {
		return nil
	}
	return o
}

// newTyped returns an empty object if the library reads that kind through its Go type, and nil otherwise.
func (o *Owner) newTyped() (_ runtime.Object, apiVersion string) {
	const apps = "apps/v1"
	switch {
	case o.Is(batchv1.GroupName, "Job"):
		return &batchv1.Job{}, "batch/v1"
	case o.Is(appsv1.GroupName, "Deployment"):
		return &appsv1.Deployment{}, apps
	case o.Is(appsv1.GroupName, "ReplicaSet"):
		return &appsv1.ReplicaSet{}, apps
	case o.Is(appsv1.GroupName, "StatefulSet"):
		return &appsv1.StatefulSet{}, apps
	case o.Is(appsv1.GroupName, "DaemonSet"):
		return &appsv1.DaemonSet{}, apps
	case o.Is(appsv1.GroupName, "ControllerRevision"):
		return &appsv1.ControllerRevision{}, apps
	}
	return nil, ""
}

// SetObject takes the owner's fields from a typed object.
func (o *Owner) SetObject(typed runtime.Object) {
	o.Object = typed
	o.ObjectMeta = *typed.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)
	job := o.Job()
	if job == nil {
		return
	}
	o.Spec.Suspend, o.Status.Conditions = ptr.Deref(job.Spec.Suspend, false), nil
	for _, c := range job.Status.Conditions {
		o.Status.Conditions = append(o.Status.Conditions,
			Condition{string(c.Type), string(c.Status), c.Reason, c.Message, Time{c.LastTransitionTime.Time}})
	}
}

// OfJob returns the Job as the owner of all these Pods.
func OfJob(job *batchv1.Job, pods []*corev1.Pod) *Owner {
	o := &Owner{TypeMeta: metav1.TypeMeta{Kind: "Job"}, IsGiven: true, Pods: pods}
	o.SetObject(job)
	return o
}
