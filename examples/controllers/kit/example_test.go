package kit_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/examples/controllers/kit"
)

// Give these options to ctrl.NewManager as its Cache.
// The operator in examples/controllers/training shows the rest of the kit.
func ExampleCacheOptions() {
	pod := &corev1.Pod{
		Spec: corev1.PodSpec{Containers: []corev1.Container{{Image: "train", Env: make([]corev1.EnvVar, 50)}}},
	}
	cached, err := kit.CacheOptions(nil).DefaultTransform(pod)
	container := cached.(*corev1.Pod).Spec.Containers[0]
	fmt.Println(container.Image, len(container.Env), err)
	// Output: train 0 <nil>
}
