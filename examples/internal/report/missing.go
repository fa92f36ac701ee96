package report

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// addMissing says which resources would make a cause clearer, and how to get them.
func (r *Report) addMissing(o *dump.Objects) {
	missing, namespaces := sets.New[string](), sets.New[string]()
	want := func(resource string, name objectName, wouldHelp bool) {
		if wouldHelp {
			missing.Insert(resource)
			namespaces.Insert(name.Namespace)
		}
	}
	for _, job := range r.Jobs {
		want("pods", job.objectName, len(o.Pods) == 0 && (job.Active > 0 || (job.Failed > 0 && len(o.Events) == 0)))
		want("events", job.objectName,
			len(o.Events) == 0 && job.Outcome == policy.Undecided && job.Active == 0 &&
				len(job.Pods) == 0 && !job.Suspended && !job.Deleted)
	}
	for _, rollout := range r.rollouts() {
		want("pods", rollout.objectName, rollout.lacksPods)
		want("controllerrevisions", rollout.objectName, len(o.Revisions) == 0 &&
			len(o.DaemonSets) > 0 && rollout.Reason == condition.CurrentRevisionMissing)
	}
	for pod := range r.allPods() {
		want("events", pod.objectName, len(o.Events) == 0 && pod.eventsWouldHelp())
		want("nodes", pod.objectName, len(o.Nodes) == 0 && pod.nodesWouldHelp())
		want("jobs", pod.objectName, len(o.Jobs) == 0 && dump.JobNameOf(pod.pod) != "")
	}
	r.Missing = sets.List(missing)
	if len(missing) == 0 {
		return
	}
	resources := []string{}
	for _, workload := range []struct {
		resources string
		wanted    bool
	}{
		{"jobs", len(o.Jobs) > 0 || missing.Has("jobs")}, {"deployments,replicasets", len(o.Deployments) > 0},
		{"statefulsets", len(o.StatefulSets) > 0}, {"daemonsets,controllerrevisions", len(o.DaemonSets) > 0},
		{"pods,events,nodes", true},
	} {
		if workload.wanted {
			resources = append(resources, workload.resources)
		}
	}
	r.Fetch = sentences("kubectl get", strings.Join(resources, ","), namespaceFlag(namespaces.UnsortedList()), "-o json")
}

// namespaceFlag never puts text from the input into a command unless it is a valid name.
func namespaceFlag(namespaces []string) string {
	switch {
	case len(namespaces) == 1 && namespaces[0] == "":
		return ""
	case len(namespaces) == 1 && len(validation.IsDNS1123Label(namespaces[0])) == 0:
		return "-n " + namespaces[0]
	}
	return "-A"
}

func (r *podReport) eventsWouldHelp() bool {
	const killed, terminated = 137, 143 // A failed probe or hook ends a container with these codes.
	return (r.Cause.IsStall() && !condition.HasEnded(r.pod) && r.Blame == cause.Unknown && !r.isNew) ||
		((r.Cause == cause.ExitCode || r.Cause == cause.CrashLoop) && (r.ExitCode == killed || r.ExitCode == terminated))
}

func (r *podReport) nodesWouldHelp() bool {
	unready, _ := condition.OfPod(r.pod, "Ready")
	return r.Node != "" && !r.Follower && (r.Cause == cause.Deleted ||
		r.Cause == cause.TaintEviction || (r.Cause == cause.NodeSilent && !r.isNew) ||
		(r.Cause == "" && !condition.HasEnded(r.pod) && unready.Status == "False"))
}
