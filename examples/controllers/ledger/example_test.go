package main

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

// A Ledger is named for its workload, and shows only GPUs among the lost hours.
func Example() {
	fmt.Println(nameFor(&corev1.ObjectReference{Kind: "JobSet", Name: "train"}))
	fmt.Println(len(nameFor(&corev1.ObjectReference{Kind: "Run", Name: "Not:A:Valid:Name"})))
	fmt.Println(gpuHours(map[corev1.ResourceName]int64{"nvidia.com/gpu": 5400, "rdma/hca": 3600}))
	// Output:
	// jobset-train
	// 36
	// 1.5
}
