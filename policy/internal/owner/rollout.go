package owner

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/jobverdict/jobverdict/condition"
)

// Rollout returns the status of a Deployment, a StatefulSet or a DaemonSet, and nil for any other owner.
func (o *Owner) Rollout() *condition.RolloutStatus {
	switch server := o.Object.(type) {
	case *appsv1.Deployment:
		if sets := partsOfType[*appsv1.ReplicaSet](o); len(sets) > 0 {
			return ptr.To(condition.Rollout(server, sets, o.AllPods()))
		}
		return ptr.To(condition.DeploymentRollout(server, o.AllPods()))
	case *appsv1.StatefulSet:
		return ptr.To(condition.StatefulSetRollout(server, o.Pods))
	case *appsv1.DaemonSet:
		return ptr.To(condition.DaemonSetRollout(server, partsOfType[*appsv1.ControllerRevision](o), o.Pods))
	}
	return nil
}

func partsOfType[T runtime.Object](o *Owner) (typed []T) {
	for _, part := range o.Parts {
		if object, isOfType := part.Object.(T); isOfType {
			typed = append(typed, object)
		}
	}
	return typed
}
