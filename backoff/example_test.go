package backoff_test

import (
	"fmt"
	"time"

	"github.com/jobverdict/jobverdict/backoff"
)

func Example() {
	noon := time.Date(2026, 1, 10, 12, 0, 0, 0, time.UTC)
	streak := backoff.Streak{}.AfterTimes(nil, []time.Time{noon.Add(-time.Hour), noon.Add(-time.Minute), noon})

	var kubernetes backoff.Curve
	fmt.Println(kubernetes.Delay(streak.Failures), kubernetes.RetryAt(streak).Format(time.TimeOnly))
	// Output: 40s 12:00:40
}
