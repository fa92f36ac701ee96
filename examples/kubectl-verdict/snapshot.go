package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/report"
	"github.com/jobverdict/jobverdict/examples/logtail"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// snapshot is what was fetched at one time, with the report on it.
type snapshot struct {
	*fetch
	*report.Report
	options *report.Options
}

// takeSnapshot can return both a look and an error, which then names the Jobs that cannot be judged.
func takeSnapshot(ctx context.Context, options *report.Options, c *cluster, targets []string) (*snapshot, error) {
	l := &snapshot{fetch: &fetch{cluster: c, ctx: ctx}, options: options}
	if err := l.all(targets); err != nil {
		return nil, err
	}
	debug.SetGCPercent(l.objects.GCPercentAfter())
	return l, l.judge()
}

func (l *snapshot) judge() (unjudged error) {
	l.Report, unjudged = l.options.Judge(&l.objects, l.named, l.hasAllNodes)
	// All that the cluster would give has been fetched, and what was fetched only in passing is not worth a word.
	l.Notes, l.Missing, l.Fetch, l.Skipped = slices.Concat(l.notes, l.Notes), nil, "", nil
	return unjudged
}

// addNeighbours fetches other Pods, which can show that a node is a suspect.
// It first asks for those on the nodes in question, because a suspect must have failed other workloads too.
func (l *snapshot) addNeighbours() {
	nodes := l.NodesInQuestion()
	if l.named == nil || l.hasAllPods || len(nodes) == 0 {
		return
	}
	others := &fetch{cluster: l.cluster, ctx: context.Background()}
	if l.scope != nil {
		others.objects.Pods = l.objects.Pods
	} else if len(nodes) <= mostSingly {
		var requests []request
		for _, node := range nodes {
			requests = append(requests, request{args: []string{"pods", "--field-selector=spec.nodeName=" + node}})
		}
		others.getAll(requests...)
	}
	if len(nodes) <= mostSingly && !failsSeveralWorkloads(others.objects.Pods) {
		return
	}
	others.objects = dump.Objects{}
	if !others.getAll(request{args: append([]string{"pods"}, l.scope...)}) {
		return // The report stands without them.
	}
	// The Pods of the report stay as they were when their owner was read.
	l.objects.Pods = append(l.objects.Pods, slices.DeleteFunc(others.objects.Pods, func(pod *corev1.Pod) bool {
		return l.objects.Has(pod.UID) || l.named[controllerOf(pod)] || pod.Status.Phase == ""
	})...)
	l.objects.Settle()
	_ = l.judge() // The caller has this error already.
}

func failsSeveralWorkloads(pods []*corev1.Pod) bool {
	owners := sets.New[types.UID]()
	for _, pod := range pods {
		if pod.Status.Phase != corev1.PodSucceeded && cause.Of(pod).Kind != "" {
			owners.Insert(cmp.Or(controllerOf(pod), pod.UID))
		}
	}
	return len(owners) > 1
}

func controllerOf(pod *corev1.Pod) types.UID {
	return cmp.Or(metav1.GetControllerOfNoCopy(pod), &metav1.OwnerReference{}).UID
}

// addLogs fetches the logs that the report wants, in rounds, and makes the report again after each.
// A log that cannot be had costs only a note.
func (l *snapshot) addLogs() {
	const longest = 30 * time.Second
	var rounds logtail.Rounds
	var failures []string
	until, asked, wanted := time.Now().Add(longest), 0, 0
	for round := l.NextLogs(&rounds); len(round) > 0 && asked == wanted; round = l.NextLogs(&rounds) {
		logs, errs := logtail.Fetch(context.Background(), round, until, l.log)
		asked, wanted = asked+len(logs), wanted+len(round)
		for i, log := range logs {
			if errs[i] != nil {
				failures = append(failures, fmt.Sprintf("The log of Pod %s could not be read: %v", log.Pod.Name, errs[i]))
				continue
			}
			l.objects.Logs = append(l.objects.Logs, log)
		}
		_ = l.judge() // The caller has this error already.
	}
	if len(failures) > 0 {
		note := fmt.Sprintf("The report goes without %d of %d logs. %s", len(failures), asked, failures[0])
		l.Notes = append(l.Notes, display.Short(note, 400))
	}
	if asked < wanted {
		l.Notes = append(l.Notes, fmt.Sprintf("Only %d of %d logs could be asked for in %s.", asked, wanted, longest))
	}
}
