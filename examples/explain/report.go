package main

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// report is the JSON output. All its text from the input has been through printable.
type report struct {
	Now            time.Time          `json:"now"`
	Jobs           []jobReport        `json:"jobs,omitempty"`
	PodsWithoutJob []podReport        `json:"podsWithoutJob,omitempty"`
	Deployments    []deploymentReport `json:"deployments,omitempty"`
	Skipped        map[string]int     `json:"skipped,omitempty"`
}

type objectName struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func nameOf(namespace, name string) objectName {
	return objectName{printable(namespace), printable(name)}
}

func (n objectName) String() string { return strings.TrimPrefix(n.Namespace+"/"+n.Name, "/") }

type jobReport struct {
	objectName
	Outcome policy.Outcome `json:"outcome"`
	Stage   policy.Stage   `json:"stage,omitempty"`
	Reason  string         `json:"reason,omitempty"`
	Message string         `json:"message,omitempty"`
	// Kubernetes is set only if it would reach another outcome, or the same for another reason.
	Kubernetes       string      `json:"kubernetesAlone,omitempty"`
	Active           int32       `json:"active"`
	Terminating      int32       `json:"terminating"`
	Succeeded        int32       `json:"succeeded"`
	Failed           int32       `json:"failed"`
	Suspended        bool        `json:"suspended,omitempty"`
	CompletedIndexes string      `json:"completedIndexes,omitempty"`
	FailedIndexes    string      `json:"failedIndexes,omitempty"`
	FinishedAt       time.Time   `json:"finishedAt,omitzero"`
	ExpiresAt        time.Time   `json:"expiresAt,omitzero"`
	RetryAt          time.Time   `json:"retryAt,omitzero"`
	RecheckAt        time.Time   `json:"recheckAt,omitzero"`
	Pods             []podReport `json:"pods"`
}

type podReport struct {
	objectName
	Action policy.Action `json:"action"`
	// Kubernetes is set only if its action would be another.
	Kubernetes    policy.Action `json:"kubernetesAlone,omitempty"`
	AfterDeletion policy.Action `json:"afterDeletion,omitempty"`
	Rule          string        `json:"rule,omitempty"`
	Cause         cause.Kind    `json:"cause,omitempty"`
	Blame         cause.Blame   `json:"blame,omitempty"`
	Container     string        `json:"container,omitempty"`
	ExitCode      int32         `json:"exitCode,omitempty"`
	Since         time.Time     `json:"since,omitzero"`
	FinishedAt    time.Time     `json:"finishedAt,omitzero"`
	RecheckAt     time.Time     `json:"recheckAt,omitzero"`
	Message       string        `json:"message"`
	// Evidence is what the kubelet, the scheduler or the workload wrote.
	Evidence string `json:"evidence,omitempty"`
}

type deploymentReport struct {
	objectName
	Done    bool     `json:"done"`
	Reason  string   `json:"reason"`
	Message string   `json:"message"`
	OldPods []string `json:"oldPods,omitempty"`
}

func newReport(o *objects, e policy.Evaluator, now time.Time) (_ *report, unjudged error) {
	groups := podsByJob(o)
	r := &report{Now: now.UTC(), Skipped: o.skipped, PodsWithoutJob: reportPods(e, nil, groups[nil], now)}
	for _, job := range o.jobs {
		if judged, err := reportJob(e, job, groups[job], now); err != nil {
			unjudged = errors.Join(unjudged, fmt.Errorf("%s: %w", o.fileOf[job], err))
		} else {
			r.Jobs = append(r.Jobs, judged)
		}
	}
	for _, d := range o.deployments {
		rollout := condition.Rollout(d, o.sets, o.pods)
		judged := deploymentReport{objectName: nameOf(d.Namespace, d.Name), Done: rollout.Done, Reason: rollout.Reason, Message: printable(rollout.Message)}
		for _, pod := range rollout.OldPods {
			judged.OldPods = append(judged.OldPods, printable(pod.Name))
		}
		r.Deployments = append(r.Deployments, judged)
	}
	return r, unjudged
}

func reportJob(e policy.Evaluator, job *batchv1.Job, pods []*corev1.Pod, now time.Time) (jobReport, error) {
	if job.UID == "" && job.Status.Succeeded+job.Status.Failed > 0 {
		job, pods = asStored(job, pods)
	}
	v, err := e.Job(job, pods, now)
	if err != nil {
		return jobReport{}, err
	}
	r := jobReport{
		objectName: nameOf(job.Namespace, job.Name),
		Outcome:    v.Outcome, Stage: v.Stage, Reason: printable(v.Reason), Message: printable(v.Message),
		Active: v.Active, Terminating: v.Terminating, Succeeded: v.Succeeded, Failed: v.Failed,
		Suspended:        job.Spec.Suspend != nil && *job.Spec.Suspend,
		CompletedIndexes: v.CompletedIndexes, FailedIndexes: v.FailedIndexes,
		FinishedAt: finishtime.Job(job).Time.UTC(), ExpiresAt: finishtime.JobExpiry(job).UTC(),
		RetryAt: v.RetryAt.UTC(), RecheckAt: v.RecheckAt.UTC(),
		Pods: reportPods(e, job, pods, now),
	}
	stock, err := policy.EvaluateJob(job, pods, now)
	if stock.Outcome != v.Outcome || stock.Reason != v.Reason {
		r.Kubernetes = strings.TrimSpace(string(stock.Outcome) + " " + stock.Reason)
	}
	return r, err
}

func reportPods(e policy.Evaluator, job *batchv1.Job, pods []*corev1.Pod, now time.Time) []podReport {
	reports := make([]podReport, len(pods))
	for i, pod := range pods {
		v := e.Pod(job, pod, now)
		reports[i] = podReport{
			objectName: nameOf(pod.Namespace, pod.Name), Action: v.Action, AfterDeletion: v.AfterDeletion, Rule: v.Rule.String(),
			Cause: v.Cause.Kind, Blame: v.Cause.Blame, Container: printable(v.Cause.Container), ExitCode: v.Cause.ExitCode,
			Since: v.Cause.Since.UTC(), FinishedAt: v.FinishedAt.UTC(), RecheckAt: v.RecheckAt.UTC(),
			Message: printable(v.Message()), Evidence: printable(v.Cause.Message),
		}
		if stock := policy.EvaluatePod(job, pod, now).Action; stock != v.Action {
			reports[i].Kubernetes = stock
		}
	}
	return reports
}

// printable keeps text from the input on one line, and from steering the terminal.
func printable(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}
