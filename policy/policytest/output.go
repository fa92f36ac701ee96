package policytest

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
)

// Output generates what a failed program printed last: some progress, and mostly an error. Every symptom comes up.
func Output() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		before := strings.Repeat("step 7 loss 0.25\n", rapid.IntRange(0, 3).Draw(t, "steps"))
		return before + oneOf(t, "last line",
			"KeyError: 'labels'",
			"RuntimeError: gloo: Connection closed by peer [10.0.0.7]:4411",
			"RuntimeError: CUDA error: uncorrectable ECC error encountered",
			"the loss is too high",
			"ModuleNotFoundError: No module named 'einops'",
			"MemoryError",
			"torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.",
			"RuntimeError: DataLoader worker (pid 77) is killed by signal: Bus error.",
			"RuntimeError: CUDA error: unspecified launch failure",
			"OSError: [Errno 28] No space left on device",
			"OSError: [Errno 5] Input/output error",
			"socket.gaierror: [Errno -3] Temporary failure in name resolution",
			"SignalException: Process 1 got signal: 15",
			"PermissionError: [Errno 13] Permission denied: '/data'",
			"exec /app/train: exec format error",
		) + "\n"
	})
}

// leaveLastWords may give the run that has ended a termination message, as FallbackToLogsOnError does.
func leaveLastWords(t *rapid.T, pod *corev1.Pod) {
	for _, status := range pod.Status.ContainerStatuses {
		if run := podstate.LastRun(pod, status.Name); run != nil && rapid.Bool().Draw(t, "has a termination message") {
			run.Message = Output().Draw(t, "termination message")
		}
	}
}

// someLogs has some of the logs that the library asks for.
func someLogs(t *rapid.T, pods []*corev1.Pod) (logs []cause.Log) {
	for _, log := range (cause.Evidence{}).WantedLogs(pods) {
		if rarely(t, "has the log") {
			log.Tail = Output().Draw(t, "log")
			logs = append(logs, log)
		}
	}
	return logs
}
