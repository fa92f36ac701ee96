// Package apicall has what the kit and the controllers all need to know about the API server.
package apicall

import (
	"context"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// May asks whether the client may use all the verbs on the resource, such as pods/log.
// An empty namespace stands for all.
func May(ctx context.Context, c client.Client, namespace, group, resource string, verbs ...string) (bool, error) {
	resource, subresource, _ := strings.Cut(resource, "/")
	for _, verb := range verbs {
		review := &authorizationv1.SelfSubjectAccessReview{}
		review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: verb, Group: group, Resource: resource, Subresource: subresource,
		}
		if err := c.Create(ctx, review); err != nil || !review.Status.Allowed {
			return false, err
		}
	}
	return true, nil
}

// UnlessStale drops the error of an object that has changed or gone, since that change brings the next reconcile.
func UnlessStale(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// FitNote cuts the text to the length that the API server allows in an Event.
func FitNote(note string) string {
	const longestNote = 1024
	return strings.ToValidUTF8(note[:min(len(note), longestNote)], "")
}
