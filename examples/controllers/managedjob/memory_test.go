package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jobverdict/jobverdict/policy"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func TestTenThousandStallsFitTheAnnotation(t *testing.T) {
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{UID: "job"}}
	pods := make([]*corev1.Pod, 10_000)
	for i := range pods {
		pods[i] = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
			UID: types.UID(fmt.Sprint(i)), OwnerReferences: []metav1.OwnerReference{{UID: "job", Controller: new(true)}},
		}}
		pods[i].Status.ContainerStatuses = []corev1.ContainerStatus{
			{State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "InvalidImageName"}}},
		}
	}
	e, _ := policy.New(policy.Rules{Pending: policy.DefaultPendingRules()})
	var m storedMemory
	m.keep(e.Observe(m.load(t.Context(), job), job, pods, time.Now()))
	for _, c := range []struct{ others, atLeast, atMost int }{{0, 8000, 9999}, {200 << 10, 500, 1000}, {250 << 10, 0, 0}} {
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, "other", strings.Repeat("x", c.others))
		changed, changedAgain := m.annotate(job), m.annotate(job)
		v, err := e.With(new(storedMemory).load(t.Context(), job)).Job(job, pods, time.Now().Add(time.Hour))
		if !changed || changedAgain || err != nil || validation.ValidateAnnotationsSize(job.Annotations) != nil ||
			len(v.Overdue) < c.atLeast ||
			len(v.Overdue) > c.atMost {
			t.Errorf("beside %d bytes: %d clocks outlast a restart; changed %v, then %v; %v",
				c.others, len(v.Overdue), changed, changedAgain, err)
		}
	}
}
