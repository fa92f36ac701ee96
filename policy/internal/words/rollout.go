package words

import (
	"cmp"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/finishtime"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/event"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// Rollout tells why a Deployment, a StatefulSet or a DaemonSet has not rolled out, or why its Pods are not ready.
func Rollout(e policy.Evaluator, o *owner.Owner, status *condition.RolloutStatus, now time.Time) Diagnosis {
	g := newGroup(ptr.To(judge.Evaluator(e).For(nil, now)), nil)
	d := Diagnosis{Healthy: metav1.ConditionUnknown}
	if status.Done {
		d.Healthy = metav1.ConditionTrue
	}
	if unready := status.UnreadyPods; len(unready) > 0 {
		d = Attempt(e, g.facts.Members(unready), owner.Server, now)
	}
	if waitsForItsOwnRoom(o, status, &d.Cause) {
		d.Summary = sentences(d.Summary, "Its old Pod", status.OldPods[0].Name,
			"keeps its own room until a new Pod is ready.")
		d.Advice = "Set maxUnavailable to 1, or use the strategy Recreate, so that an old Pod ends first. " +
			"Otherwise it needs one more node with room."
	}
	isServing := func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp == nil && condition.PodHas(pod, corev1.PodReady)
	}
	if d.Cause.Blame == cause.Workload && slices.ContainsFunc(status.OldPods, isServing) {
		d.Summary = sentences(d.Summary, "Pods of an older revision still serve.")
		d.Advice = sentences(d.Advice, "To go back to that revision, run kubectl rollout undo.")
	}
	if d.Healthy != metav1.ConditionFalse {
		if blocked := cmp.Or(g.podThatDoesNotEnd(o, status), g.brokenOldPod(o, status)); blocked != nil {
			d = *blocked
		}
	}
	if refusal := g.refusalOf(o, status); refusal != "" {
		c := g.facts.OfRefusal(refusal)
		d.Summary = sentences(d.Summary, quoted("The API server refuses a change to its Pods", refusal))
		if d.Healthy != metav1.ConditionFalse {
			d.Pod, d.Cause, d.Advice, d.Healthy = nil, c, g.adviseOnRefusal(c), metav1.ConditionFalse
		}
	}
	return d
}

// waitsForItsOwnRoom is true if a new Pod finds no room, and no old Pod may end before a new one is ready.
func waitsForItsOwnRoom(o *owner.Owner, status *condition.RolloutStatus, c *cause.Cause) bool {
	deployment, isDeployment := o.Object.(*appsv1.Deployment)
	isEnding := func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil || pod.Spec.NodeName == "" }
	isInTheWay := strings.Contains(c.Message, "Insufficient") || strings.Contains(c.Message, "free ports") ||
		strings.Contains(c.Message, "anti-affinity") || lacksClaimedDevices(c.Message)
	if !isDeployment || c.Kind != cause.Unschedulable || !isInTheWay ||
		len(status.OldPods) == 0 || slices.ContainsFunc(status.OldPods, isEnding) {
		return false
	}
	update := ptr.Deref(deployment.Spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent( // The API server has checked it.
		cmp.Or(update.MaxUnavailable, ptr.To(intstr.FromString("25%"))), int(ptr.Deref(deployment.Spec.Replicas, 1)), false)
	return unavailable == 0
}

// podThatDoesNotEnd tells of a Pod that is long past its grace period. It returns nil if there is none.
func (g *group) podThatDoesNotEnd(o *owner.Owner, status *condition.RolloutStatus) *Diagnosis {
	pods := status.OldPods
	if o.Kind != "Deployment" { // The other kinds replace a Pod only once it is gone.
		pods = o.Pods
	}
	at := slices.IndexFunc(pods, func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil && g.Now.Sub(pod.DeletionTimestamp.Time) > window.SlowStop
	})
	if at < 0 {
		return nil
	}
	m := g.memberOf(g.facts.Members(pods[at : at+1])[0])
	d := &Diagnosis{Pod: m.Pod, Cause: m.Cause, Healthy: metav1.ConditionFalse}
	why, advice := "", "Run kubectl describe pod {pod}, and read the kubelet's log on {node}."
	switch ofNode := g.facts.OfNode(m.Node); {
	case ofNode.Kind == cause.NodeLost:
		d.Cause, why = ofNode, "The node "+m.Node+" has stopped answering, so nothing can confirm that the Pod has ended."
		advice = "Bring {node} back. Once you are sure that it is off, " +
			"delete that Node, or run kubectl delete pod {pod} --force."
	case len(m.Pod.Finalizers) > 0:
		why, advice = "It has the finalizer "+m.Pod.Finalizers[0]+".",
			"Check the controller that should remove that finalizer."
	}
	d.Summary = sentences("Pod", m.Name, "was deleted at", clockTime(finishtime.DeletionRequestedAt(m.Pod)),
		"and is still there, which holds the", o.Kind, "up.", why)
	d.Advice = sentences(fill(advice, m))
	return d
}

// brokenOldPod is for a StatefulSet, which waits for each Pod to be ready even if it is about to replace that Pod.
func (g *group) brokenOldPod(o *owner.Owner, status *condition.RolloutStatus) *Diagnosis {
	if o.Kind != "StatefulSet" {
		return nil
	}
	old := newGroup(g.Judge, g.facts.Members(status.OldPods))
	stuck := mostTelling(old.members)
	if stuck == nil || stuck.isOnItsWay() {
		return nil
	}
	d := old.tell(story{lead: stuck})
	d.Summary = sentences(d.Summary, "That Pod is of an older revision, and the rollout waits for it.")
	d.Advice = sentences(fill("If the new revision mends that, run kubectl delete pod {pod}.", stuck))
	return &d
}

// refusalOf returns the API server's last refusal of a Pod, unless one has been created since.
func (g *group) refusalOf(o *owner.Owner, status *condition.RolloutStatus) string {
	if deployment, isDeployment := o.Object.(*appsv1.Deployment); isDeployment {
		for _, c := range deployment.Status.Conditions {
			if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
				return c.Message
			}
		}
	}
	last := event.Latest(g.facts.Index.Events(o.Namespace, o.UID), event.WithReason("FailedCreate", "SuccessfulCreate"))
	if status.Done || last == nil || last.Reason != "FailedCreate" {
		return ""
	}
	return event.Text(last)
}
