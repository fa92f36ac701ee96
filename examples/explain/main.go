// Explain says what happened to each Job, Pod and rollout in a kubectl dump,
// whose fault it is, what Kubernetes will do next, and what to try.
//
//	kubectl get jobs,pods,events,nodes -o json | explain
//	explain [-now TIME] [-rules FILE] [-o json] FILE...
//
// It reads up to 4 GiB of JSON or 40 MiB of YAML. It exits with 1 for input that it
// cannot judge, with 2 for a wrong command line, and with 0 otherwise, whatever the verdicts.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/examples/internal/report"
)

const usage = `Usage: kubectl get jobs,pods,events,nodes -o json | explain [flags]
       explain [flags] FILE...

Says what happened to each Job, Pod and rollout, whose fault it is, and what to try.
It reads up to 4 GiB of JSON or 40 MiB of YAML. The file "-" is standard input.
`

func main() {
	debug.SetGCPercent(dump.GCPercent)
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (exitCode int) {
	flags := flag.NewFlagSet("explain", flag.ContinueOnError)
	flags.SetOutput(stderr)
	options, files, err := report.ParseFlags(flags, usage, args)
	if err != nil {
		return report.ExitCode(err)
	}
	if err := explain(options, files, stdin, stdout); err != nil {
		_, _ = fmt.Fprintln(stderr, "explain:", display.Printable(err.Error()))
		return 1
	}
	return 0
}

func explain(options *report.Options, files []string, stdin io.Reader, stdout io.Writer) error {
	if err := options.LoadRules(); err != nil {
		return err
	}
	objects, err := load(files, stdin, dump.MaxBytes)
	if err != nil {
		return err
	}
	r, unjudged := options.Judge(objects)
	return errors.Join(options.Write(stdout, r), unjudged)
}

func load(files []string, stdin io.Reader, limit int64) (*dump.Objects, error) {
	if len(files) == 0 {
		files = []string{"-"}
	}
	objects, in := &dump.Objects{}, &input.Reader{Stdin: stdin, Limit: limit}
	var names []string
	for _, file := range files {
		name := file
		if file == "-" {
			name = "standard input"
		}
		if err := objects.Read(in, file, name); err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	if objects.Workloads()+len(objects.Pods) == 0 {
		return nil, fmt.Errorf("%s: there is no Job, Pod or Deployment in the input, and no StatefulSet or DaemonSet; try kubectl get jobs,pods,events,nodes -A -o json", strings.Join(names, ", "))
	}
	return objects, nil
}
