package report

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"time"

	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/policy"
)

// Options are the flags that both commands have.
type Options struct {
	now       time.Time
	rulesFile string
	asJSON    bool
	evaluator policy.Evaluator
}

// ParseFlags adds the shared flags to the set, parses the command line, and returns its other arguments.
// As with kubectl, flags may follow those.
func ParseFlags(flags *flag.FlagSet, usage string, args []string) (o *Options, others []string, err error) {
	o = &Options{now: time.Now().Truncate(time.Second)}
	flags.Usage = func() {
		_, _ = io.WriteString(flags.Output(), usage+`
  -now TIME    judge as of this time, such as 2026-01-10T10:30:00Z (default: the present)
  -rules FILE  judge by the rules in this file instead of the recommended pending rules
  -o FORMAT    write text (the default) or json
`)
	}
	flags.StringVar(&o.rulesFile, "rules", "", "")
	flags.Func("now", "", func(text string) (err error) {
		if o.now, err = time.Parse(time.RFC3339, text); err != nil {
			return errors.New("write it like 2026-01-10T10:30:00Z")
		}
		return nil
	})
	for _, name := range []string{"o", "output"} {
		flags.Func(name, "", func(format string) error {
			if o.asJSON = format == "json"; !o.asJSON && format != "text" {
				return errors.New("use text or json")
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

// LoadRules reads the rules. Call it before the objects are read, so that a mistake in the rules shows at once.
func (o *Options) LoadRules() (err error) {
	rules := policy.Rules{Pending: policy.RecommendedRules().Pending}
	if o.rulesFile != "" {
		if rules, err = input.Rules(o.rulesFile); err != nil {
			return err
		}
	}
	o.evaluator, err = policy.New(rules)
	return err
}

// Judge makes the report. It returns a report even with an error, which names the Jobs that cannot be judged.
func (o *Options) Judge(objects *dump.Objects) (*Report, error) {
	objects.Settle()
	r, err := newReport(objects, o.evaluator, o.now)
	r.addMissing(objects)
	return r, err
}

// Write writes the report in the format that was asked for. It uses colour only on a terminal, and never if NO_COLOR is set.
func (o *Options) Write(out io.Writer, r *Report) error {
	if o.asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	}
	_, err := io.WriteString(out, r.text(isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"))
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
