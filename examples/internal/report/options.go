package report

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// Options are the flags that both commands have.
type Options struct {
	// Now is zero unless -now was given.
	Now                       time.Time
	rulesFile, signaturesFile string
	format                    string
	rulesArePolicy            bool
	// ExitsByBlame is set by -exit-blame.
	ExitsByBlame bool
	// WantsVersion is set by -version.
	WantsVersion bool
	command      string
	filter       filter
	evaluator    policy.Evaluator
	catalog      *cause.Catalog
	memories     map[types.UID]policy.Memory
}

// ParseFlags adds the shared flags to the set, parses the command line, and returns its other arguments.
// As with kubectl, flags may follow those.
func ParseFlags(flags *flag.FlagSet, usage string, args []string) (o *Options, others []string, err error) {
	o = &Options{command: flags.Name()}
	flags.Usage = func() {
		_, _ = io.WriteString(flags.Output(), usage+`
  -now TIME         judge as of this time, such as 2026-01-10T10:30:00Z (default: the present)
  -rules FILE       judge by these rules or this PendingPolicy instead of the recommended pending rules
  -signatures FILE  also know your site's own signatures of faults
  -exit-blame       for a failure, exit with 10 if the workload is to blame, 11 if the cluster is, or else 12
  -since DURATION   leave out the workloads whose trouble ended longer ago than this, such as 12h
  -blame BLAME      tell only of the workloads with this blame: Workload, Infrastructure or Unknown
  -o FORMAT         write text (the default), wide or json; wide has every table even if there are many workloads
  -version          print the version
`)
	}
	flags.StringVar(&o.rulesFile, "rules", "", "")
	flags.StringVar(&o.signaturesFile, "signatures", "", "")
	flags.BoolVar(&o.ExitsByBlame, "exit-blame", false, "")
	flags.BoolVar(&o.WantsVersion, "version", false, "")
	flags.Func("since", "", o.filter.setSince)
	flags.Func("blame", "", o.filter.setBlame)
	flags.Func("now", "", func(text string) (err error) {
		o.Now, err = time.Parse(time.RFC3339, text)
		if err != nil {
			return errors.New("write it like 2026-01-10T10:30:00Z")
		}
		return nil
	})
	for _, name := range []string{"o", "output"} {
		flags.Func(name, "", func(format string) error {
			o.format = format
			if format != "text" && format != "wide" && format != "json" {
				return errors.New("use text, wide or json")
			}
			return nil
		})
	}
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return o, others, err
		}
		others, args = append(others, flags.Arg(0)), flags.Args()[1:]
	}
}

// WriteVersion writes the command's name and version, and returns the exit code.
func (o *Options) WriteVersion(out io.Writer) (exitCode int) {
	if _, err := fmt.Fprintln(out, o.command, version()); err != nil {
		return 1
	}
	return 0
}

// IsFiltered reports whether -since or -blame was given.
func (o *Options) IsFiltered() bool { return o.filter != filter{} }

// Load reads the rules and the signatures.
// Call it before the objects are read, so that a mistake in them shows at once.
func (o *Options) Load() (err error) {
	rules := policy.Rules{Pending: policy.RecommendedRules().Pending}
	if o.rulesFile != "" {
		rules, o.rulesArePolicy, err = input.RulesOrPolicy(o.rulesFile)
		if err != nil {
			return err
		}
	}
	o.catalog, err = input.Signatures(o.signaturesFile)
	if err == nil {
		o.evaluator, err = policy.New(rules)
	}
	return err
}

// KeepMemory makes each later report go on from the one before,
// so that the clock of a rule starts when a stall is first seen.
func (o *Options) KeepMemory() { o.memories = map[types.UID]policy.Memory{} }

// Judge makes the report on the named objects and all that they own, or on everything if named is nil. allNodes says
// that no Node of the cluster is left out.
// It returns a report even with an error, which names the Jobs that cannot be judged.
func (o *Options) Judge(objects *dump.Objects, named map[types.UID]bool, allNodes bool) (*Report, error) {
	evidence := cause.Gather(cause.Sources{
		Events: objects.Events, Nodes: objects.Nodes, Pods: objects.Pods,
		Logs: objects.Logs, AllNodes: allNodes, Catalog: o.catalog,
	})
	j := &judge{
		evaluator: o.evaluator.WithEvidence(evidence), evidence: evidence,
		now:     cmp.Or(o.Now, time.Now().Truncate(time.Second)),
		objects: objects, named: named, memories: o.memories, filter: o.filter, isForJSON: o.format == "json",
	}
	r, err := j.report()
	r.wereRemoved, r.hasOwnRules = objects.Removed, o.rulesFile != ""
	if o.IsFiltered() && len(r.Workloads) == 0 {
		r.Notes = append(r.Notes, "No workload matches --since and --blame.")
	}
	r.addMissing(objects)
	r.addNotes(objects)
	if o.rulesArePolicy {
		r.Notes = append(r.Notes,
			"The rules of the PendingPolicy were applied to every Job, whatever its jobSelector selects.")
	}
	return r, err
}

// Write writes the report in the format that was asked for.
// It uses colour only on a terminal, and never if NO_COLOR is set.
func (o *Options) Write(out io.Writer, r *Report) error {
	if o.format == "json" {
		return r.writeJSON(out)
	}
	isColoured := isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	_, err := io.WriteString(out, r.text(isColoured, o.format == "wide"))
	return err
}

func isTerminal(out io.Writer) bool {
	file, isFile := out.(interface{ Stat() (os.FileInfo, error) })
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// ExitCode is 0 if help was asked for, and 2 for any other error of ParseFlags.
func ExitCode(flagErr error) int {
	if errors.Is(flagErr, flag.ErrHelp) {
		return 0
	}
	return 2
}
