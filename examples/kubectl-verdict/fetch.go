package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/jobverdict/jobverdict/examples/internal/display"
	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// cluster fetches objects through the user's kubectl.
type cluster struct {
	flags    []string
	selector string
	stderr   io.Writer
	objects  dump.Objects
	// notes say what could not be read.
	notes []string
}

// fetch gets the targets and all that tells of them. It returns the Pods that
// the targets name themselves, or nil if the whole namespace was asked for.
func (c *cluster) fetch(targets []string) (named map[types.UID]bool, err error) {
	o, selector := &c.objects, "--selector="+c.selector
	if len(targets) == 0 {
		if err := c.get("pods", selector); err != nil {
			return nil, err
		}
		for _, resource := range []string{"jobs.batch", "deployments.apps", "statefulsets.apps", "daemonsets.apps"} {
			c.try(resource, selector)
		}
	} else {
		err = c.get(append(targets, selector)...)
	}
	if err == nil && len(o.JobOwners) > 0 {
		err = c.getOwnedJobs()
	}
	if err == nil && (len(targets) > 0 || c.selector != "") {
		named = uidsOf(o.Pods)
		if o.Workloads() > 0 {
			err = c.get("pods", "--selector="+podSelector(o))
		}
	}
	switch {
	case err != nil:
		return nil, err
	case o.Workloads()+len(o.Pods) == 0:
		return nil, errors.New(strings.Join(append([]string{"found no Job, Pod, Deployment, StatefulSet or DaemonSet."}, c.notes...), " "))
	}
	if len(o.Deployments) > 0 {
		c.try("replicasets.apps")
	}
	if len(o.DaemonSets) > 0 {
		c.try("controllerrevisions.apps")
	}
	c.try("events")
	if slices.ContainsFunc(o.Pods, func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" }) {
		c.try("nodes")
	}
	return named, nil
}

// getOwnedJobs gets the Jobs of the CronJobs and JobSets that were named. No label tells a CronJob's Jobs.
func (c *cluster) getOwnedJobs() error {
	o := &c.objects
	owners, named := uidsOf(o.JobOwners), uidsOf(o.Jobs)
	err := c.get("jobs.batch")
	o.Jobs = slices.DeleteFunc(o.Jobs, func(job *batchv1.Job) bool {
		owner := metav1.GetControllerOfNoCopy(job)
		return !named[job.UID] && (owner == nil || !owners[owner.UID])
	})
	return err
}

func uidsOf[O metav1.Object](objects []O) map[types.UID]bool {
	uids := map[types.UID]bool{}
	for _, object := range objects {
		uids[object.GetUID()] = true
	}
	return uids
}

// podSelector selects the Pods of the only workload. For several workloads it selects all Pods.
func podSelector(o *dump.Objects) string {
	var selector *metav1.LabelSelector
	switch {
	case o.Workloads() > 1:
	case len(o.Jobs) > 0:
		selector = o.Jobs[0].Spec.Selector
	case len(o.Deployments) > 0:
		selector = o.Deployments[0].Spec.Selector
	case len(o.StatefulSets) > 0:
		selector = o.StatefulSets[0].Spec.Selector
	default:
		selector = o.DaemonSets[0].Spec.Selector
	}
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil {
		return parsed.String()
	}
	return ""
}

// try gets a resource that the report can do without.
func (c *cluster) try(resource string, args ...string) {
	if err := c.get(append([]string{resource}, args...)...); err != nil {
		c.notes = append(c.notes, display.Short(fmt.Sprintf("The report goes without %s, which could not be read: %v", resource, err), 400))
	}
}

// get reads the output while kubectl writes it.
func (c *cluster) get(args ...string) error {
	kubectl := exec.Command("kubectl", slices.Concat([]string{"get", "--output=json"}, c.flags, args)...)
	var complaint strings.Builder
	kubectl.Stdin, kubectl.Stderr = os.Stdin, io.MultiWriter(&complaint, prompts{c.stderr})
	output, err := kubectl.StdoutPipe()
	if err == nil {
		err = kubectl.Start()
	}
	if err != nil {
		return err
	}
	readErr := c.objects.Read(&input.Reader{Stdin: output, Limit: dump.MaxBytes}, "-", "the output of kubectl")
	_, _ = io.Copy(io.Discard, output) // After an error, this lets kubectl finish.
	if err := kubectl.Wait(); err != nil && complaint.Len() > 0 {
		return errors.New(complaint.String())
	} else if err != nil {
		return fmt.Errorf("kubectl: %w", err)
	}
	return readErr
}

// prompts passes on at once what a login plugin writes, such as the address to open.
// It holds back the refusals of the server, which the report or the error repeats.
type prompts struct{ io.Writer }

func (p prompts) Write(text []byte) (int, error) {
	if strings.HasPrefix(strings.ToLower(string(text)), "error") {
		return len(text), nil
	}
	return p.Writer.Write(text)
}
