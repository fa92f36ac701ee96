package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// RolloutGate reports on the rollout of the workload that has its name.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Progressing,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].reason`
type RolloutGate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Spec RolloutGateSpec `json:"spec,omitzero"`
	// +optional
	Status RolloutGateStatus `json:"status,omitzero"`
}

// RolloutGateSpec says which workload to report on.
type RolloutGateSpec struct {
	// Kind is the kind of the workload. It is Deployment if unset.
	// +optional
	Kind WorkloadKind `json:"kind,omitempty"`
}

// WorkloadKind is a kind that has rollouts.
//
// +kubebuilder:validation:Enum=Deployment;StatefulSet;DaemonSet
type WorkloadKind string

// The kinds that a RolloutGate can report on.
const (
	Deployment  WorkloadKind = "Deployment"
	StatefulSet WorkloadKind = "StatefulSet"
	DaemonSet   WorkloadKind = "DaemonSet"
)

// RolloutGateStatus is the state of the rollout.
type RolloutGateStatus struct {
	// WorkloadUID is the UID of the workload that this status is about.
	// +optional
	WorkloadUID types.UID `json:"workloadUID,omitempty"`

	// WorkloadGeneration is the generation of the workload that this status is about.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=9007199254740991
	WorkloadGeneration int64 `json:"workloadGeneration,omitempty"`

	// DeploymentGeneration is the same as workloadGeneration. It is set only for a Deployment.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=9007199254740991
	DeploymentGeneration int64 `json:"deploymentGeneration,omitempty"`

	// Conditions has Progressing, which stays True while a Pod of an older revision has not ended.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// RolloutGateList is a list of RolloutGates.
//
// +kubebuilder:object:root=true
type RolloutGateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []RolloutGate `json:"items"`
}
