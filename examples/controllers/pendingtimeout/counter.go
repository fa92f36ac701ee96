package main

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/controllers/kit"
)

// counter counts each failed Pod once, when late proof has had its time. It runs only in the leader.
type counter struct {
	manager ctrl.Manager
	kit     *kit.Kit
	// bookmark is a Lease whose renewTime says up to when failures have been counted.
	// It has no namespace if none can be kept.
	bookmark coordinationv1.Lease
	// countedUpTo is what the bookmark should say. It is nil if the bookmark says so already.
	countedUpTo atomic.Pointer[time.Time]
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
	if c.bookmark.ResourceVersion == "" {
		c.countedUpTo.Store(&countedUpTo)
	}
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() {
		wait.UntilWithContext(ctx, c.writeBookmark, min(max(*countAfter/4, time.Second), 10*time.Second))
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		c.writeBookmark(last)
	})
	return c.kit.Follow(ctx, kit.FollowOptions{Delay: max(*countAfter, time.Nanosecond), Since: countedUpTo}, c.count)
}

// count charges each Pod of an incident to its culprit's cause,
// so that one drain of a gang is the cluster's fault throughout.
func (c *counter) count(_ context.Context, l *kit.Look) (recheckAt time.Time, _ error) {
	for _, i := range l.Settled {
		kind, blame := string(i.Cause.Kind), string(i.Cause.Blame)
		for _, pod := range i.Pods {
			failedPods.add(1, pod.Namespace, kind, blame)
			for resource, seconds := range pod.LostDeviceSeconds {
				lostDeviceSeconds.add(float64(seconds), pod.Namespace, kind, blame, string(resource))
			}
			ctrl.Log.Info("PodFailed", "namespace", pod.Namespace, "pod", pod.Name, "uid", pod.UID, "node", pod.Spec.NodeName,
				"kind", kind, "blame", blame, "symptom", i.Cause.Symptom, "culprit", i.Culprit,
				"devices", pod.Devices, "runSeconds", pod.RunSeconds)
		}
		c.countedUpTo.Store(new(l.Input.Now.Add(-*countAfter)))
	}
	return time.Time{}, nil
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

func (c *counter) writeBookmark(ctx context.Context) {
	countedUpTo := c.countedUpTo.Swap(nil)
	if c.bookmark.Namespace == "" || countedUpTo == nil {
		return
	}
	// With no UID and no version, the update of a Lease that was deleted creates it again.
	c.bookmark.Spec.RenewTime = new(metav1.NewMicroTime(*countedUpTo))
	err := c.manager.GetClient().Update(ctx, &c.bookmark)
	if apierrors.IsConflict(err) || apierrors.IsInvalid(err) {
		c.bookmark.UID, c.bookmark.ResourceVersion = "", ""
		_, _ = c.readBookmark(ctx) // If the Lease exists, the next write then has its present version.
	}
	if err != nil {
		c.countedUpTo.CompareAndSwap(nil, countedUpTo)
		ctrl.Log.Error(err, "Cannot store how far failures have been counted, so a restart may count some again")
	}
}
