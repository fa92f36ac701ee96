package main

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/controllers/training/api/v1alpha1"
	"github.com/jobverdict/jobverdict/policy/gang"
)

// subdomainOf names the headless Service, through which each Pod has the address POD.SUBDOMAIN.
// It goes by the UID, so that it never meets a Service of the user's, or one of an earlier Training of this name.
func subdomainOf(t *v1alpha1.Training) string {
	return cmp.Or(t.Spec.Template.Spec.Subdomain, "ranks-"+string(t.UID))
}

// createService comes before the Pods of each attempt, unless the template names a Service of the user's own.
// If a role or a quota forbids the Service, the Pods start without it, because the program may not need it.
func (r *reconciler) createService(ctx context.Context, t *v1alpha1.Training, action gang.Action) error {
	if action != gang.Start || t.Spec.Template.Spec.Subdomain != "" {
		return nil
	}
	owner := metav1.NewControllerRef(t, v1alpha1.GroupVersion.WithKind("Training"))
	err := client.IgnoreAlreadyExists(r.client.Create(ctx, &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: t.Namespace, Name: subdomainOf(t),
			Labels: map[string]string{nameLabel: t.Name}, OwnerReferences: []metav1.OwnerReference{*owner},
		},
		// The ranks must find each other before they can be ready.
		Spec: corev1.ServiceSpec{
			ClusterIP: corev1.ClusterIPNone, PublishNotReadyAddresses: true, Selector: map[string]string{nameLabel: t.Name},
		},
	}))
	if err != nil {
		r.events.Eventf(t, nil, corev1.EventTypeWarning, "FailedCreateService", "Create",
			"The ranks cannot find each other by name, because their Service cannot be created: %.800s", err)
	}
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}
