package plan_test

import (
	"fmt"
	"time"

	"github.com/jobverdict/jobverdict/policy/plan"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func ExampleNext() {
	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: "render", UID: "6f1c2a9e"},
		Spec: batchv1.JobSpec{
			ManagedBy:      ptr.To("example.com/farm"),
			CompletionMode: ptr.To(batchv1.IndexedCompletion),
			Completions:    ptr.To[int32](2_000_000_000), Parallelism: ptr.To[int32](2),
		},
		Status: batchv1.JobStatus{CompletedIndexes: "0-41,43"},
	}
	next, err := plan.Next(plan.Input{Job: job, Now: time.Now(), ManagedBy: "example.com/farm"})
	if err != nil {
		panic(err)
	}
	fmt.Println("succeeded:", next.Status.Succeeded)
	for _, pod := range next.Create {
		fmt.Println("create:", pod.GenerateName)
	}
	// Output:
	// succeeded: 43
	// create: render-42-
	// create: render-44-
}
