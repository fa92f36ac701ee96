package gang

import (
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// goodTime is how long the gang has run since its last counted restart, or since one was last given back.
type goodTime struct {
	// Earlier is the part that earlier attempts ran.
	Earlier time.Duration `json:"earlier,omitempty"`
	// Since is from when the present attempt adds to it. It is zero until all its Pods have started.
	Since storedTime `json:"since,omitzero"`
}

// beginGoodTime is for an attempt whose Pods have all started.
func (l *look) beginGoodTime() {
	good := &l.known.Good
	if !good.Since.IsZero() || l.ForgiveAfter <= 0 || l.State.Counted == 0 {
		return
	}
	for _, pod := range l.pods.byKey {
		good.Since.Time = podstate.Later(good.Since.Time, podstate.LastStart(pod))
	}
	good.Since.Time = podstate.Earliest(good.Since.Time, l.Now)
}

// forgive gives back the counted restarts that the gang has earned by that time.
// It returns when the next one is earned, or zero.
func (l *look) forgive(until time.Time) (next time.Time) {
	good := &l.known.Good
	if good.Since.IsZero() || l.ForgiveAfter <= 0 {
		return time.Time{}
	}
	run := good.Earlier + max(until.Sub(good.Since.Time), 0)
	if earned := run / l.ForgiveAfter; earned > 0 {
		l.State.Counted -= int32(min(int64(earned), int64(l.State.Counted)))
		good.Earlier, good.Since = 0, storedTime{until.Add(-(run % l.ForgiveAfter))}
	}
	if l.State.Counted == 0 { // Good time is not saved up for failures that are yet to come.
		*good = goodTime{}
		return time.Time{}
	}
	return good.Since.Add(l.ForgiveAfter - good.Earlier)
}

// endGoodTime is for an attempt that stopped working at that time. It returns what the next attempt starts with.
func (l *look) endGoodTime(end time.Time) goodTime {
	l.forgive(end)
	good := l.known.Good
	if !good.Since.IsZero() {
		good.Earlier += max(end.Sub(good.Since.Time), 0)
	}
	return goodTime{Earlier: good.Earlier}
}
