// Package cron reads the schedule of a CronJob, to tell whether a run is overdue.
package cron

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// DueBy returns a time by which the run after that one must have started. It is zero if that is not known.
//
// The library reads no files, so it knows no time zones. It takes the latest answer of all the zones in which the last
// run fits the schedule. lastIsARun is false if the time is only that of the CronJob's creation.
func DueBy(text string, last time.Time, lastIsARun bool) (due time.Time) {
	if every, isInterval := strings.CutPrefix(text, "@every "); isInterval {
		if interval, err := time.ParseDuration(every); err == nil {
			due = last.Add(interval)
		}
		return due
	}
	s, isValid := parse(text)
	if !isValid {
		return due
	}
	for offset := -12 * time.Hour; offset <= 14*time.Hour; offset += 15 * time.Minute {
		local := last.UTC().Truncate(time.Minute).Add(offset)
		if lastIsARun && !s.next(local.Add(-time.Minute)).Equal(local) {
			continue
		}
		next := s.next(local)
		if next.IsZero() {
			return time.Time{}
		}
		due = podstate.Later(due, next.Add(-offset))
	}
	if isEveryHour := !slices.Contains(s.hours, false); !isEveryHour && !due.IsZero() {
		due = due.Add(time.Hour) // The clocks may have been put back.
	}
	return due
}

// schedule says of each value of each field whether it matches.
type schedule struct {
	minutes, hours, days, months, weekdays []bool
	// takesEitherDay is set if both fields for days are restricted. A day then needs to match only one.
	takesEitherDay bool
}

func parse(text string) (s schedule, isValid bool) {
	fields := strings.Fields(strings.NewReplacer("@yearly", "0 0 1 1 *", "@annually", "0 0 1 1 *", "@monthly", "0 0 1 * *",
		"@weekly", "0 0 * * 0", "@daily", "0 0 * * *", "@midnight", "0 0 * * *", "@hourly", "0 * * * *", "?", "*",
	).Replace(strings.ToLower(text)))
	if len(fields) == 6 && strings.Contains(fields[0], "tz=") {
		fields = fields[1:]
	}
	if len(fields) != 5 {
		return s, false
	}
	s = schedule{
		minutes: values(fields[0], 0, 59, ""), hours: values(fields[1], 0, 23, ""), days: values(fields[2], 1, 31, ""),
		months:         values(fields[3], 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
		weekdays:       values(fields[4], 0, 6, "sun mon tue wed thu fri sat"),
		takesEitherDay: !isAny(fields[2]) && !isAny(fields[4]),
	}
	return s, s.minutes != nil && s.hours != nil && s.days != nil && s.months != nil && s.weekdays != nil
}

func isAny(field string) bool { return field == "*" || field == "*/1" }

// values reads a field such as "1-5/2,9". It returns nil for one that is not valid.
func values(field string, lowest, highest int, names string) []bool {
	number := func(text string) int {
		if at := slices.Index(strings.Fields(names), text); at >= 0 {
			return lowest + at
		}
		if n, err := strconv.Atoi(text); err == nil {
			return n
		}
		return -1
	}
	matches := make([]bool, highest+1)
	for part := range strings.SplitSeq(field, ",") {
		span, stepText, hasStep := strings.Cut(part, "/")
		first, last, isRange := strings.Cut(span, "-")
		from, to, step := number(first), number(first), 1
		if hasStep {
			to, step = highest, min(number(stepText), len(matches))
		}
		if isRange {
			to = number(last)
		}
		if span == "*" {
			from, to = lowest, highest
		}
		if from < lowest || to > highest || from > to || step < 1 {
			return nil
		}
		for value := from; value <= to; value += step {
			matches[value] = true
		}
	}
	return matches
}

// next returns the first run after that minute. It is zero if there is none within five years, as for 30 February.
func (s *schedule) next(after time.Time) time.Time {
	for t, end := after.Add(time.Minute), after.AddDate(5, 0, 0); t.Before(end); {
		day, weekday := s.days[t.Day()], s.weekdays[t.Weekday()]
		isItsDay := (day && weekday) || (s.takesEitherDay && (day || weekday))
		switch {
		case !s.months[t.Month()], !isItsDay:
			t = t.Truncate(24*time.Hour).AddDate(0, 0, 1)
		case !s.hours[t.Hour()]:
			t = t.Truncate(time.Hour).Add(time.Hour)
		case !s.minutes[t.Minute()]:
			t = t.Add(time.Minute)
		default:
			return t
		}
	}
	return time.Time{}
}
