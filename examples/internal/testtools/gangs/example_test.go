package gangs_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/examples/internal/testtools/gangs"
)

func ExampleDraw() {
	a := rapid.Custom(gangs.Draw).Example(1)
	fmt.Println(len(a.Pods) == int(*a.Job.Spec.Parallelism), strings.HasPrefix(a.Culprit, "train-"))
	// Output: true true
}
