// Package backoff says how long to wait before replacing a failed Pod, as the
// Job controller would. A [Streak] counts the failures since the last success,
// and a [Curve] turns that into the time of the next attempt.
package backoff

import "time"

// Curve is a delay that starts at Base and doubles with each failure, up to Max.
// There is no jitter. A field that is not positive has Kubernetes' value, so the
// zero Curve is 10s, 20s, 40s and so on to 10m.
type Curve struct{ Base, Max time.Duration }

// Delay returns the wait after that many failures in a row. It is zero if there
// were none, and never more than Max.
func (c Curve) Delay(failures int32) time.Duration {
	if failures <= 0 {
		return 0
	}
	if c.Base <= 0 {
		c.Base = 10 * time.Second
	}
	if c.Max <= 0 {
		c.Max = 10 * time.Minute
	}
	// Halving Max instead of doubling Base cannot overflow.
	doublings := failures - 1
	if c.Base > c.Max>>doublings {
		return c.Max
	}
	return c.Base << doublings
}

// RetryAt returns when the next attempt is due, which may be in the past. It is
// zero if the streak has no failure, or no time to count from.
func (c Curve) RetryAt(s Streak) time.Time {
	if s.Failures <= 0 || s.Last.IsZero() {
		return time.Time{}
	}
	return s.Last.Add(c.Delay(s.Failures))
}
