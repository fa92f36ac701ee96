package plan_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy/plan"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// cluster is what an API server stores. A change replaces an object, so a copy of the struct is a snapshot.
type cluster struct {
	job     *batchv1.Job
	pods    []*corev1.Pod
	created int
}

func (c *cluster) changeJob(change func(*batchv1.Job)) {
	c.job = c.job.DeepCopy()
	change(c.job)
}

func (c *cluster) writeStatus(status *batchv1.JobStatus) error {
	if why := refused(c.job, status); why != "" {
		return fmt.Errorf("the API server refuses %+v: %s", status, why)
	}
	c.changeJob(func(job *batchv1.Job) { job.Status = *status.DeepCopy() })
	return nil
}

func (c *cluster) pod(name string) *corev1.Pod {
	if i := slices.IndexFunc(c.pods, func(pod *corev1.Pod) bool { return pod.Name == name }); i >= 0 {
		return c.pods[i]
	}
	return nil
}

// changePod also removes a Pod that nothing holds back any longer.
func (c *cluster) changePod(name string, change func(*corev1.Pod)) {
	i := slices.Index(c.pods, c.pod(name))
	if i < 0 {
		return
	}
	pod := c.pods[i].DeepCopy()
	change(pod)
	c.pods = slices.Clone(c.pods)
	c.pods[i] = pod
	if pod.DeletionTimestamp != nil && len(pod.Finalizers) == 0 && (pod.Spec.NodeName == "" || isFinished(pod)) {
		c.pods = slices.Delete(c.pods, i, i+1)
	}
}

func (c *cluster) mark(m plan.Mark) {
	c.changePod(m.Pod.Name, func(pod *corev1.Pod) {
		for _, lacking := range m.Conditions {
			pod.Status.Conditions, _ = condition.SetForPod(pod.Status.Conditions, lacking, lacking.LastTransitionTime.Time)
		}
	})
}

func (c *cluster) release(name string) {
	c.changePod(name, func(pod *corev1.Pod) { pod.Finalizers = nil })
}

func (c *cluster) delete(name string, now time.Time) {
	c.changePod(name, func(pod *corev1.Pod) {
		if pod.DeletionTimestamp == nil {
			pod.DeletionTimestamp = &metav1.Time{Time: now}
		}
	})
}

func (c *cluster) create(pod *corev1.Pod, now time.Time) *corev1.Pod {
	c.created++
	pod = pod.DeepCopy()
	pod.Name = fmt.Sprint("p", c.created)
	pod.UID, pod.CreationTimestamp, pod.Status.Phase = types.UID(pod.Name), metav1.NewTime(now), corev1.PodPending
	c.pods = append(slices.Clone(c.pods), pod)
	return pod
}

func (c *cluster) carryOut(p plan.Plan, now time.Time) error {
	if p.Status == nil {
		return nil
	}
	if err := c.writeStatus(p.Status); err != nil {
		return err
	}
	for _, m := range p.Mark {
		c.mark(m)
	}
	for _, pod := range p.Release {
		c.release(pod.Name)
	}
	for _, pod := range p.Delete {
		c.delete(pod.Name, now)
	}
	for _, pod := range p.Create {
		c.create(pod, now)
	}
	return nil
}

func isFinished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func isActive(pod *corev1.Pod) bool { return !isFinished(pod) && pod.DeletionTimestamp == nil }
