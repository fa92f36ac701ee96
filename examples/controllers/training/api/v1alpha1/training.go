// Package v1alpha1 has the custom resource of the training operator.
//
// +kubebuilder:object:generate=true
// +groupName=jobverdict.example.com
package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobverdict/jobverdict/policy/gang"
)

// GroupVersion is the API group and version of a Training.
var GroupVersion = schema.GroupVersion{Group: "jobverdict.example.com", Version: "v1alpha1"}

// AddToScheme registers the kind Training.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Training{}, &TrainingList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Training is a gang of like Pods, which start, fail and restart together.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 46",message="the name may have 46 characters, so that the names of its Pods have 63"
// +kubebuilder:printcolumn:name=Action,type=string,JSONPath=`.status.action`
// +kubebuilder:printcolumn:name=Active,type=integer,JSONPath=`.status.active`
// +kubebuilder:printcolumn:name=Attempt,type=integer,JSONPath=`.status.gang.attempt`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Healthy")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Training struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +required
	Spec TrainingSpec `json:"spec"`
	// +optional
	Status TrainingStatus `json:"status,omitzero"`
}

// TrainingSpec is what to run.
//
// +kubebuilder:validation:XValidation:rule="!has(self.leader) || self.leader < self.size",message="leader must be less than size"
type TrainingSpec struct {
	// Size is the number of Pods. Their ranks run from zero. A change restarts the gang at no cost.
	// +required
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=10000
	Size int32 `json:"size"`

	// Template is what each Pod is made from. Its restartPolicy is Never if unset. A change restarts the gang at no cost.
	// +required
	Template corev1.PodTemplateSpec `json:"template"`

	// Leader is a rank whose success is the gang's. If it is unset, every Pod must succeed.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Leader *int32 `json:"leader,omitempty"`

	// Suspend stops the Pods at no cost, and creates none until it is unset.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// MaxRestarts is how many restarts may be at the workload's cost.
	// The gang also has 100 for faults of the infrastructure.
	// +optional
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	MaxRestarts *int32 `json:"maxRestarts,omitempty"`

	// ForgiveAfterSeconds gives one of those restarts back for each such span that the gang has run without one.
	// The default is a day. Zero means never.
	// +optional
	// +kubebuilder:default=86400
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	ForgiveAfterSeconds *int32 `json:"forgiveAfterSeconds,omitempty"`
}

// TrainingStatus is what has come of it.
type TrainingStatus struct {
	// Action is what the last verdict asked for: Start, Run, Wait, Restart, Suspend, Fail or Succeed.
	// The last two are final.
	// +optional
	Action gang.Action `json:"action,omitempty"`

	// Active is the number of the present attempt's Pods that have not ended and are not being deleted.
	// +optional
	Active int32 `json:"active,omitempty"`

	// Gang is all that the operator remembers.
	// +optional
	Gang gang.State `json:"gang,omitzero"`

	// Conditions has Healthy, whose message says what is going on.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// TrainingList is a list of Trainings.
//
// +kubebuilder:object:root=true
type TrainingList struct {
	metav1.TypeMeta `json:",inline"`
	// +optional
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Training `json:"items"`
}
