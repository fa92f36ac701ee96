package main

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/controllers/kit"
	"github.com/jobverdict/jobverdict/examples/internal/cost"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/diagnose"
)

// counter counts each failed Pod once, when late proof has had its time. It runs only in the leader.
type counter struct {
	manager ctrl.Manager
	kit     *kit.Kit
	// bookmark is a Lease whose renewTime says up to when failures have been counted. It has no namespace if none can be kept.
	bookmark coordinationv1.Lease
}

func newCounter(manager ctrl.Manager, k *kit.Kit, leaseNamespace string) *counter {
	c := &counter{manager: manager, kit: k}
	c.bookmark.Namespace, c.bookmark.Name = leaseNamespace, "pendingtimeout-counted.jobverdict.example.com"
	return c
}

func (c *counter) Start(ctx context.Context) error {
	countedUpTo, err := c.readBookmark(ctx)
	if err != nil {
		return err
	}
	seen := &failures{gangs: map[string]map[types.UID]*corev1.Pod{}, gangByUID: map[types.UID]string{}, countedUpTo: countedUpTo}
	pods, err := c.manager.GetCache().GetInformer(ctx, &corev1.Pod{})
	if err != nil {
		return err
	}
	watch, err := pods.AddEventHandler(seen)
	if err != nil {
		return err
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if !watch.HasSynced() {
			return
		}
		limit := time.Now().Add(-*countAfter)
		batches := seen.takeUpTo(limit)
		for _, b := range batches {
			c.count(ctx, b)
		}
		if len(batches) > 0 || c.bookmark.ResourceVersion == "" {
			c.writeBookmark(ctx, limit)
		}
	}, min(max(*countAfter/4, time.Second), 10*time.Second))
	return nil
}

// count gives a follower the cause of the Pod that brought it down, so that one drain of a gang is the cluster's fault throughout.
func (c *counter) count(ctx context.Context, b *batch) {
	pods := b.together
	for _, failure := range b.failed {
		pods = append(pods, failure.Pod) // The library reads a Pod that is listed twice once.
	}
	evidence := c.kit.Evidence(ctx, nil, pods)
	d, follows := diagnose.Pods(policy.Evaluator{}.WithEvidence(evidence), b.together, time.Now()), map[types.UID]bool{}
	for _, pod := range d.Followers {
		follows[pod.UID] = true
	}
	for _, failure := range b.failed {
		why, culprit := evidence.Of(failure.Pod), failure.Name
		if follows[failure.UID] {
			why, culprit = d.Cause, d.Pod.Name
		}
		spent := cost.Of(failure.Pod, failure.at)
		failedPods.add(1, failure.Namespace, string(why.Kind), string(why.Blame))
		for resource, amount := range spent.Devices {
			lostDeviceSeconds.add(amount*float64(spent.RunSeconds), failure.Namespace, string(why.Kind), string(why.Blame), resource)
		}
		ctrl.Log.Info("PodFailed", "namespace", failure.Namespace, "pod", failure.Name, "uid", failure.UID, "node", failure.Spec.NodeName,
			"kind", why.Kind, "blame", why.Blame, "symptom", why.Symptom, "culprit", culprit, "devices", spent.Devices, "runSeconds", spent.RunSeconds)
	}
}

// readBookmark falls back on the failures that no earlier process can have counted, because they are too new.
func (c *counter) readBookmark(ctx context.Context) (countedUpTo time.Time, err error) {
	if c.bookmark.Namespace != "" {
		err = c.manager.GetAPIReader().Get(ctx, client.ObjectKeyFromObject(&c.bookmark), &c.bookmark)
	}
	if c.bookmark.Spec.RenewTime == nil {
		return time.Now().Add(-*countAfter), client.IgnoreNotFound(err)
	}
	return c.bookmark.Spec.RenewTime.Time, nil
}

func (c *counter) writeBookmark(ctx context.Context, countedUpTo time.Time) {
	if c.bookmark.Namespace == "" {
		return
	}
	c.bookmark.Spec.RenewTime = new(metav1.NewMicroTime(countedUpTo))
	err := c.manager.GetClient().Update(ctx, &c.bookmark) // For a Lease, an update also creates.
	if apierrors.IsConflict(err) || apierrors.IsInvalid(err) {
		_, _ = c.readBookmark(ctx) // The next write then has the present version.
	}
	if err != nil {
		ctrl.Log.Error(err, "Cannot store how far failures have been counted, so a restart may count some again")
	}
}
