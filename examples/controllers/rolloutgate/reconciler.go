package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/condition"
	"github.com/jobverdict/jobverdict/examples/controllers/api/v1alpha1"
	"github.com/jobverdict/jobverdict/examples/controllers/internal/apicall"
	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/diagnose"
)

type reconciler struct {
	client.Client
	live   client.Reader
	events events.EventRecorder
	kit    *kit.Kit
	// forbidden says, for each kind that the role does not allow, what is lacking.
	forbidden map[v1alpha1.WorkloadKind]string
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var gate v1alpha1.RolloutGate
	if err := r.Get(ctx, request.NamespacedName, &gate); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	kind, before := cmp.Or(gate.Spec.Kind, v1alpha1.Deployment), gate.Status.DeepCopy()
	rollout, workload, err := r.rolloutFor(ctx, &gate, kind)
	if err != nil {
		return ctrl.Result{}, err
	}
	progressing := rollout.At(time.Now()).Condition()
	if !rollout.Done {
		progressing.Message += r.whyUnready(ctx, rollout.UnreadyPods)
	}
	progressing.ObservedGeneration = gate.Generation
	isNews := !hasReported(&gate, &workload, rollout.Reason)
	meta.SetStatusCondition(&gate.Status.Conditions, progressing)
	gate.Status.WorkloadUID, gate.Status.WorkloadGeneration, gate.Status.DeploymentGeneration = workload.UID,
		workload.Generation, 0
	if kind == v1alpha1.Deployment {
		gate.Status.DeploymentGeneration = workload.Generation
	}
	if !equality.Semantic.DeepEqual(before, &gate.Status) {
		if err := r.Status().Update(ctx, &gate); err != nil {
			return ctrl.Result{}, apicall.UnlessStale(err)
		}
		if isNews {
			r.events.Eventf(&gate, nil, corev1.EventTypeNormal, rollout.Reason,
				"Report", "%s", display.Short(progressing.Message, 250))
		}
	}
	return ctrl.Result{RequeueAfter: untilGraceEnds(rollout.OldPods)}, nil
}

func (r *reconciler) rolloutFor(
	ctx context.Context, gate *v1alpha1.RolloutGate, kind v1alpha1.WorkloadKind,
) (condition.RolloutStatus, metav1.ObjectMeta, error) {
	if why := r.forbidden[kind]; why != "" {
		return condition.RolloutStatus{Reason: condition.InvalidWorkload, Message: why}, metav1.ObjectMeta{}, nil
	}
	name := client.ObjectKeyFromObject(gate)
	rollout, workload, err := judge(ctx, r, kind, name)
	wasDone := hasReported(gate, &workload, condition.RolloutComplete)
	switch {
	case err != nil:
	case rollout.Done && !wasDone:
		// The Pod cache may not show an old Pod yet, and whoever waits on the gate will not look twice.
		return judge(ctx, r.live, kind, name)
	case wasDone && rollout.Reason == condition.RolloutInProgress && len(rollout.OldPods) == 0:
		// The gate remembers what the workload does not: that this generation has been available.
		// So a drain does not reopen it.
		rollout = condition.RolloutStatus{Done: true, Reason: condition.RolloutComplete, Message: reported(gate).Message}
	}
	return rollout, workload, err
}

func reported(gate *v1alpha1.RolloutGate) *metav1.Condition {
	return cmp.Or(meta.FindStatusCondition(gate.Status.Conditions, "Progressing"), &metav1.Condition{})
}

func hasReported(gate *v1alpha1.RolloutGate, workload *metav1.ObjectMeta, reason string) bool {
	return reported(gate).Reason == reason && gate.Status.WorkloadUID == workload.UID &&
		gate.Status.WorkloadGeneration == workload.Generation
}

func (r *reconciler) whyUnready(ctx context.Context, pods []*corev1.Pod) string {
	if len(pods) == 0 {
		return ""
	}
	d := diagnose.Pods(policy.Evaluator{}.WithEvidence(r.kit.Evidence(ctx, nil, pods)), pods, time.Now())
	return fmt.Sprintf(". %d new Pod(s) are not ready. %s", len(pods), d.Redacted().Summary)
}

// untilGraceEnds returns the wait until the message can say that an old Pod is past its grace period, or zero.
func untilGraceEnds(old []*corev1.Pod) (wait time.Duration) {
	for _, pod := range old {
		if pod.DeletionTimestamp == nil {
			continue
		}
		if left := time.Until(pod.DeletionTimestamp.Time); left >= 0 && (wait == 0 || left < wait) {
			wait = left + time.Second
		}
	}
	return wait
}

func (r *reconciler) inNamespaceOf(ctx context.Context, changed client.Object) (requests []ctrl.Request) {
	var gates v1alpha1.RolloutGateList
	if err := r.List(ctx, &gates, client.InNamespace(changed.GetNamespace())); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the gates")
	}
	for _, gate := range gates.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&gate)})
	}
	return requests
}
