package cause_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// These are the forms that real node agents and queues write.
func TestWhatAgentsAndQueuesWrite(t *testing.T) {
	const (
		explained, own, doubted = "ExitCode Infrastructure Node xid-79", "ExitCode Workload", "ExitCode Unknown"
		missingGPU              = "has=nvidia.com/gpu:8 false=AcceleratedHardwareReady:DCGM_detected_7_GPUs"
		goesBad                 = "Any node at=-2000 | Node condition GPUMissing is now: True, reason: x"
		oneCard                 = "has=nvidia.com/gpu:1 true=XidCriticalError:Xid_79"
		twoCodes                = `has=nvidia.com/gpu:8 at=-2900 true=XidCriticalError:{"63":true,"79":true}`
		restarted               = "exit before waiting=CrashLoopBackOff phase=Running"
		deleted                 = "running deleted"
	)
	for name, c := range map[string][4]string{
		"the next check of an agent that polls": {"exit" + oneGPU, "", "at=-700 " + missingGPU, doubted},
		"a check that is later than that":       {"exit" + oneGPU, "", "at=-600 " + missingGPU, own},
		"a late report by an agent that does not poll": {
			"exit" + oneGPU, "", "at=-900 false=AcceleratedHardwareReady:detected_XID-79", own,
		},
		"a later code is dated by its Event": {"exit" + allGPUs, "XIDError node at=-500 | XID=79", twoCodes, own},
		"a later code that has no Event":     {"exit" + allGPUs, "", twoCodes, explained},
		"a report that the Pod outlived":     {"at=-9000 created at=-1000 exit" + allGPUs, "", "at=-4601 " + xid, doubted},
		"a report that it just did not outlive": {
			"at=-9000 created at=-1000 exit" + allGPUs, "", "at=-4600 " + xid, explained,
		},
		"an old condition and a stall": {
			"waiting=ImagePullBackOff", "", "at=-9000 true=ReadonlyFilesystem", "ImagePull Unknown",
		},
		"a fault that lasts": {
			"running" + allGPUs, goesBad, "has=nvidia.com/gpu:8", "NodeFault Infrastructure Node GPUMissing",
		},
		"a fault that the Node shows as healed": {
			"running" + allGPUs, goesBad, "has=nvidia.com/gpu:8 at=-1900 false=GPUMissing", "",
		},
		"a fault that an Event shows as healed": {
			"exit" + allGPUs, goesBad + "; Any node at=-1900 | Node condition GPUMissing is now: False, x",
			"has=nvidia.com/gpu:8", own,
		},
		"a fraction of the only GPU": {
			"running annotation=gpu-fraction:0.5", "", oneCard, "NodeFault Infrastructure Node xid-79",
		},
		"a claim whose name says nothing": {"exit spec=resourceClaims:_[{name:_a100}]", "", xid, doubted},
		"all Neuron chips under one of their names": {
			"running holds=aws.amazon.com/neuron:16", "",
			"has=aws.amazon.com/neuron:16 has=aws.amazon.com/neuroncore:32 false=AcceleratedHardwareReady:HBM",
			"NodeFault Infrastructure Node AcceleratedHardwareReady",
		},
		"a Pod that hung until it was deleted": {
			deleted + allGPUs, "", "at=-1010 " + xid, "NodeFault Infrastructure Node xid-79",
		},
		"a GPU that failed after the delete": {deleted + allGPUs, "", "at=-990 " + xid, "Deleted Unknown"},

		"a sidecar's OOM kill just before the exit": {
			"in=proxy at=-1060 oom before running in=main at=-1000 exit", "", "", "OutOfMemory Unknown",
		},
		"a sidecar's OOM kill long before the exit": {
			"in=proxy at=-1061 oom before running in=main at=-1000 exit", "", "", own,
		},
		"a restart soon after a reboot": {restarted + oneGPU, "Rebooted node at=-1100", "", "CrashLoop Unknown"},
		"the same with no device":       {restarted, "Rebooted node at=-1100", "", "CrashLoop Workload"},
		"an exit soon after a reboot":   {"exit" + oneGPU, "Rebooted node at=-1100", "", doubted},
		"a Pod that came after the reboot": {
			"at=-1050 created at=-1000 exit" + oneGPU, "Rebooted node at=-1100", "", own,
		},
		"a restart for a resize": {
			restarted, "Killing in=main | Container main resize requires restart", "", "CrashLoop Unknown",
		},
		"the container's own stop signal": {
			"exit=130 spec=containers:_[{name:_main,_lifecycle:_{stopSignal:_SIGINT}}]", "", "", doubted,
		},
		"the same code with no such signal": {"exit=130", "", "", own},

		"YuniKorn preempts": {
			deleted, "Informational | Preempted by x from application a in q", "", "Preempted Infrastructure",
		},
		"YuniKorn says something": {deleted, "Informational | Task is completed", "", "Deleted Unknown"},
		"KAI preempts": {
			deleted + " annotation=pod-group-name:g", "Evict of=g kind=PodGroup | Pod ns/p was preempted by workload w",
			"", "Preempted Infrastructure",
		},
		"KAI preempts in another group": {
			deleted + " annotation=pod-group-name:g", "Evict of=h kind=PodGroup | Pod ns/p was preempted by workload w",
			"", "Deleted Unknown",
		},
		"KAI ends a broken gang": {
			deleted, "Evict of=g kind=PodGroup | too few, evicting remaining pod: ns/p", "", "Disrupted Unknown",
		},
		"Kueue stops a JobSet": {
			deleted + " label=jobset.sigs.k8s.io/jobset-uid:set",
			"Stopped of=set kind=JobSet | Preempted to accommodate x", "", "Preempted Infrastructure",
		},
		"Kueue migrates": {deleted, "Stopped job | Evicted to accommodate " +
			"a workload (UID: u) due to migration", "", "Preempted Infrastructure"},
		"Kueue stops a Job in the second that its Pod was created": {
			"created " + deleted, "Stopped job | Preempted to accommodate x", "", "Preempted Infrastructure",
		},
		"Kueue's Event comes ten seconds after the delete": {
			deleted, "Stopped job at=-990 | Preempted to accommodate x", "", "Preempted Infrastructure",
		},
		"Kueue's Event comes later than that": {
			deleted, "Stopped job at=-989 | Preempted to accommodate x", "", "Deleted Unknown",
		},
		"Kueue loses two nodes": {
			deleted, "Stopped job | Workload eviction triggered due to multiple TAS assigned node failures, including: n",
			"", "Disrupted Infrastructure",
		},
		"an admission check retries": {
			deleted, `Stopped job | Evicted due to AdmissionChecks in Retry state: "a"`, "", "Disrupted Unknown",
		},
	} {
		t.Run(name, func(t *testing.T) { checkAttribution(t, [][4]string{c}) })
	}
}

func TestAPodThatOutlivedAReportIsNoCulprit(t *testing.T) {
	pods := fixture.Pods("a exit on=other; p at=-9000 created running" + allGPUs)
	for reported, want := range map[string]string{"at=-4600 ": "p", "at=-4601 ": "a"} {
		if first, _ := fixture.Evidence("", reported+xid).First(pods); first.Name != want {
			t.Errorf("%s: %s, want %s", reported, first.Name, want)
		}
	}
}

func TestARequestAboveTheWholeQuota(t *testing.T) {
	for amounts, want := range map[string]cause.Blame{
		"requested: cpu=2,memory=1Gi, used: cpu=0,memory=0, limited: cpu=1,memory=2Gi": cause.Workload,
		"requested: cpu=1, used: cpu=1, limited: cpu=1":                                cause.Unknown,
		"requested: pods=1, used: pods=0, limited: pods=0":                             cause.Unknown,
	} {
		if c := fixture.Evidence("FailedCreate job | exceeded quota: q, "+amounts,
			"").OfJob(fixture.Job("", "")); c.Blame != want {
			t.Errorf("%s: %s, want %s", amounts, c.Blame, want)
		}
	}
}

func TestBuildsOfOneProgramAreOneWorkload(t *testing.T) {
	for image, want := range map[string]int{"registry:5000/train:commit-%d": 0, "registry:5000/train-%d": 1} {
		var pods []*corev1.Pod
		for i := range 100 {
			pods = append(pods, fixture.Pod(fmt.Sprintf("ok%d owner=ok%[1]d image=etl succeeded on=cpu%d", i, i%10)))
		}
		for i := range 6 {
			pods = append(pods, fixture.Pod(fmt.Sprintf("try%d owner=try%[1]d exit on=gpu image=", i)+fmt.Sprintf(image, i)))
		}
		if got := (cause.Evidence{}).Suspects(pods); len(got) != want {
			t.Errorf("%s: %+v", image, got)
		}
	}
}
