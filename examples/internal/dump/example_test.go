package dump_test

import (
	"fmt"
	"strings"

	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/input"
)

func ExampleObjects_Read() {
	text := `{"items": [{"metadata": {"name": "b"}}, {"metadata": {"name": "a"}}], "kind": "NodeList"}`
	var objects dump.Objects
	err := objects.Read(&input.Reader{Stdin: strings.NewReader(text), Limit: dump.MaxBytes}, "-", "standard input")
	objects.Settle()
	fmt.Println(objects.Nodes[0].Name, objects.Nodes[1].Name, err)
	// Output: a b <nil>
}
