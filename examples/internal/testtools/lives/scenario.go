// Package lives holds scenarios for a real node, and recordings of what the node
// made of them. The lab in examples/controllers plays the scenarios and writes the
// recordings. This package's test replays them, so it needs no cluster.
package lives

import (
	_ "embed"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

//go:embed scenarios.yaml
var scenarioFile []byte

// Scenario causes one failure on purpose, so that the right answer is known.
type Scenario struct {
	// What says what happens, in a sentence or two.
	What string `json:"what"`
	// Fault is who the scenario puts at fault: Workload, Infrastructure, Nobody, or Either if that is arguable.
	Fault string `json:"fault"`
	// Want has the answers from the Job and its Pods alone. WithEvidence has those with Events and Nodes too.
	Want         []Answers `json:"want,omitempty"`
	WithEvidence []Answers `json:"withEvidence,omitempty"`
	// Gang has the answers of gang.Next once the Job's first Pods have ended their attempt as a gang.
	Gang Answers `json:"gang,omitempty"`
	// Printed is a regular expression for a part of what the shell steps print, with single spaces between the words.
	Printed string `json:"printed,omitempty"`
	// KeepsCauseOnlyWithEvidence says that the kubelet's final delete can take the proof of its cause from the Pod itself.
	KeepsCauseOnlyWithEvidence bool `json:"keepsCauseOnlyWithEvidence,omitempty"`

	// Alone keeps other scenarios off the node, because this one harms it.
	Alone bool `json:"alone,omitempty"`
	// Labels go on the scenario's namespace.
	Labels map[string]string `json:"labels,omitempty"`
	// Before is played first. Then a Job is created if there is a Pod, and then Steps is played.
	Before []Step `json:"before,omitempty"`
	// Pod is the Job's Pod. A container is "main", runs busybox and is never restarted, unless it says otherwise.
	Pod *corev1.PodSpec `json:"pod,omitempty"`
	// Job has fields of the Job's spec. The Job has no retries unless they say otherwise.
	Job   json.RawMessage `json:"job,omitempty"`
	Steps []Step          `json:"steps"`
	// After repairs the node once the recording has ended.
	After []Step `json:"after,omitempty"`
}

// Answers maps the name of an answer to a regular expression that must match all of it.
// They hold at the end or, with the key "before", just before the first change that matches that key's expression.
type Answers map[string]string

// Step is one thing to do. It has exactly one field set.
type Step struct {
	// Until waits for a change in the namespace whose JSON matches this regular expression.
	Until string `json:"until,omitempty"`
	// Sleep waits for this many seconds.
	Sleep int `json:"sleep,omitempty"`
	// Create creates this object.
	Create json.RawMessage `json:"create,omitempty"`
	// Kubectl runs kubectl in the namespace. The arguments are separated by spaces.
	Kubectl string `json:"kubectl,omitempty"`
	// Shell runs a shell command beside the control plane, with kubectl and the plugin on its PATH and $NAMESPACE set.
	// What it prints is kept in the recording.
	Shell string `json:"shell,omitempty"`
	// Controller is "pause" or "resume". It is done to the pendingtimeout that the lab runs beside the control plane.
	Controller string `json:"controller,omitempty"`
	// Pods is "evict" to evict every Pod, or "hold" to give every Pod a finalizer.
	Pods string `json:"pods,omitempty"`
	// Guest runs a shell command on the node.
	Guest string `json:"guest,omitempty"`
	// Qemu sends a command to the emulator's monitor, such as "stop".
	Qemu string `json:"qemu,omitempty"`
}

// Scenarios returns every scenario by its name.
func Scenarios() (scenarios map[string]Scenario, err error) {
	err = yaml.UnmarshalStrict(scenarioFile, &scenarios)
	return scenarios, err
}
