// Kubectl-verdict is a kubectl plugin. It fetches a workload with its Pods, Events, Nodes and
// the ends of its failed containers' logs, and prints the same report as the command explain.
//
//	kubectl verdict job/train -n ml
//	kubectl verdict job/train --wait --timeout 2h
//	kubectl verdict node/gpu-07
//	kubectl verdict -n ml
//
// It runs the kubectl that is on the PATH, so it has that one's configuration and login. It only reads.
// It exits with 1 if the workload cannot be fetched or judged, with 2 for a wrong command line, and with 0 otherwise.
// Under --wait, it exits with 3 if the workload has failed or a pending rule would give up on it,
// and with 4 on the timeout.
// Under --exit-blame, a failure gives 10 for the workload's fault, 11 for the cluster's, and 12 if that is not proved.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/report"
)

const usage = `Usage: kubectl verdict [TYPE[/NAME] ...] [flags]

Says what happened to a workload, whose fault it is, and what to try. TYPE is node, pod, or any
kind that owns Pods, such as job, cronjob, deployment or pytorchjob. With no TYPE it covers the namespace.
The usual flags of kubectl, such as -n, -A, -l, --context and --kubeconfig, are passed on.

  --logs=false      do not read the logs of failed containers
  --wait            wait for the result; exit with 0 on success, and 3 on failure or if a rule would give up
  --timeout TIME    with --wait, exit with 4 after this long, such as 2h (default: no limit)`

func main() {
	debug.SetGCPercent(dump.GCPercent)
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == completer {
		os.Exit(complete(os.Args[1:], os.Stdout, os.Stderr))
	}
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) (exitCode int) {
	flags := flag.NewFlagSet("kubectl verdict", flag.ContinueOnError)
	flags.SetOutput(stderr)
	c := &cluster{prompts: prompts{stderr: stderr}}
	c.addFlags(flags)
	waits, timeout := flags.Bool("wait", false, ""), flags.Duration("timeout", 0, "")
	readsLogs := flags.Bool("logs", true, "")
	options, targets, err := report.ParseFlags(flags, usage, separateShortFlags(flags, args))
	if err != nil {
		return report.ExitCode(err)
	}
	complain := func(err error, exitCode int) int {
		_, _ = fmt.Fprintln(stderr, "kubectl verdict:", display.Printable(err.Error()))
		return exitCode
	}
	switch {
	case options.WantsVersion:
		return options.WriteVersion(stdout)
	case *waits && options.IsFiltered():
		return complain(errors.New("--wait cannot be used with --since or --blame"), 2)
	case *timeout < 0, *timeout > 0 && !*waits:
		return complain(errors.New("--timeout needs --wait, and must not be negative"), 2)
	case *waits && (len(targets) == 0 || !options.Now.IsZero()):
		return complain(errors.New("--wait needs a workload to wait for, such as job/train, and cannot be used with -now"), 2)
	}
	if err := options.Load(); err != nil {
		return complain(err, 1)
	}
	var last *snapshot
	if *waits {
		last, exitCode, err = wait(options, c, targets, *timeout)
	} else {
		last, err = takeSnapshot(context.Background(), options, c, targets)
	}
	if last != nil {
		if exitCode != report.ExitTimeout {
			last.addNeighbours()
		}
		if exitCode != report.ExitTimeout && *readsLogs {
			last.addLogs()
		}
		if err == nil && options.ExitsByBlame { // The logs may have changed the blame.
			exitCode = options.ExitCodeOf(last.Result(*waits))
		}
		err = errors.Join(options.Write(stdout, last.Report), err)
	}
	if err != nil {
		return complain(err, cmp.Or(exitCode, 1))
	}
	return exitCode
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
	for _, name := range strings.Fields(
		`n namespace context kubeconfig kuberc cluster user as as-group as-uid as-user-extra
		token s server request-timeout cache-dir
		certificate-authority client-certificate client-key tls-server-name username password v chunk-size`) {
		flags.Func(name, "", pass(name))
	}
	for _, name := range strings.Fields(
		"A all-namespaces insecure-skip-tls-verify disable-compression match-server-version warnings-as-errors") {
		flags.BoolFunc(name, "", pass(name))
	}
	flags.StringVar(&c.selector, "l", "", "")
	flags.StringVar(&c.selector, "selector", "", "")
}

// separateShortFlags turns -nml into -n=ml, which kubectl allows and the flag package does not.
func separateShortFlags(flags *flag.FlagSet, args []string) (separated []string) {
	for _, arg := range args {
		name, _, _ := strings.Cut(strings.TrimPrefix(arg, "-"), "=")
		isLong := name == "now" || name == "output" || name == "signatures" ||
			name == "since" || name == "version" || flags.Lookup(name) != nil
		if len(name) > 1 && !isLong && slices.Contains([]string{"-n", "-o", "-l", "-s", "-v"}, arg[:2]) {
			arg = arg[:2] + "=" + arg[2:]
		}
		separated = append(separated, arg)
	}
	return separated
}
