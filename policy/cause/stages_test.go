package cause_test

import "testing"

// Each case has what two stages would read, and its answer changes if they run in another order.
func TestTheOrderOfTheStages(t *testing.T) {
	const hidden = "exit=137 at=-970 in=helper exit=143 deleted grace=0 generation=2:2"
	const probeKilled = "exit=137 before waiting=CrashLoopBackOff phase=Running"
	checkEvidence(t, []evidenceCase{
		{"reorder comes before refine, which reads the restored exit", hidden,
			"Killing in=helper at=-989; FailedPostStartHook in=main | x", "",
			"HookFailed in main (exit 137) Workload FailedPostStartHook: x"},
		{"and no longer sees a delete", hidden, "Killing in=helper at=-989; Preempted at=-989", "", "ExitCode in main (exit 137) Unknown Error:"},
		{"reorder comes before attribute", hidden, "Killing in=helper at=-989", "silent", "ExitCode in main (exit 137) Unknown Error:"},
		{"a dead node beats what a Pending Pod's Events blame", noSandbox, noSecret, "silent",
			`SandboxNotReady Infrastructure NodeStatusUnknown: secret "s" not found Node node has stopped answering`},
		{"and a failing pull", "waiting=ImagePullBackOff", pullFailed, "silent",
			`ImagePull in main Infrastructure NodeStatusUnknown: Failed to pull image "app": manifest unknown Node node has stopped answering`},
		{"and a probe", probeKilled, "Killing in=main | failed liveness probe", "silent",
			"NodeLost Infrastructure NodeStatusUnknown: Node node has stopped answering"},
		{"but not a delete that an Event has explained", "running deleted", "Preempted | x", "silent", "Preempted Infrastructure Preempted: x"},
	})
}
