// Explain says what happens to each Job and Pod in a kubectl dump, why, and when.
//
//	kubectl get job,pods -o yaml | explain
//	explain [-now TIME] [-rules FILE] [-o json] FILE...
//
// It reads YAML or JSON, up to 256 MiB in all. A Deployment that comes with its
// ReplicaSets gets its rollout state; other kinds are skipped. It exits with 1
// for input that it cannot judge, with 2 for a wrong command line, and with 0
// otherwise, whatever the verdicts.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/policy"
)

const maxInput = 256 << 20

const usage = `Usage: kubectl get job,pods -o yaml | explain [flags]
       explain [flags] FILE...

Says what happens to each Job and Pod, why, and when.
Reads YAML or JSON, up to 256 MiB in all; "-" is standard input.

`

func main() {
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

type options struct {
	now       time.Time
	rulesFile string
	write     func(io.Writer, *report) error
	files     []string
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (exitCode int) {
	opts, err := parseArgs(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	if err := explain(opts, stdin, stdout); err != nil {
		_, _ = fmt.Fprintln(stderr, "explain:", printable(err.Error()))
		return 1
	}
	return 0
}

func parseArgs(args []string, stderr io.Writer) (options, error) {
	opts := options{now: time.Now().Truncate(time.Second), write: writeText}
	flags := flag.NewFlagSet("explain", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		_, _ = io.WriteString(stderr, usage)
		flags.PrintDefaults()
	}
	flags.StringVar(&opts.rulesFile, "rules", "", "judge by the rules in this `FILE` instead of the default pending rules")
	flags.Func("now", "judge as of this `TIME`, such as 2026-01-10T10:30:00Z (default: the present)", func(text string) (err error) {
		if opts.now, err = time.Parse(time.RFC3339, text); err != nil {
			return errors.New("write it like 2026-01-10T10:30:00Z")
		}
		return nil
	})
	flags.Func("o", "output `FORMAT`: text (default) or json", func(format string) error {
		if opts.write = map[string]func(io.Writer, *report) error{"text": writeText, "json": writeJSON}[format]; opts.write == nil {
			return errors.New("use text or json")
		}
		return nil
	})
	// As with kubectl, flags may follow the files.
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return opts, err
		}
		opts.files, args = append(opts.files, flags.Arg(0)), flags.Args()[1:]
	}
}

func explain(opts options, stdin io.Reader, stdout io.Writer) (err error) {
	rules := policy.Rules{Pending: policy.DefaultPendingRules()}
	if opts.rulesFile != "" {
		if rules, err = input.Rules(opts.rulesFile); err != nil {
			return err
		}
	}
	evaluator, err := policy.New(rules)
	if err != nil {
		return err
	}
	objects, err := load(opts.files, stdin, maxInput)
	if err != nil {
		return err
	}
	// One Job that cannot be judged does not hide the others.
	r, unjudged := newReport(objects, evaluator, opts.now)
	return errors.Join(opts.write(stdout, r), unjudged)
}
