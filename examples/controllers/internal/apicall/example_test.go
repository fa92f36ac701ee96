package apicall_test

import (
	"fmt"
	"strings"

	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
)

func ExampleFitNote() {
	fmt.Println(len(apicall.FitNote("a" + strings.Repeat("é", 1000))))
	// Output: 1023
}
