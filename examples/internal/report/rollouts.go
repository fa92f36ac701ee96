package report

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/workload"
)

type rolloutReport struct {
	objectName
	answer
	Done    bool     `json:"done"`
	Reason  string   `json:"reason"`
	Message string   `json:"message"`
	OldPods []string `json:"oldPods,omitempty"`
	// UnreadyPods are those of the wanted revision that are not ready.
	UnreadyPods []*podReport `json:"unreadyPods,omitempty"`

	// Down is set if it has rolled out, but none of its Pods is working now.
	Down bool `json:"down,omitempty"`

	lacksPods bool
	result    Result
}

func (j *judge) rollout(w *workload.Workload, server metav1.Object) rolloutReport {
	status := w.Rollout
	r := rolloutReport{
		objectName: nameOf(server), answer: answerOf(&w.Diagnosis),
		Done: status.Done, Reason: status.Reason, Message: display.Printable(status.At(j.now).Message),
		Down: status.Done && w.Outcome != policy.Succeeded, lacksPods: !hasPods(w) && replicasOf(server) > 0,
	}
	for _, pod := range status.OldPods {
		r.OldPods = append(r.OldPods, display.Printable(pod.Name))
	}
	isOverdue := false
	for _, pod := range status.UnreadyPods {
		judged := j.pod(j.pods[pod])
		r.UnreadyPods, isOverdue = append(r.UnreadyPods, judged), isOverdue || judged.isOverdue
	}
	if r.lacksPods {
		r.Warnings = append(r.Warnings, "None of its Pods was found, so old Pods that still run cannot be seen.")
	}
	r.result = resultOf(w, isOverdue)
	return r
}

func hasPods(w *workload.Workload) bool {
	return len(w.Pods) > 0 || slices.ContainsFunc(w.Parts, func(part workload.Workload) bool { return hasPods(&part) })
}

func replicasOf(server metav1.Object) int32 {
	switch s := server.(type) {
	case *appsv1.Deployment:
		return s.Status.Replicas
	case *appsv1.StatefulSet:
		return s.Status.Replicas
	}
	return server.(*appsv1.DaemonSet).Status.CurrentNumberScheduled
}
