package v1alpha1_test

import (
	"fmt"
	"os"

	"sigs.k8s.io/yaml"

	"github.com/jobverdict/jobverdict/examples/controllers/training/api/v1alpha1"
)

func ExampleTraining() {
	var training v1alpha1.Training
	text, err := os.ReadFile("../../example.yaml")
	if err == nil {
		err = yaml.UnmarshalStrict(text, &training)
	}
	fmt.Println(training.Name, training.Spec.Size, err)
	// Output: demo 4 <nil>
}
