package dump

import (
	"cmp"
	"encoding/json"
	"iter"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/examples/internal/display"
)

// Owner is an object of any kind that has no list of its own, with the fields that are read of the kinds in finish.go.
type Owner struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Suspend bool `json:"suspend"`
		// These are a CronJob's.
		Schedule          string `json:"schedule"`
		ConcurrencyPolicy string `json:"concurrencyPolicy"`
		// FailurePolicy is a JobSet's, and QueueName a Workload's.
		FailurePolicy struct{ MaxRestarts int32 } `json:"failurePolicy"`
		QueueName     string                      `json:"queueName"`
	} `json:"spec"`
	Status struct {
		Conditions []Condition `json:"conditions"`
		// Each kind has at most two of these.
		Phase               string                 `json:"phase"`
		State               struct{ Phase string } `json:"state"`
		ApplicationState    struct{ State string } `json:"applicationState"`
		JobDeploymentStatus string                 `json:"jobDeploymentStatus"`
		JobStatus           string                 `json:"jobStatus"`
		Action              string                 `json:"action"`
		// These are a CronJob's.
		LastScheduleTime   lenientTime              `json:"lastScheduleTime"`
		LastSuccessfulTime lenientTime              `json:"lastSuccessfulTime"`
		Active             []corev1.ObjectReference `json:"active"`
		// Restarts is a JobSet's.
		Restarts int32 `json:"restarts"`
		// These are a Workload's.
		RequeueState    struct{ RequeueAt lenientTime }         `json:"requeueState"`
		AdmissionChecks []struct{ Name, State, Message string } `json:"admissionChecks"`
	} `json:"status"`
}

// Condition is one of an Owner's conditions.
type Condition struct {
	Type, Status, Reason, Message string
	LastTransitionTime            lenientTime
}

// lenientTime is zero if another kind writes something else there. An error would end the decoding of the whole object.
type lenientTime struct{ time.Time }

func (t *lenientTime) UnmarshalJSON(text []byte) error {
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

// IsWorkload reports whether it is Kueue's record of a place in a queue.
func (o *Owner) IsWorkload() bool { return o.Kind == "Workload" && o.isOfGroup("kueue.x-k8s.io") }

// isOfGroup is also true of an object that was written without its apiVersion.
func (o *Owner) isOfGroup(group string) bool {
	return o.APIVersion == "" || o.GroupVersionKind().Group == group
}

func (o *Objects) addOwner(value []byte, t metav1.TypeMeta) *Owner {
	owner := &Owner{}
	_ = json.Unmarshal(value, owner) // Another kind may use these names for something else. The rest is still decoded.
	owner.TypeMeta, owner.ManagedFields, owner.Annotations = t, nil, nil
	o.Owners = append(o.Owners, owner)
	return owner
}

// Owner returns the one of Owners that has the UID, or nil. It needs Settle.
func (o *Objects) Owner(uid types.UID) *Owner {
	owner, _ := o.byUID[uid].(*Owner)
	return owner
}

// Has reports whether an object has that UID. It needs Settle.
func (o *Objects) Has(uid types.UID) bool { return o.byUID[uid] != nil }

// OwnersOf yields the object's controller, or else its first owner, and then that one's, as far as they are known. It needs Settle.
func (o *Objects) OwnersOf(object metav1.Object) iter.Seq[metav1.OwnerReference] {
	return func(yield func(metav1.OwnerReference) bool) {
		for depth := 0; object != nil && len(object.GetOwnerReferences()) > 0 && depth < maxDepth; depth++ {
			owner := cmp.Or(metav1.GetControllerOfNoCopy(object), &object.GetOwnerReferences()[0])
			if !yield(*owner) {
				return
			}
			object = o.byUID[owner.UID]
		}
	}
}

// Skipped counts by kind the Owners that own nothing and are of no known kind. They are reported, so that a mistyped kind does not pass unseen.
func (o *Objects) Skipped() map[string]int {
	owns, skipped := map[types.UID]bool{}, map[string]int{}
	for _, object := range o.byUID {
		for _, owner := range object.GetOwnerReferences() {
			owns[owner.UID] = true
		}
	}
	for _, owner := range o.Owners {
		if (owner.UID == "" || !owns[owner.UID]) && (!owner.IsKnownKind() || owner.Name == "") {
			skipped[display.Printable(owner.APIVersion+" "+owner.Kind)]++
		}
	}
	return skipped
}
