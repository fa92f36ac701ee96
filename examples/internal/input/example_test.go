package input_test

import (
	"fmt"
	"strings"

	"github.com/jobverdict/jobverdict/examples/internal/input"
)

func ExampleReader_Documents() {
	reader := input.Reader{Stdin: strings.NewReader("\ufeffkind: Job\r\n---\r\n{\"kind\": \"Pod\"}"), Limit: 1 << 20}
	documents, err := reader.Documents("-")
	fmt.Printf("%s %v\n", documents, err)
	// Output: [{"kind":"Job"} {"kind": "Pod"}] <nil>
}
