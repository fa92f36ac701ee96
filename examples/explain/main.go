// Explain says what happened to each Job, Pod and rollout in a kubectl dump,
// whose fault it is, what Kubernetes will do next, and what to try.
//
//	kubectl get jobs,pods,events,nodes -o json | explain
//	explain [-now TIME] [-rules FILE] [-signatures FILE] [-log FILE] [-exit-status] [-o json] FILE...
//
// It reads up to 4 GiB of JSON or 40 MiB of YAML. It exits with 1 for input that it
// cannot judge, with 2 for a wrong command line, and with 0 otherwise, whatever the verdicts.
// Under -exit-status, it exits with 3 if something has failed or a pending rule would give up on it.
// Under -exit-blame, it then exits with 10 for the workload's fault, 11 for the cluster's,
// and 12 if that is not proved.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/examples/internal/report"
	"github.com/jobverdict/jobverdict/policy/workload"
)

const usage = `Usage: kubectl get jobs,pods,events,nodes -o json | explain [flags]
       explain [flags] FILE...

Says what happened to each Job, Pod and rollout, whose fault it is, and what to try.
It reads up to 4 GiB of JSON or 40 MiB of YAML. The file "-" is standard input.

  -log [POD=]FILE   also read this log, which is named POD.log or was saved with kubectl logs --prefix; may be repeated
  -exit-status      exit with 3 if something has failed, or if a pending rule would give up on it`

func main() {
	debug.SetGCPercent(dump.GCPercent)
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (exitCode int) {
	flags := flag.NewFlagSet("explain", flag.ContinueOnError)
	flags.SetOutput(stderr)
	exitStatus := flags.Bool("exit-status", false, "")
	var logs []string
	flags.Func("log", "", func(value string) error {
		logs = append(logs, value)
		return nil
	})
	options, files, err := report.ParseFlags(flags, usage, args)
	if err != nil {
		return report.ExitCode(err)
	}
	if options.WantsVersion {
		return options.WriteVersion(stdout)
	}
	r, err := explain(options, files, logs, stdin)
	if r != nil {
		err = errors.Join(options.Write(stdout, r), err)
	}
	switch {
	case err != nil:
		_, _ = fmt.Fprintln(stderr, "explain:", display.Printable(err.Error()))
		return 1
	case *exitStatus, options.ExitsByBlame:
		return options.ExitCodeOf(r.Result(false))
	}
	return 0
}

func explain(options *report.Options, files, logs []string, stdin io.Reader) (*report.Report, error) {
	if err := options.Load(); err != nil {
		return nil, err
	}
	objects, err := load(files, stdin, dump.MaxBytes)
	if err != nil {
		return nil, err
	}
	in := &input.Reader{Stdin: stdin, Limit: dump.MaxBytes}
	for _, log := range logs {
		if err := addLog(objects, in, log); err != nil {
			return nil, err
		}
	}
	debug.SetGCPercent(objects.GCPercentAfter())
	return options.Judge(objects, nil, seemsToHaveAllNodes(objects))
}

// seemsToHaveAllNodes is false if an unfinished Pod's Node is missing.
// A dump cannot show whether that Node was deleted or was left out.
func seemsToHaveAllNodes(o *dump.Objects) bool {
	has := map[string]bool{"": true}
	for _, node := range o.Nodes {
		has[node.Name] = true
	}
	return len(o.Nodes) > 0 && !slices.ContainsFunc(o.Pods, func(pod *corev1.Pod) bool {
		return !has[pod.Spec.NodeName] && !condition.HasEnded(pod)
	})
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
	objects.Settle()
	objects.AddRemovedJobs()
	isKnownKind := func(w workload.Workload) bool { return !w.IsAssumed && w.Owner.Kind != "Workload" }
	if objects.Workloads()+len(objects.Pods)+len(objects.WithoutStatus)+len(objects.Ledgers) == 0 &&
		!slices.ContainsFunc(workload.Read(workload.Input{Owners: objects.AllOwners()}), isKnownKind) {
		return nil, fmt.Errorf("%s: there is no Job, Pod or Deployment in the input, and no StatefulSet or DaemonSet; "+
			"try kubectl get jobs,pods,events,nodes -A -o json", strings.Join(names, ", "))
	}
	return objects, nil
}
