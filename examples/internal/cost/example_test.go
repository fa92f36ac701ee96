package cost_test

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/jobverdict/jobverdict/examples/internal/cost"
)

func ExampleOf() {
	var pod corev1.Pod
	err := yaml.UnmarshalStrict([]byte(`
spec:
  initContainers: [{resources: {limits: {nvidia.com/gpu: 1}}}]
  containers: [{name: main, resources: {limits: {nvidia.com/gpu: 8, cpu: 64}}}]
  resourceClaims: [{name: nic}]
status:
  phase: Failed
  startTime: 2026-01-10T10:00:00Z
  containerStatuses: [{name: main, state: {terminated: {exitCode: 1, finishedAt: 2026-01-10T11:00:00Z}}}]`), &pod)
	fmt.Println(cost.Of(&pod, time.Date(2026, 1, 11, 0, 0, 0, 0, time.UTC)), err)
	// Output: {map[claims:1 nvidia.com/gpu:8] 3600} <nil>
}
