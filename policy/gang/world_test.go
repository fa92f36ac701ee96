package gang_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/gang"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
)

// world is a gang, its cluster and an operator that keeps nothing but the stored State.
type world struct {
	in      gang.Input
	sources cause.Sources
	stored  []byte
}

// look asks for the verdict at that second, and stores its State as JSON.
func (w *world) look(second int) gang.Verdict {
	in := w.in
	if w.stored != nil {
		in.State = gang.State{}
		must(json.Unmarshal(w.stored, &in.State))
	}
	w.sources.Pods, in.Now = in.Pods, fixture.In(second)
	in.Evaluator = in.Evaluator.WithEvidence(cause.Gather(w.sources))
	v, err := gang.Next(in)
	must(err)
	w.stored, err = json.Marshal(v.State)
	must(err)
	return v
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// do carries out one step at that second: "a exit" changes a Pod, and "+a running" adds one. "-a" removes a Pod or a
// Node. "node name=a silent" and "event Evicted of=a" add those. "behind", "grow", "suspend", "resume", "edit NAME"
// and "leaders a b" change the input. "forgive" allows two counted restarts, and gives one back after 1,000 seconds.
// "old WORDS" makes the Pod old the only one of an earlier attempt.
func (w *world) do(second int, step string) {
	name, words, _ := strings.Cut(step, " ")
	at := fmt.Sprint(" at=", second, " ")
	isNamed := func(pod *corev1.Pod) bool { return pod.Name == name }
	switch {
	case name == "node":
		node := fixture.Node(at + words)
		w.removeNode(node.Name)
		w.sources.Nodes = append(w.sources.Nodes, node)
	case name == "-node":
		w.removeNode(words)
	case name == "event":
		reason, rest, _ := strings.Cut(words, " ")
		w.sources.Events = append(w.sources.Events, fixture.Events(reason+at+rest)...)
	case name == "behind":
		w.in.CacheBehind = !w.in.CacheBehind
	case name == "grow":
		w.in.Size++
	case name == "suspend", name == "resume":
		w.in.Suspended = name == "suspend"
	case name == "forgive":
		w.in.ForgiveAfter, w.in.MaxCounted = 1000*time.Second, 2
	case name == "edit":
		w.in.Revision = words
	case name == "leaders":
		w.in.Leaders = strings.Fields(words)
	case name == "old":
		w.in.Earlier = fixture.Pods("old" + at + words + " on=old")
	case name[0] == '+':
		pod := fixture.Pod(name[1:] + at + "created " + words)
		if pod.Spec.NodeName == "node" {
			pod.Spec.NodeName = pod.Name
		}
		w.in.Pods = append(w.in.Pods, pod)
	case name[0] == '-':
		name = name[1:]
		w.in.Pods = slices.DeleteFunc(w.in.Pods, isNamed)
	case slices.ContainsFunc(w.in.Pods, isNamed):
		fixture.Change(w.in.Pods[slices.IndexFunc(w.in.Pods, isNamed)], at+words+" on="+name)
	}
}

func (w *world) removeNode(name string) {
	w.sources.Nodes = slices.DeleteFunc(w.sources.Nodes, func(node *corev1.Node) bool { return node.Name == name })
}

func describe(v gang.Verdict) string {
	text := string(v.Action)
	if !v.RecheckAt.IsZero() {
		text += fmt.Sprint(" until=", int(v.RecheckAt.Sub(fixture.Now)/time.Second))
	}
	if s := v.State; v.Action == gang.Restart || v.Action == gang.Fail {
		text += fmt.Sprint(" ", cmp.Or(v.Diagnosis.Cause.Kind, "-"), " counted=", s.Counted, " free=", s.Free)
		for _, node := range s.Advice.AvoidNodes {
			text += " avoid=" + node
		}
		if s.Advice.SoftAvoidance {
			text += " softly"
		}
	}
	return text
}
