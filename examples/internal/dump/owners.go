package dump

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy"
)

// Owner is an object of any kind that has no list of its own. It has the fields that CronJobs have, and those in which most operators tell their result.
type Owner struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Schedule          string `json:"schedule"`
		Suspend           bool   `json:"suspend"`
		ConcurrencyPolicy string `json:"concurrencyPolicy"`
	} `json:"spec"`
	Status struct {
		LastScheduleTime metav1.Time              `json:"lastScheduleTime"`
		Active           []corev1.ObjectReference `json:"active"`
		Phase            string                   `json:"phase"`
		// State is where Volcano has the phase.
		State      struct{ Phase string }          `json:"state"`
		Conditions []struct{ Type, Status string } `json:"conditions"`
	} `json:"status"`
}

func (o *Objects) addOwner(value []byte, t metav1.TypeMeta) *Owner {
	owner := &Owner{}
	_ = json.Unmarshal(value, owner) // Another kind may use these names for something else. The rest is still decoded.
	owner.TypeMeta, owner.ManagedFields, owner.Annotations = t, nil, nil
	o.Owners = append(o.Owners, owner)
	return owner
}

// Outcome returns the result that the status tells. It is empty for nil, and for a status that has no phase and no conditions.
func (o *Owner) Outcome() policy.Outcome {
	if o == nil || o.Kind != "JobSet" && o.Status.Phase+o.Status.State.Phase == "" && len(o.Status.Conditions) == 0 {
		return ""
	}
	states := []string{o.Status.Phase, o.Status.State.Phase}
	for _, c := range o.Status.Conditions {
		if c.Status == string(metav1.ConditionTrue) {
			states = append(states, c.Type)
		} else if c.Status == string(metav1.ConditionFalse) && c.Type == "Succeeded" && len(o.Status.Conditions) == 1 { // This is how Tekton says it.
			states = append(states, "Failed")
		}
	}
	isAny := func(names ...string) bool {
		return slices.ContainsFunc(states, func(state string) bool { return slices.Contains(names, state) })
	}
	switch {
	case isAny("Failed", "Error", "Aborted", "Terminated"):
		return policy.Failed
	case isAny("Succeeded", "Complete", "Completed"):
		return policy.Succeeded
	}
	return policy.Undecided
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

// Skipped counts by kind the Owners that own nothing. They are reported, so that a mistyped kind does not pass unseen.
func (o *Objects) Skipped() map[string]int {
	owns, skipped := map[types.UID]bool{}, map[string]int{}
	for _, object := range o.byUID {
		for _, owner := range object.GetOwnerReferences() {
			owns[owner.UID] = true
		}
	}
	for _, owner := range o.Owners {
		if (owner.UID == "" || !owns[owner.UID]) && owner.Kind != "CronJob" && owner.Kind != "JobSet" {
			skipped[display.Printable(owner.APIVersion+" "+owner.Kind)]++
		}
	}
	return skipped
}
