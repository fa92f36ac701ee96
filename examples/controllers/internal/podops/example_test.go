package podops_test

import (
	"fmt"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/podops"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func ExampleJobOf() {
	for _, group := range []string{"batch/v1", "batch.volcano.sh/v1alpha1"} {
		owner := metav1.OwnerReference{APIVersion: group, Kind: "Job", Name: "train", Controller: new(true)}
		fmt.Println(podops.JobOf(&metav1.ObjectMeta{Namespace: "ml", OwnerReferences: []metav1.OwnerReference{owner}}))
	}
	// Output:
	// ml/train true
	// ml/train false
}
