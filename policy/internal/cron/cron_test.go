package cron_test

import (
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/cron"
)

func TestDueBy(t *testing.T) {
	const hour, day, unknown = time.Hour, 24 * time.Hour, 0
	last := time.Date(2026, 1, 9, 12, 0, 0, 0, time.UTC) // It is a Friday.
	for schedule, want := range map[string]time.Duration{
		"*/3 * * * *": 3 * time.Minute, "0,59 * * * *": 59 * time.Minute, "0/20 * * * ?": 20 * time.Minute,
		"@hourly": hour, "@every 90m": 90 * time.Minute, "0-10/5 * * * *": 5 * time.Minute, "* * * * *": time.Minute,
		// Each of these may come an hour later, after the clocks were put back.
		"0 12 * * *": day + hour, "TZ=Asia/Tokyo 0 21 * * *": day + hour, "0 23 * * *": day + hour,
		"0 12 * * MON-FRI": 3*day + hour, "0 12 9 jan,dec *": 334*day + hour, "0 12 9,31 * *": 22*day + hour,
		"0 12 9 * 0": 2*day + hour, "0 12 */1 * 5": 7*day + hour, "0 12 1,9 * *": 23*day + hour,
		"0 2 10 * *": 31*day + hour, "0 0 9 * *": 31*day + hour,
		// The last run fits these in no zone, so they have been edited since.
		"7 * * * *": unknown, "0 12 * * 1": unknown,
		"0 12 30 2 *": unknown, "": unknown, "@every day": unknown, "* * * *": unknown, "x * * * * *": unknown,
		"60 * * * *": unknown, "0 24 * * *": unknown, "0 12 0-9 * *": unknown, "0 12 * 1,13 *": unknown,
		"0 12 * * 5,7": unknown, "0,9-8 * * * *": unknown, "*/0 * * * *": unknown, "0,x * * * *": unknown,
	} {
		if due := cron.DueBy(schedule, last, true); due.IsZero() != (want == unknown) ||
			(want != unknown && due.Sub(last) != want) {
			t.Errorf("%q is due by %v, want %v later", schedule, due, want)
		}
	}
	if due := cron.DueBy("0 3 * * *", last, false); due.Sub(last) != day+hour {
		t.Errorf("a CronJob that has never run is due by %v", due)
	}
	if due := cron.DueBy("0 3 30 2 *", last, false); !due.IsZero() {
		t.Errorf("30 February is due by %v", due)
	}
}
