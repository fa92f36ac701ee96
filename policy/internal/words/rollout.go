package words

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/internal/engine/judge"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/owner"
)

// Rollout tells why a Deployment, a StatefulSet or a DaemonSet has not rolled out, or why its Pods are not ready.
func Rollout(e policy.Evaluator, o *owner.Owner, status *condition.RolloutStatus, now time.Time) Diagnosis {
	d := Diagnosis{Healthy: metav1.ConditionUnknown}
	if status.Done {
		d.Healthy = metav1.ConditionTrue
	}
	if unready := status.UnreadyPods; len(unready) > 0 {
		d = Attempt(e, incident.Open(judge.Evaluator(e).Evidence()).Members(unready), owner.Server, now)

	}
	if deployment, isDeployment := o.Object.(*appsv1.Deployment); isDeployment {
		for _, c := range deployment.Status.Conditions {
			if c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
				d.Summary = sentences(d.Summary, quoted("Its Pods cannot be created or deleted", c.Message))
				d.Healthy = metav1.ConditionFalse
			}
		}
	}
	return d
}
