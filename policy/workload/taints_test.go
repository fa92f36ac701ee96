package workload_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/fixture"
	"github.com/jobverdict/jobverdict/policy/workload"
)

func TestTaint(t *testing.T) {
	const taint, faulty = " taint=jobverdict.example.com/suspect", " ready true=XidCriticalError:79"
	entry := func(seconds int, fields string) string { return "{at: " + at(seconds) + ", node: a, " + fields + "}" }
	proved, said := "blame: Infrastructure, scope: Node", entry(-100, "blame: Unknown, symptom: DeviceFault")
	failing := func(seconds int) (pods string) {
		for i := range 3 {
			pods += fmt.Sprintf(
				"p%d owner=w%[1]d at=%d created exit=1:CUDA_error:_uncorrectable_ECC_error_encountered on=a;", i, seconds)
		}
		return pods
	}
	for name, c := range map[string]struct {
		nodes, pods string
		books       []string
		healthy     int
		// want has each changed node, with the second of its taint if it has one.
		want string
	}{
		"all is well":                {nodes: "a ready"},
		"an agent reports a fault":   {nodes: "a" + faulty, want: "a@0"},
		"a node is not ready":        {nodes: "a unready"},
		"an incident has proved it":  {nodes: "a ready", books: []string{entry(-3599, proved)}, want: "a@-3599"},
		"that was an hour ago":       {nodes: "a ready", books: []string{entry(-3600, proved)}},
		"a preemption is no fault":   {nodes: "a ready", books: []string{entry(-100, "blame: Infrastructure")}},
		"one workload says so often": {nodes: "a ready", books: []string{said + "," + said + "," + said, said}},
		"three workloads say so":     {nodes: "a ready", books: []string{said, said, said}, want: "a@-100"},
		"one of them said so long ago": {
			nodes: "a ready", books: []string{said, said, entry(-3600, "symptom: DeviceFault")},
		},
		"the node is a suspect":                   {nodes: "a ready", pods: failing(-3599), want: "a@0"},
		"it was one an hour ago":                  {nodes: "a ready", pods: failing(-3600)},
		"the taint is fresh":                      {nodes: "a" + faulty + " at=-300" + taint},
		"the taint is renewed":                    {nodes: "a" + faulty + " at=-301" + taint, want: "a@0"},
		"it may have been unwell within the hour": {nodes: "a ready at=-3899" + taint},
		"it has been well for an hour":            {nodes: "a ready at=-3900 taint=other" + taint, want: "a"},
		"somebody set it with no time":            {nodes: "a ready untimed=jobverdict.example.com/suspect", want: "a@0"},
		"a small cluster has one":                 {nodes: "a" + faulty + "; b" + faulty, healthy: 17, want: "a@0"},
		"a tenth may have it":                     {nodes: "a" + faulty + "; b" + faulty, healthy: 18, want: "a@0 b@0"},
		"a faulty node keeps its place":           {nodes: "a" + faulty + "; b" + faulty + " at=-10" + taint},
		"a node that has recovered gives way":     {nodes: "a ready at=-400" + taint + "; b" + faulty, want: "a b@0"},
	} {
		var nodes []*corev1.Node
		for words := range strings.SplitSeq(c.nodes+strings.Repeat("; well ready", c.healthy), ";") {
			nodes = append(nodes, fixture.Node("name="+strings.TrimSpace(words)))
		}
		var books []workload.Books
		for _, entries := range c.books {
			books = append(books, *fixture.Decode(&workload.Books{}, "incidents: ["+entries+"]"))
		}
		pods := fixture.Pods(c.pods)
		evaluator := policy.Evaluator{}.WithEvidence(cause.Gather(cause.Sources{Nodes: nodes, Pods: pods}))
		var got []string
		for _, node := range workload.Taint(workload.Input{
			Evaluator: evaluator, Pods: pods, Now: fixture.Now,
		}, nodes, books) {
			got = append(got, node.Name)
			if len(node.Spec.Taints) > 0 && node.Spec.Taints[0].Effect == corev1.TaintEffectPreferNoSchedule {
				got[len(got)-1] += fmt.Sprint("@", node.Spec.Taints[0].TimeAdded.Sub(fixture.Now).Seconds())
			}
			if strings.Contains(c.nodes, "other") && len(node.Spec.Taints) != 1 {
				t.Errorf("%s: the other taint is lost", name)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: %v, want %s", name, got, c.want)
		}
	}
}
