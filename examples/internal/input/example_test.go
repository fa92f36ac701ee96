package input_test

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/jobverdict/jobverdict/examples/internal/input"
)

func ExampleReader_Documents() {
	reader := input.Reader{Stdin: strings.NewReader("\ufeffkind: Job\r\n---\r\n{\"kind\": \"Pod\"}"), Limit: 1 << 20}
	err := reader.Documents("-", func(decoder *json.Decoder) error {
		var object struct{ Kind string }
		err := decoder.Decode(&object)
		fmt.Println(object.Kind)
		return err
	})
	fmt.Println(err)
	// Output:
	// Job
	// Pod
	// <nil>
}
