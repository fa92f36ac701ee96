// Package rulescrd is an operator's CRD with the whole of policy.Rules and gang.State in it.
//
// +groupName=test.example.com
// +versionName=v1
package rulescrd

import (
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/gang"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Training holds rules, and the state of a gang.
//
// +kubebuilder:object:root=true
type Training struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec policy.Rules `json:"spec"`
	// +optional
	Status gang.State `json:"status,omitzero"`
}
