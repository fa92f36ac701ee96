// Package conformance tests the example controllers on a real control plane, and
// compares managedjob with the real Job controller. It has only tests.
//
// They need etcd, kube-apiserver and kube-controller-manager in the folder that
// KUBEBUILDER_ASSETS names, and skip without them. There is no kubelet and no
// scheduler: the tests bind Pods and write their status.
package conformance
