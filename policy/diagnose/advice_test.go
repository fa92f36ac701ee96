package diagnose_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

func TestAdviceFitsWhatTheProgramPrinted(t *testing.T) {
	const refused = "curl: (7) Connection refused"
	for name, c := range map[string]struct{ pod, log, want string }{
		"a password": {
			"exit", "psql: error: password authentication failed", "^Its password or token was refused",
		},
		"a file":                          {"exit", "mkdir: cannot create '/a': Permission denied", "runAsUser"},
		"a role":                          {"exit", "Error: AccessDenied: s3:GetObject", "^It was refused a permission"},
		"another processor":               {"exit", "exec /a: exec format error", "its architecture, arm64,"},
		"a log of one line":               {"exit", "no rows today", "^If the error is the program's own"},
		"a longer log":                    {"exit", "loading\nKeyError: 1", "^Run kubectl logs p "},
		"an empty log":                    {"exit=3", "", "^Its log is empty.*exit code 3.$"},
		"a server that is down":           {"exit", refused, "^Check the server"},
		"a sidecar that had just started": {"exit in=proxy running", refused, "^The container proxy had only just started"},
		"a proxy that had just started":   {"exit in=mesh running", refused, "^The container mesh had only just started"},
	} {
		pod := fixture.Pod("p " + c.pod)
		end := pod.Status.ContainerStatuses[0].State.Terminated
		end.StartedAt.Time = end.FinishedAt.Add(-time.Minute)
		sources := fixture.Sources("", "ready label=kubernetes.io/arch:arm64")
		sources.Logs = []cause.Log{{Pod: pod, Container: "main", Tail: c.log}}
		d := diagnose.Pods(policy.Evaluator{}.WithEvidence(cause.Gather(sources)), []*corev1.Pod{pod}, fixture.Now)
		lastLine := c.log[strings.LastIndex(c.log, "\n")+1:]
		if !regexp.MustCompile(c.want).MatchString(d.Advice) || !strings.Contains(d.Summary, lastLine) {
			t.Errorf("%s: %s %s", name, d.Summary, d.Advice)
		}
	}
}

func TestWhatIsSaidOfRestartsAndDeadlines(t *testing.T) {
	const crashing = "a exit before waiting=CrashLoopBackOff phase=Running restarts=1"
	const avoids = "a false=PodScheduled:Unschedulable:0/2_nodes_are_available:_1_Insufficient_cpu. " +
		"spec=affinity:_{nodeAffinity:_{" +
		"requiredDuringSchedulingIgnoredDuringExecution:_{nodeSelectorTerms:_[{matchFields:_[{" +
		"key:_metadata.name,_operator:_NotIn,_values:_[node]}]}]}}}"
	checkJobs(t, map[string]scene{
		"a crash loop uses up retries under OnFailure": {
			spec: "template: {spec: {restartPolicy: OnFailure}}", pods: crashing,
			want: "False a CrashLoop Workload", text: "until the Job has no retries left|FallbackToLogsOnError",
		},
		"a stall does not": {
			spec: "template: {spec: {restartPolicy: OnFailure}}", pods: "a" + badImage,
			want: "False a ImagePull Workload", text: "keep waiting for it",
		},
		"a Pod that avoids one Node, and finds the other full": {
			pods: avoids, nodes: "all;ready;name=other ready",
			want: "False a Unschedulable Unknown", text: "stay away from some Nodes",
		},
	})
}
