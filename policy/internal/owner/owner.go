// Package owner reads the objects that own Pods, of any kind, and sorts them and their Pods into trees.
// It knows how each kind finishes, and whether its Pods are a gang.
package owner

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Owner is one object in a tree. It has the fields that are read of any kind.
type Owner struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              Spec   `json:"spec"`
	Status            Status `json:"status"`

	// Object is the typed object, if its kind is Job or is of the group apps. Otherwise it is nil.
	Object runtime.Object `json:"-"`
	// IsGiven is false of an owner that only the references or labels of other objects show.
	IsGiven bool   `json:"-"`
	Parent  *Owner `json:"-"`
	// Parts are the owners below it, with the oldest first. Pods are those that it owns directly, by name.
	Parts []*Owner      `json:"-"`
	Pods  []*corev1.Pod `json:"-"`
	// Queue is Kueue's Workload for it, or nil.
	Queue *Owner `json:"-"`
}

// Spec has what is read of a spec.
type Spec struct {
	Suspend bool
	// RunPolicy is that of Kubeflow's kinds.
	RunPolicy struct{ Suspend bool }
	// These are a CronJob's.
	Schedule, TimeZone, ConcurrencyPolicy string
	// FailurePolicy is a JobSet's.
	FailurePolicy struct {
		MaxRestarts int32
		Rules       []JobSetRule
	}
	// QueueName is a Workload's.
	QueueName string
}

// JobSetRule is one rule of a JobSet's failure policy.
type JobSetRule struct {
	Action                                                                 string
	OnJobFailureReasons, OnJobFailureMessagePatterns, TargetReplicatedJobs []string
}

// Status has what is read of a status.
type Status struct {
	Conditions         []Condition
	ObservedGeneration int64
	// Each kind has at most two of these.
	Phase, JobDeploymentStatus, JobStatus, Action string
	State                                         struct{ Phase, Message string }
	ApplicationState                              struct{ State, ErrorMessage string }
	Message                                       string
	CompletionTime, EndTime, FinishedAt           Time
	// These are a CronJob's.
	LastScheduleTime, LastSuccessfulTime Time
	Active                               []corev1.ObjectReference
	// These are a JobSet's.
	Restarts                int32
	RestartsCountTowardsMax *int32
	// Gang is a Training's.
	Gang struct{ Attempt int32 }
	// These are a Workload's.
	RequeueState    struct{ RequeueAt Time }
	AdmissionChecks []struct{ Name, State, Message string }
}

// Condition is a condition of any kind of owner.
type Condition struct {
	Type, Status, Reason, Message string
	LastTransitionTime            Time
}

// Time is zero if another kind writes something else there. An error would end the decoding of the whole object.
type Time struct{ time.Time }

// UnmarshalJSON never fails.
func (t *Time) UnmarshalJSON(text []byte) error {
	_ = t.Time.UnmarshalJSON(text)
	return nil
}

// Condition returns the condition of that type if it has that status, and nil otherwise. The Owner may be nil.
func (o *Owner) Condition(conditionType string, status metav1.ConditionStatus) *Condition {
	if o == nil {
		return nil
	}
	for i, c := range o.Status.Conditions {
		if c.Type == conditionType && c.Status == string(status) {
			return &o.Status.Conditions[i]
		}
	}
	return nil
}

// Job returns the Job, or nil if the owner is of another kind or was not given.
func (o *Owner) Job() *batchv1.Job {
	job, _ := o.Object.(*batchv1.Job)
	return job
}

// IsSuspended reports whether its spec or its status says so.
func (o *Owner) IsSuspended() bool {
	return o.Spec.Suspend || o.Spec.RunPolicy.Suspend || o.Condition("Suspended", metav1.ConditionTrue) != nil
}

// Is reports whether it is of that group and kind. An object that was written without its apiVersion is of any group.
func (o *Owner) Is(group, kind string) bool {
	return o.Kind == kind && (o.APIVersion == "" || o.GroupVersionKind().Group == group)
}

// Reference names the owner.
func (o *Owner) Reference() corev1.ObjectReference {
	return corev1.ObjectReference{APIVersion: o.APIVersion, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, UID: o.UID}
}

// AllPods returns its own Pods and those of its parts.
func (o *Owner) AllPods() []*corev1.Pod {
	pods := slices.Clone(o.Pods)
	for _, part := range o.Parts {
		pods = append(pods, part.AllPods()...)
	}
	return pods
}

// Tree returns the owner and all the owners below it, with each before its parts.
func (o *Owner) Tree() []*Owner {
	owners := []*Owner{o}
	for _, part := range o.Parts {
		owners = append(owners, part.Tree()...)
	}
	return owners
}
