package display_test

import (
	"fmt"

	"github.com/jobverdict/jobverdict/examples/internal/display"
)

func ExampleShort() {
	fmt.Println(display.Short("failed to create task:\n\x1b failed to create shim: exec: not found", 20))
	// Output: faile ... exec: not found
}
