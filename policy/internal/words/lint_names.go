package words

import (
	"slices"
	"strings"

	"github.com/jobverdict/jobverdict/condition"
)

// meantFor says what was probably meant by the type of a condition.
// It is empty for a known type, and for one that may be the site's own.
func meantFor(name string) string {
	known := []string{
		"DisruptionTarget", string(condition.PendingTimeout), string(condition.ConfigIssue), "TerminationTarget",
		"PodScheduled", "PodReadyToStartContainers", "Initialized", "ContainersReady", "Ready",
	}
	if slices.Contains(known, name) || strings.Contains(name, "/") {
		return ""
	}
	switch name {
	case "Disruption", "Disrupted", "PodDisruption", "PodDisruptionTarget", "Evicted", "Preempted",
		condition.PreemptionByScheduler, condition.EvictionByEvictionAPI, condition.DeletionByTaintManager,
		condition.DeletionByPodGC, condition.TerminationByKubelet:
		return "Did you mean DisruptionTarget?"
	case "OOMKilled":
		return "That is the reason of a container, which exits with code 137."
	}
	for _, right := range known {
		const lettersForOneSlip = 7
		if isWithin(strings.ToLower(name), strings.ToLower(right), min(len(right)/lettersForOneSlip, 2)) {
			return "Did you mean " + right + "?"
		}
	}
	return ""
}

// isWithin reports whether that many slips turn one text into the other.
// A slip adds, drops or changes a letter, or swaps two.
func isWithin(a, b string, slips int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || slips == 0 {
		return len(a)+len(b) <= slips
	}
	isSwap := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return isWithin(a[1:], b, slips-1) || isWithin(a, b[1:], slips-1) ||
		isWithin(a[1:], b[1:], slips-1) || (isSwap && isWithin(a[2:], b[2:], slips-1))
}
