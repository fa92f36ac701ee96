package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RolloutGate reports on the rollout of the Deployment that has its name.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Progressing,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Progressing")].reason`
type RolloutGate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Status RolloutGateStatus `json:"status,omitzero"`
}

// RolloutGateStatus is the state of the rollout.
type RolloutGateStatus struct {
	// DeploymentGeneration is the generation of the Deployment that this status speaks of.
	// +optional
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
