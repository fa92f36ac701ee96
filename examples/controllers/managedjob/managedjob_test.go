package main

import (
	"context"
	"fmt"

	"github.com/jobverdict/jobverdict/policy"
)

func Example() {
	fmt.Println(setup(context.Background(), nil, nil, "no-domain", policy.Rules{}))
	// Output: finalizer "no-domain" must be a domain-prefixed name, such as example.com/job-tracking
}
