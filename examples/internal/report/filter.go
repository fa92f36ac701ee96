package report

import (
	"errors"
	"strings"
	"time"

	"github.com/jobverdict/jobverdict/policy/cause"
)

// filter is what --since and --blame ask for. The zero value keeps every workload.
type filter struct {
	since time.Duration
	blame cause.Blame
}

// keeps never drops a trouble that goes on for its age, nor one whose time is not known.
func (f filter) keeps(w *workloadReport, now time.Time) bool {
	last := w.since
	if len(w.Incidents) > 0 && w.Incidents[len(w.Incidents)-1].At.After(last) {
		last = w.Incidents[len(w.Incidents)-1].At
	}
	goesOn := w.State == "Stuck" || w.State == "Crashing" || w.State == "Suspended" || w.standing == waiting
	isOld := f.since > 0 && !goesOn && !last.IsZero() && now.Sub(last) > f.since
	return !isOld && (f.blame == "" || f.blame == w.Blame)
}

func (f *filter) setSince(text string) (err error) {
	if f.since, err = time.ParseDuration(text); err != nil || f.since <= 0 {
		return errors.New("write it like 30m or 48h")
	}
	return nil
}

func (f *filter) setBlame(text string) error {
	for _, blame := range []cause.Blame{cause.Workload, cause.Infrastructure, cause.Unknown} {
		if strings.EqualFold(text, string(blame)) {
			f.blame = blame
			return nil
		}
	}
	return errors.New("use Workload, Infrastructure or Unknown")
}
