package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy/workload"
)

// Ledger is the record of one workload's incidents. The controller ledger makes it at the first incident, and deletes
// it seven days after the workload. It has no spec, because the budget is an annotation on the workload.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name=Kind,type=string,JSONPath=`.status.workload.kind`
// +kubebuilder:printcolumn:name=Workload,type=string,JSONPath=`.status.workload.name`
// +kubebuilder:printcolumn:name=Budget,type=integer,JSONPath=`.status.maxCounted`
// +kubebuilder:printcolumn:name=Counted,type=integer,JSONPath=`.status.counted`
// +kubebuilder:printcolumn:name=Free,type=integer,JSONPath=`.status.free`
// +kubebuilder:printcolumn:name=Cause,type=string,JSONPath=`.status.incidents[0].cause`
// +kubebuilder:printcolumn:name=Blame,type=string,JSONPath=`.status.incidents[0].blame`
// +kubebuilder:printcolumn:name=Node,type=string,JSONPath=`.status.incidents[0].node`
// +kubebuilder:printcolumn:name=Lost-GPU-Hours,type=string,JSONPath=`.status.lostGPUHours`
// +kubebuilder:printcolumn:name=Last,type=date,JSONPath=`.status.incidents[0].at`
// +kubebuilder:printcolumn:name=Summary,type=string,priority=1,JSONPath=`.status.incidents[0].summary`
type Ledger struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Status is no subresource, so that a Ledger never exists without its first incident.
	// +optional
	Status LedgerStatus `json:"status,omitzero"`
}

// LedgerStatus is the books, with what the controller adds to them.
type LedgerStatus struct {
	workload.Books `json:",inline"`

	// LostGPUHours is for people. It is the part of lostDeviceSeconds whose resources have "gpu" in their names.
	// +optional
	LostGPUHours string `json:"lostGPUHours,omitempty"`

	// LastUpdateTime is when the books were last written.
	// +optional
	LastUpdateTime *metav1.MicroTime `json:"lastUpdateTime,omitempty"`

	// WorkloadGoneTime is when the controller noticed that the workload was gone.
	// +optional
	WorkloadGoneTime *metav1.Time `json:"workloadGoneTime,omitempty"`
}

// LedgerList is a list of Ledgers.
//
// +kubebuilder:object:root=true
type LedgerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Ledger `json:"items"`
}
