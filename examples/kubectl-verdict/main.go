// Kubectl-verdict is a kubectl plugin. It fetches a workload with its Pods, Events and
// Nodes, and prints the same report as the command explain.
//
//	kubectl verdict job/train -n ml
//	kubectl verdict -n ml
//
// It runs the kubectl that is on the PATH, so it has that one's configuration and login. It only reads.
// It exits with 1 if the workload cannot be fetched or judged, with 2 for a wrong command line, and with 0 otherwise.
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

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/report"
)

const usage = `Usage: kubectl verdict [TYPE[/NAME] ...] [flags]

Says what happened to a workload, whose fault it is, and what to try. TYPE is job, cronjob, jobset,
deployment, statefulset, daemonset or pod. With no TYPE it covers the whole namespace.
The usual flags of kubectl, such as -n, -A, -l, --context and --kubeconfig, are passed on.
`

func main() {
	debug.SetGCPercent(dump.GCPercent)
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) (exitCode int) {
	flags := flag.NewFlagSet("kubectl verdict", flag.ContinueOnError)
	flags.SetOutput(stderr)
	c := &cluster{stderr: stderr}
	c.addFlags(flags)
	options, targets, err := report.ParseFlags(flags, usage, separateShortFlags(flags, args))
	if err != nil {
		return report.ExitCode(err)
	}
	if err := verdict(options, c, targets, stdout); err != nil {
		_, _ = fmt.Fprintln(stderr, "kubectl verdict:", display.Printable(err.Error()))
		return 1
	}
	return 0
}

func verdict(options *report.Options, c *cluster, targets []string, stdout io.Writer) error {
	if err := options.LoadRules(); err != nil {
		return err
	}
	named, err := c.fetch(targets)
	if err != nil {
		return err
	}
	r, unjudged := options.Judge(&c.objects)
	r.Notes, r.Missing, r.Fetch = c.notes, nil, "" // All that the cluster would give has been fetched.
	if named != nil {
		r.KeepLoosePods(named)
	}
	return errors.Join(options.Write(stdout, r), unjudged)
}

// addFlags collects the flags that go to kubectl.
func (c *cluster) addFlags(flags *flag.FlagSet) {
	pass := func(name string) func(string) error {
		return func(value string) error {
			dashes := "--"[:min(len(name), 2)]
			c.flags = append(c.flags, dashes+name+"="+value)
			return nil
		}
	}
	for _, name := range strings.Fields(`n namespace context kubeconfig kuberc cluster user as as-group as-uid as-user-extra token s server request-timeout cache-dir
		certificate-authority client-certificate client-key tls-server-name username password v chunk-size`) {
		flags.Func(name, "", pass(name))
	}
	for _, name := range strings.Fields("A all-namespaces insecure-skip-tls-verify disable-compression match-server-version warnings-as-errors") {
		flags.BoolFunc(name, "", pass(name))
	}
	flags.StringVar(&c.selector, "l", "", "")
	flags.StringVar(&c.selector, "selector", "", "")
}

// separateShortFlags turns -nml into -n=ml, which kubectl allows and the flag package does not.
func separateShortFlags(flags *flag.FlagSet, args []string) (separated []string) {
	for _, arg := range args {
		name, _, _ := strings.Cut(strings.TrimPrefix(arg, "-"), "=")
		isLong := name == "now" || name == "output" || flags.Lookup(name) != nil
		if len(name) > 1 && !isLong && slices.Contains([]string{"-n", "-o", "-l", "-s", "-v"}, arg[:2]) {
			arg = arg[:2] + "=" + arg[2:]
		}
		separated = append(separated, arg)
	}
	return separated
}
