package words

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/finding"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

const exitOtherwise = "Make the program exit with another code on SIGTERM."

// warnings gives the first few of the Pods' own warnings, and says whether one node has most of the trouble.
func (g *group) warnings() (warnings []string) {
	for _, m := range g.members {
		if warning := g.warning(m); warning != "" {
			warnings = append(warnings, sentences("Pod", m.Name, fill(warning, m)))
		}
	}
	const shown = 3
	if more := len(warnings) - shown; more > 0 {
		warnings = append(warnings[:shown], "There are such warnings for "+count(more, "more Pod")+".")
	}
	if warning := g.crowdedNode(); warning != "" {
		warnings = append(warnings, warning)
	}
	return warnings
}

// warning tells of a Pod that looks well but may not be, in words that follow its name.
func (g *group) warning(m *member) string {
	switch {
	case m.State == finding.Finished && m.Cause.Kind == cause.OutOfMemory:
		return "counts as succeeded, but a process of {container} was killed for lack of memory, " +
			"so its work may be incomplete."
	case m.State == finding.Interrupted:
		return "counts as succeeded only because it exited with 0 when it was told to stop, so its work may be unfinished. " +
			exitOtherwise
	case m.Pod == nil, m.Pod.Status.Phase != corev1.PodRunning, m.isBeingDeleted():
		return ""
	case m.Cause.Kind == cause.OutOfMemory:
		return "is running, but {container} has run out of memory before."
	}
	main := podstate.MainStatus(m.Pod)
	if isServer(m.Pod) || main == nil {
		return ""
	}
	if end := main.State.Terminated; end == nil || end.ExitCode != 0 ||
		g.Now.Sub(end.FinishedAt.Time) < window.HelperExit {
		return ""
	}
	for _, helper := range m.Pod.Status.ContainerStatuses {
		if helper.State.Running != nil {
			return "has finished its work, but the container " + helper.Name + " keeps it running. " +
				"If that is a helper, make it a sidecar: an init container with restartPolicy Always."
		}
	}
	return ""
}

func (g *group) crowdedNode() string {
	placed, hit, all, troubled := map[string]int{}, map[string]int{}, 0, 0
	for _, m := range g.members {
		if node := m.Node; node != "" {
			placed[node]++
			all++
			if m.Cause.Kind != "" && m.Cause.Kind != cause.Deleted && !m.isOnItsWay() {
				hit[node]++
				troubled++
			}
		}
	}
	const fewest = 3
	if troubled < fewest {
		return ""
	}
	node := slices.MaxFunc(slices.Collect(maps.Keys(hit)), func(a, b string) int { return cmp.Compare(hit[a], hit[b]) })
	// A node that has most of the Pods would have most of their failures too.
	failsTwiceAsOften := hit[node]*(all-placed[node]) >= 2*(troubled-hit[node])*placed[node]
	if hit[node] < fewest || 2*hit[node] <= troubled || 2*placed[node] > all || !failsTwiceAsOften {
		return ""
	}
	return sentences(
		fmt.Sprintf("The node %s has %d of the %d Pods that are in trouble, but only %d of all %d Pods. Check that node.",
			node, hit[node], troubled, placed[node], all))
}
