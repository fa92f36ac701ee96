// Package v1alpha1 has the custom resources of the example controllers.
//
// +kubebuilder:object:generate=true
// +groupName=jobverdict.example.com
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of this package's kinds.
var GroupVersion = schema.GroupVersion{Group: "jobverdict.example.com", Version: "v1alpha1"}

// AddToScheme registers this package's kinds.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &PendingPolicy{}, &PendingPolicyList{}, &RolloutGate{}, &RolloutGateList{},
		&Ledger{}, &LedgerList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
