package serve_test

import (
	"fmt"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/serve"
)

func ExampleScheme() {
	scheme, err := serve.Scheme()
	fmt.Println(scheme.IsGroupRegistered("batch"), scheme.IsGroupRegistered("jobverdict.example.com"), err)
	// Output: true true <nil>
}
