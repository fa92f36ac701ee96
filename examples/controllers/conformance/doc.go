// Package conformance tests the example controllers on a real control plane, and
// compares managedjob with the real Job controller. It has only tests.
//
// They need etcd, kubectl and Kubernetes' control plane programs in the folder that
// KUBEBUILDER_ASSETS names, and skip without them. There is no kubelet, so the
// tests bind Pods and write their status. Package lab has a real node.
package conformance
