package v1alpha1

import (
	"github.com/jobverdict/jobverdict/policy"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PendingPolicy sets timeouts for the stuck Pods of the Jobs that it selects in its namespace.
// If several select a Job, the first by name applies. Dry runs are not in that order, and all of them run beside it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Dry run",type=boolean,JSONPath=`.spec.dryRun`
// +kubebuilder:printcolumn:name=Accepted,type=string,JSONPath=`.status.conditions[?(@.type=="Accepted")].status`
// +kubebuilder:printcolumn:name=Shadowed,type=string,JSONPath=`.status.conditions[?(@.type=="Shadowed")].status`
type PendingPolicy struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PendingPolicySpec `json:"spec"`
	// +optional
	Status PendingPolicyStatus `json:"status,omitzero"`
}

// PendingPolicySpec says which Jobs, and under which rules.
type PendingPolicySpec struct {
	// JobSelector picks Jobs by their labels. An empty one picks all in the namespace.
	JobSelector metav1.LabelSelector `json:"jobSelector"`

	// Pending are the rules. The first match wins. If there are none, the library's default rules apply.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Pending []policy.PendingRule `json:"pending,omitempty"`

	// Timeouts limit a Pod's whole start, a doomed Pod, and a Pod that terminates on a dead node.
	// +optional
	Timeouts *policy.Timeouts `json:"timeouts,omitempty"`

	// WhenJobWouldFail says how much giving up on Pods may cost their Job. If it is unset, then while
	// the Job has running Pods, stalls that are not the workload's fault may use only half of its retries.
	// +optional
	WhenJobWouldFail JobFailurePolicy `json:"whenJobWouldFail,omitempty"`

	// DryRun reports in Events what would be done, and touches no Pod.
	// +optional
	DryRun bool `json:"dryRun,omitempty"`
}

// JobFailurePolicy says whether a policy may fail a Job.
//
// +kubebuilder:validation:Enum=Proceed;HoldBack
type JobFailurePolicy string

const (
	// Proceed gives up on the Pod, even if the Job then fails and all its other Pods are deleted.
	Proceed JobFailurePolicy = "Proceed"
	// HoldBack spares what the default spares, and also any Pod whose failure would fail the Job or its index.
	HoldBack JobFailurePolicy = "HoldBack"
)

// PendingPolicyStatus says whether the policy is in force.
type PendingPolicyStatus struct {
	// Conditions has Accepted and Shadowed. While Accepted is False, the policy acts on nothing.
	// Shadowed names the policies that come first and take its Jobs.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Pending has the rules that are in force: the policy's own, or else the default ones.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Pending []policy.PendingRule `json:"pending,omitempty"`
}

// PendingPolicyList is a list of PendingPolicies.
//
// +kubebuilder:object:root=true
type PendingPolicyList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []PendingPolicy `json:"items"`
}
