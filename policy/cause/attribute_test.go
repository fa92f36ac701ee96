package cause_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

const (
	oneGPU, allGPUs = " holds=nvidia.com/gpu:1", " holds=nvidia.com/gpu:8"
	xid             = "has=nvidia.com/gpu:8 true=GpuXid:Xid_79"
	xidEvent        = "XIDError node %s | XID=%d"
)

const siteSignatures = `
messages: [{name: licence, causes: [ExitCode, CreateRefused], messageRegex: "licence", blame: Infrastructure, scope: Shared}, {name: ours, messageRegex: "ours", blame: Workload}],
nodes: [{name: fabric, conditionType: Fabric, status: "False", resource: rdma/ib}, {name: dimm, eventReason: Dimm, withinSeconds: 30}, {name: repair, taintKey: repair},
  {name: deadlock, conditionType: XfsShutdown}]`

func catalog(t testing.TB) *cause.Catalog {
	compiled, err := fixture.Decode(&cause.Signatures{}, siteSignatures).Compile()
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func attribution(c cause.Cause) string {
	return strings.Join(strings.Fields(fmt.Sprint(c.Kind, " ", c.Blame,
		" ", c.Scope, " ", strings.TrimPrefix(c.Proof, "builtin/"))), " ")
}

// checkAttribution takes the first Pod as the one in question, and the others as its siblings.
func checkAttribution(t *testing.T, cases [][4]string) {
	t.Helper()
	for _, c := range cases {
		pods := fixture.Pods("p " + c[0])
		sources := fixture.Sources(c[1], c[2], pods...)
		sources.Catalog, sources.AllNodes = catalog(t), c[2] == "name=other"
		alone, got := cause.Of(pods[0]), cause.Gather(sources).Of(pods[0])
		becameLost := got.Kind == cause.NodeLost && alone.Kind != cause.NodeLost
		if attribution(got) != c[3] || (!strings.HasPrefix(got.Message, alone.Message) && !becameLost) {
			t.Errorf("%q: %s: %s", c, attribution(got), got.Message)
		}
	}
}

func TestNodeSignals(t *testing.T) {
	const explained, own, doubted = "ExitCode Infrastructure Node xid-79", "ExitCode Workload", "ExitCode Unknown"
	const hangs = "NodeFault Infrastructure Node xid-79"
	event := func(at string, code int) string { return fmt.Sprintf(xidEvent, at, code) }
	checkAttribution(t, [][4]string{
		{"exit" + oneGPU, "", "at=-1120 " + xid, explained},
		{"exit" + oneGPU, "", "at=-1121 " + xid, doubted},
		{"exit" + oneGPU, "", "at=-970 " + xid, explained},
		{"exit" + oneGPU, "", "at=-969 " + xid, own},
		{"exit" + oneGPU, "", "at=-1121 " + xid + " at=-5 created", own},
		{"exit" + allGPUs, "", "at=-9000 " + xid, explained},
		{"exit" + allGPUs, "", "at=-969 " + xid, own},
		{"exit", "", xid, own},
		{"exit holds=nvidia.com/gpu:0", "", xid, own},
		{"exit holds=nvidia.com/mig-1g.5gb:1", "", xid, explained},
		{"exit device=k8s.gpu.nvidia.com/claim:Unknown", "", xid, explained},
		{"exit device=example.com/fpga:Healthy", "", xid, own},
		{"exit spec=resourceClaims:_[{name:_c,_resourceClaimTemplateName:_one-gpu}]", "", xid, explained},
		{"exit device=d:Unhealthy", "", "", "ExitCode Infrastructure Node device-health"},
		{"exit" + oneGPU, event("at=-1003", 79), "", explained},
		{"exit" + oneGPU, event("at=-1003", 31), "", own},
		{"exit" + oneGPU, event("at=-1003", 94), "", "ExitCode Infrastructure Node xid-94"},
		{"exit" + oneGPU, event("at=-2000", 79), "", own},
		{"exit" + allGPUs, event("at=-2000", 79), "has=nvidia.com/gpu:8", explained},
		{"exit" + allGPUs, event("at=-3200", 79), "has=nvidia.com/gpu:8", own},
		{"exit" + allGPUs, event("at=-2000", 94), "has=nvidia.com/gpu:8", own},
		{"exit", "GPUXidError | Xid 79", "", explained},
		{"exit=1:Xid_79" + oneGPU, "Unhealthy | Xid 79", "", own},
		{"oom" + allGPUs, "", xid, "OutOfMemory Unknown"},
		{"running preempted" + allGPUs, "", xid, "Preempted Infrastructure"},
		{"exit before waiting=CrashLoopBackOff phase=Running" + oneGPU, "", xid, "CrashLoop Infrastructure Node xid-79"},
		{"exit=143 reason=DeadlineExceeded" + allGPUs, "", "at=-2000 " + xid, "PodDeadline Infrastructure Node xid-79"},
		{"exit", "", "true=ReadonlyFilesystem", "ExitCode Infrastructure Node ReadonlyFilesystem"},
		{"exit holds=rdma/ib:1", "", "true=IBLinkFlapping", "ExitCode Infrastructure Node IBLinkFlapping"},

		{"running" + allGPUs, "", xid, hangs},
		{"running" + allGPUs, "", "at=-3001 " + xid, ""},
		{"running" + oneGPU, "", xid, ""},
		{"running", "", "true=KernelDeadlock", ""},
		{"running" + allGPUs, event("", 79), "has=nvidia.com/gpu:8", hangs},
		{"running" + allGPUs, event("", 79) + "; Rebooted node at=-500", "has=nvidia.com/gpu:8", ""},
		{"running device=d:Unhealthy", "", "", "NodeFault Infrastructure Node device-health"},

		{noSandbox, "", "at=-3100 true=ContainerRuntimeUnhealthy", "SandboxNotReady " +
			"Infrastructure Node ContainerRuntimeUnhealthy"},
		{noSandbox, "Dimm node", "", "SandboxNotReady Infrastructure Node dimm"},
		{noSandbox, noSecret, "true=KernelDeadlock", "SandboxNotReady Workload"},
		{noSandbox, "Pulling in=main", "true=KernelDeadlock", "SandboxNotReady Unknown"},
		{noSandbox + allGPUs, "", xid, "SandboxNotReady Unknown"},
		{"waiting=CreateContainerError:odd" + oneGPU, "", xid, "RuntimeError Infrastructure Node xid-79"},

		{"running", "", "name=other", "NodeLost Infrastructure Node node-deleted"},
		{"bound", "", "name=other", "NodeSilent Infrastructure Node"},
		{"exit", "", "name=other", own},
		{"running", "", "name=another", ""},
	})
}

func TestOwnUseOrANeighbours(t *testing.T) {
	evicted := func(use string) string {
		return "exit=137 reason=Evicted:The_node_was_low_on_resource:_memory._" + strings.ReplaceAll(use, " ", "_")
	}
	const rejected = "lost reason=%s:Pod_was_rejected:_requested:_%d,_used:_1,_capacity:_%d"
	checkAttribution(t, [][4]string{
		{evicted("Container a was using 6Gi, request is 1Gi, " +
			"has larger consumption of memory."), "", "has=memory:10Gi", "NodePressure Workload own-use"},
		{evicted("Container a was using 6Gi, request is 1025Mi, " +
			"has larger consumption of memory."), "", "has=memory:10Gi", "NodePressure Infrastructure Node"},
		{evicted("Container a was using 3Gi, which exceeds its request of 0. " +
			"Container b was using 2Gi, which exceeds its request of 1Gi."),
			"", "", "NodePressure Unknown"},
		{evicted(
			"Container a was using 4095Mi, which exceeds its request of 0."), "", "", "NodePressure Infrastructure Node"},
		{evicted("Container a was using 1e999999999, request is 0,"), "", "has=memory:1", "NodePressure Infrastructure Node"},
		{evicted("Container a was using 9Gi, request is 0,"), "", "has=cpu:1", "NodePressure Unknown"},
		{fmt.Sprintf(rejected, "OutOfcpu", 5, 4), "", "", "AdmissionRejected Workload"},
		{fmt.Sprintf(rejected, "OutOfmemory", 4, 4), "", "", "AdmissionRejected Infrastructure Node"},
		{fmt.Sprintf(rejected, "OutOfmemory", 4, 0), "", "", "AdmissionRejected Infrastructure Node"},
		{fmt.Sprintf(rejected, "OutOfnvidia.com/gpu", 8, 7), "", "", "AdmissionRejected Infrastructure Node"},
		{"oom holds=memory:1Gi", "", "", "OutOfMemory Workload"},
		{"oom holds=cpu:1", "", "", "OutOfMemory Unknown"},
		{"oom holds=cpu:1 spec=resources:_{limits:_{memory:_1Gi}}", "", "", "OutOfMemory Workload"},
		{"oom holds=memory:1Gi", "SystemOOM node at=-970", "", "OutOfMemory Unknown"},
		{"oom holds=memory:1Gi", "SystemOOM node at=-1031; OOMKilling node", "", "OutOfMemory Workload"},
		{"exit phase=Running", "Evicted at=-1001 | The node was low " +
			"on resource: memory.", "", "NodePressure Infrastructure Node"},
		{"exit phase=Running", "Evicted at=-999 | The node was low on resource: memory.", "", "ExitCode Workload"},
		{"running", "Evicted | Evicted pod: Underutilized", "", ""},
		{"running deleted", "Evicted at=-1001 | The node was low " +
			"on resource: memory.", "", "NodePressure Infrastructure Node"},
		{"phase=Failed", "Evicted at=-3000 | The node was low on resource: memory.", "", "NodePressure Infrastructure Node"},
		{"running preempted", "Evicted at=-1001 | The node was low on resource: memory.", "", "Preempted Infrastructure"},
		{"ended=128:StartError:nvml_error holds=memory:500m", "", "", "StartError Unknown"},
		{"waiting=CreateContainerError:no_space_left_on_device holds=memory:500m", "", "", "RuntimeError Unknown"},
		{"ended=128:StartError:nvml_error holds=cpu:1", "", "", "StartError Infrastructure Node"},
		{"exit before waiting=CrashLoopBackOff phase=Running " +
			"device=d:Unhealthy", "", "", "CrashLoop Infrastructure Node device-health"},
		{"exit" + oneGPU, "GPUFault | XID=79", "true=IBLinkFlapping", "ExitCode Infrastructure Node xid-79"},
		{"running phase=Unknown " +
			"reason=NodeLost:Node_is_unresponsive", "", "at=-1000 silent", "NodeLost Infrastructure Node node-silent"},
		{"running phase=Unknown " +
			"reason=NodeLost:Node_is_unresponsive", "", "name=other", "NodeLost Infrastructure Node node-deleted"},
		{"exit deleted grace=0 in=helper lost", "", "at=-1000 silent", "Deleted Unknown"},
		{"in=proxy exit in=main lost deleted", "", "at=-1000 silent", "Deleted Unknown"},
	})
}

func TestQueuesAndClaims(t *testing.T) {
	const stopped, claim = "Stopped of=job-uid ", "spec=resourceClaims:_[{name:_c}]"
	const noTemplate = `FailedResourceClaimCreation | resourceclaimtemplate.resource.k8s.io "t" not found`
	checkAttribution(t, [][4]string{
		{"running deleted", stopped + "| Preempted to accommodate a workload", "", "Preempted Infrastructure"},
		{"running deleted", stopped + "| The ClusterQueue is stopped", "", "Disrupted Infrastructure"},
		{"running deleted", stopped + "| Exceeded the PodsReady timeout", "", "Disrupted Unknown"},
		{"running deleted", stopped + "| by request", "", "Deleted Unknown"},
		{"running deleted", stopped + "at=-2000 | Preempted to accommodate", "", "Deleted Unknown"},
		{"running deleted at=-1001 created", stopped + "at=-1002 | Preempted to accommodate", "", "Deleted Unknown"},
		{"running deleted", stopped + "stored=other | Preempted to accommodate", "", "Deleted Unknown"},
		{"running deleted", "Evict | Pod is evicted, because of reclaim", "", "Preempted Infrastructure"},
		{claim, noTemplate, "", "Unschedulable Workload"},
		{claim + " false=PodScheduled:Unschedulable:full", noTemplate, "", "Unschedulable Unknown"},
		{"", noTemplate, "", "Unschedulable Unknown"},
	})
	checkEvidence(t, []evidenceCase{
		{"a failed scale-up", "false=PodScheduled:Unschedulable:full",
			"TriggeredScaleUp at=-1001 | up; FailedScaleUp | quota",
			"", "Unschedulable Unknown FailedScaleUp: full quota"},
		{"Karpenter's refusal", "",
			"FailedScheduling at=-1002 | full; Nominated at=-1001 | n; FailedScheduling | Failed to schedule pod, x",
			"", "Unschedulable Unknown FailedScheduling: full Failed to schedule pod, x"},
	})
}

func TestARebootBetweenCreateAndStart(t *testing.T) {
	pod, evidence := fixture.Pod("p "+noSandbox), fixture.Evidence("Rebooted node at=-1005", "")
	before := evidence.Of(pod)
	pod.Status.ContainerStatuses[0].ContainerID = "containerd://1"
	if after := evidence.Of(pod); before.Blame != cause.Unknown ||
		attribution(after) != "SandboxNotReady Infrastructure Node" {
		t.Error(before, after)
	}
}

func TestComparison(t *testing.T) {
	const odd, elsewhere = "ended=128:StartError:odd" + hasImage, "; q running on=other" + hasImage
	const pull, compared = "at=-1000 created waiting=ErrImagePull:", " Infrastructure Node comparison"
	checkAttribution(t, [][4]string{
		{odd + elsewhere, "", "", "StartError" + compared},
		{odd + "; q running" + hasImage, "", "", "StartError Unknown"},
		{odd + elsewhere + " foreign", "", "", "StartError Unknown"},
		{odd + elsewhere + " spec=containers:_[{name:_main,_args:_[x]}]", "", "", "StartError Unknown"},
		{odd + "; q at=-1121 running on=other" + hasImage, "", "", "StartError Unknown"},
		{odd + "; q at=-699 running on=other" + hasImage, "", "", "StartError Unknown"},
		{odd + "; q at=-1120 running on=other" + hasImage, "", "", "StartError" + compared},
		{odd + "; q at=-700 running on=other" + hasImage, "", "", "StartError" + compared},
		{odd + "; a at=-900 running" + hasImage + "; b at=-2000 running" + hasImage + "; c at=-3000 running" + hasImage +
			"; q at=-900 running on=other" + hasImage, "", "", "StartError" + compared},
		{odd + "; a running on=other" + hasImage + "; b at=-2000 running" + hasImage +
			"; c at=-3000 running" + hasImage, "", "", "StartError" + compared},
		{pull + `"data"_dial_tcp spec=volumes:_[{name:_a},_{image:_{reference:_data}}]` +
			hasImage + elsewhere, "", "", "ImagePull Infrastructure Shared"},
		{odd + "; q in=setup running on=other" + hasImage, "", "", "StartError Unknown"},
		{"ended=128:StartError:/volumes/x" + hasImage + elsewhere, "", "", "StartError Unknown"},
		{"exit=137" + hasImage + elsewhere, "", "", "ExitCode Unknown"},
		{pull + "dial_tcp" + hasImage + elsewhere, "", "", "ImagePull" + compared},
		{pull + "dial_tcp" + hasImage +
			elsewhere, "Pulled of=q in=main | already present", "", "ImagePull Infrastructure Shared"},
		{pull + "manifest_unknown" + hasImage + elsewhere, "", "", "ImagePull Unknown"},
		{"created waiting=ImagePullBackOff" + hasImage + elsewhere, "", "", "ImagePull Unknown"},
		{"created " + noSandbox + hasImage + elsewhere, "FailedCreatePodSandBox | odd", "", "SandboxNotReady" + compared},
		{"created " + noSandbox + hasImage + elsewhere, "FailedMount | odd", "", "SandboxNotReady Unknown"},
	})
}

// Each of the later cases has two proofs, and its answer changes if they are tried in another order.
func TestSignaturesAndTheOrderOfProofs(t *testing.T) {
	const started = "created ended=128:StartError:odd" + oneGPU + "; q running on=other" + oneGPU
	checkAttribution(t, [][4]string{
		{"exit=1:no_licence", "", "", "ExitCode Infrastructure Shared licence"},
		{"waiting=CreateContainerError:no_licence", "", "", "RuntimeError Unknown"},
		{"exit holds=rdma/ib:1", "", "false=Fabric", "ExitCode Infrastructure Node fabric"},
		{"exit holds=rdma/ib:1", "", "true=Fabric", "ExitCode Workload"},
		{"exit", "", "false=Fabric", "ExitCode Workload"},
		{"exit", "Dimm node at=-1030", "", "ExitCode Infrastructure Node dimm"},
		{"exit", "Dimm node at=-1031", "", "ExitCode Workload"},
		{"exit", "", "taint=repair", "ExitCode Infrastructure Node repair"},
		{"exit", "", "untimed=repair", "ExitCode Unknown"},

		{"exit=1:ours_licence", "", "", "ExitCode Infrastructure Shared licence"},
		{"exit=1:ours" + oneGPU, "", xid, "ExitCode Workload ours"},
		{"exit" + oneGPU, "Dimm node", xid, "ExitCode Infrastructure Node dimm"},
		{"exit", "", "true=XfsShutdown", "ExitCode Infrastructure Node deadlock"},
		{started, "", xid, "StartError Infrastructure Node xid-79"},
		{"waiting=ErrImagePull:ours", "", "silent", "ImagePull Infrastructure Node node-silent"},
		{"running" + allGPUs, "", "silent " + xid, "NodeLost Infrastructure Node node-silent"},
	})
}

func TestOfNode(t *testing.T) {
	for _, c := range [][3]string{
		{"", "ready", ""}, {"", "", ""},
		{"", "silent " + xid, "NodeLost Infrastructure Node node-silent"},
		{"", "unready", "NodeFault Infrastructure Node not-ready"},
		{"", "ready true=DiskPressure", "NodePressure Infrastructure Node pressure"},
		{"", "unready true=DiskPressure", "NodeFault Infrastructure Node not-ready"},
		{"", "unready " + xid, "NodeFault Infrastructure Node xid-79"},
		{"XIDError node | XID=79", "", "NodeFault Infrastructure Node xid-79"},
		{"XIDError node | XID=94", "", ""},
		{"XIDError node | XID=79", "at=-5 created", ""},
		{"XIDError node | XID=79; Rebooted node at=-5", "", ""},
	} {
		if got := attribution(fixture.Evidence(c[0], c[1]).OfNode("node")); got != c[2] {
			t.Errorf("%q: %s", c, got)
		}
	}
}

func TestSignaturesThatAreRefused(t *testing.T) {
	const message, many = "messages: [{name: a, blame: Workload, messageRegex: x", "{name: a},"
	for text, want := range map[string]string{
		"messages: [{messageRegex: x, blame: Workload}]":                             "messages[0].name: Required",
		"messages: [{name: builtin/a, messageRegex: x, blame: Workload}]":            "messages[0].name: Invalid",
		"messages: [{name: a, blame: Workload}]":                                     "messages[0].messageRegex: Required",
		"messages: [{name: a, messageRegex: x}]":                                     "messages[0].blame: Unsupported",
		"messages: [{name: a, messageRegex: '(a{0,1000}b{0,1000}c{0,1000})'}]":       "messages[0].messageRegex: Invalid",
		"messages: [{name: a, messageRegex: x, blame: Infrastructure, scope: Zone}]": "messages[0].scope: Unsupported",
		message + ", scope: Node}]":                                                  "messages[0].scope: Forbidden",
		message + ", causes: [Exit]}]":                                               "messages[0].causes[0]: Unsupported",
		message + "}], nodes: [{name: a, taintKey: k}]":                              "nodes[0].name: Duplicate",
		"nodes: [{name: a}]":                                                         "nodes[0]: Invalid",
		"nodes: [{name: a, taintKey: k, eventReason: r}]":                            "nodes[0]: Invalid",
		"nodes: [{name: a, taintKey: k, status: 'True'}]":                            "nodes[0].status: Forbidden",
		"nodes: [{name: a, conditionType: c, status: bad}]":                          "nodes[0].status: Unsupported",
		"nodes: [{name: a, taintKey: k, resource: any GPU}]":                         "nodes[0].resource: Invalid",
		"nodes: [{name: a, taintKey: k, withinSeconds: -1}]":                         "nodes[0].withinSeconds: Invalid",
		"nodes: [" + strings.Repeat(many, 256) + "]":                                 "nodes[255].name: Duplicate",
		"messages: [" + strings.Repeat(many, 256) + "]":                              "messages[255].name: Duplicate",
		"nodes: [" + strings.Repeat(many, 257) + "]":                                 "nodes: Too many",
		"messages: [" + strings.Repeat(many, 257) + "]":                              "messages: Too many",
	} {
		if _, err := fixture.Decode(&cause.Signatures{}, text).Compile(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.80s: %v, want %s", text, err, want)
		}
	}
}

func TestAHealthyPodAllocatesNothing(t *testing.T) {
	pod := fixture.Pod("p running" + oneGPU)
	sources := fixture.Sources("Started in=main | x; Dimm node; XIDError node | XID=79", xid, pod)
	sources.Catalog = catalog(t)
	evidence := cause.Gather(sources)
	if n := testing.AllocsPerRun(10, func() { evidence.Of(pod) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
