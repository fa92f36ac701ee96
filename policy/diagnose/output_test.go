package diagnose_test

import (
	"testing"
)

const lostPeer = " exit=1:RuntimeError:_gloo:_Connection_closed_by_peer"

func TestWhatTheProgramSaid(t *testing.T) {
	const keepsLogs = " spec=containers:_[{name:_main,_terminationMessagePolicy:_FallbackToLogsOnError}]"
	checkJobs(t, map[string]scene{
		"no output":                 {pods: "a exit", want: "False a ExitCode Workload", text: "terminationMessagePolicy: FallbackToLogsOnError"},
		"no output, but the policy": {pods: "a exit" + keepsLogs, want: "False a ExitCode Workload", text: "!FallbackToLogsOnError"},
		"too little shared memory":  {pods: "a exit=1:Bus_error", want: "False a ExitCode Workload", text: "output says: Bus error.|larger /dev/shm|!message is"},
		"a broken device": {
			pods: "a exit=1:uncorrectable_ECC_error", want: "False a ExitCode Unknown", text: "usually the node's fault|no agent|another node",
		},
		"a credential": {pods: "a exit=1:ValueError:_bad_--api-key_abc123", want: "False a ExitCode Workload", text: "--api-key ***|!abc123"},
		"followers that ended first": {
			spec: noRetries, pods: "a" + lostPeer + "; b" + lostPeer + "; c at=-996 exit=1:CUDA_out_of_memory",
			want: "False c ExitCode Workload a,b", text: "batch size|only followers",
		},
		"a rank that hangs": {
			spec: noRetries, pods: "a" + lostPeer + "; b" + lostPeer + "; c at=-2000 running", want: "False c Unresponsive Unknown a,b", text: "stack dump",
		},
		"a follower alone": {pods: "a" + lostPeer, want: "False a ExitCode Unknown", text: "look at the peer|!workload's fault"},
	})
}
