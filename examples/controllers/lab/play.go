//go:build linux

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobverdict/jobverdict/examples/internal/testtools/lives"
)

// play runs one scenario in a namespace of that name, and saves its recording.
func (c *cluster) play(ctx context.Context, name string, scenario *lives.Scenario) (err error) {
	if err := c.awaitNode(ctx); err != nil {
		return err
	}
	job, err := jobSteps(scenario)
	if err != nil {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: scenario.Labels}}
	if err := c.Create(ctx, namespace); err != nil {
		return err
	}
	s := stage{c, name, time.Now().UTC(), &strings.Builder{}}
	defer func() { err = errors.Join(err, c.Delete(ctx, namespace), s.perform(ctx, scenario.After)) }()
	// A new namespace needs a moment to get its service account.
	if err := s.perform(ctx, slices.Concat([]lives.Step{{Sleep: 3}}, scenario.Before, job, scenario.Steps)); err != nil {
		return err
	}
	recording := lives.Recording{
		Changes: c.journal.changes(name, s.start), End: time.Now().UTC(), Printed: s.printed.String(),
	}
	if matches, err := regexp.MatchString(scenario.Printed,
		strings.Join(strings.Fields(recording.Printed), " ")); !matches {
		return errors.Join(err, fmt.Errorf("%q is not in what was printed:\n%s", scenario.Printed, recording.Printed))
	}
	return recording.Save(filepath.Join(*outDir, name+".json.gz"))
}

// jobSteps returns the step that creates the scenario's Job, if it has one.
func jobSteps(scenario *lives.Scenario) ([]lives.Step, error) {
	if scenario.Pod == nil {
		return nil, nil
	}
	pod := scenario.Pod.DeepCopy()
	pod.RestartPolicy = cmp.Or(pod.RestartPolicy, corev1.RestartPolicyNever)
	pod.AutomountServiceAccountToken, pod.EnableServiceLinks = new(false), new(false)
	for _, containers := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
		for i := range containers {
			containers[i].Name, containers[i].Image = cmp.Or(containers[i].Name, "main"),
				cmp.Or(containers[i].Image, "registry.test:5000/app:1")
		}
	}
	job := &batchv1.Job{
		TypeMeta: metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"}, ObjectMeta: metav1.ObjectMeta{Name: "job"},
		Spec: batchv1.JobSpec{BackoffLimit: new(int32(0)), Template: corev1.PodTemplateSpec{Spec: *pod}},
	}
	if scenario.Job != nil {
		if err := json.Unmarshal(scenario.Job, &job.Spec); err != nil {
			return nil, err
		}
	}
	text, err := json.Marshal(job)
	return []lives.Step{{Create: text}}, err
}

// stage is where one scenario plays.
type stage struct {
	*cluster
	namespace string
	start     time.Time
	printed   *strings.Builder
}

func (s stage) perform(ctx context.Context, steps []lives.Step) (err error) {
	for _, step := range steps {
		switch {
		case step.Until != "":
			err = s.awaitChange(ctx, step.Until)
		case step.Create != nil:
			object := &unstructured.Unstructured{}
			if err = object.UnmarshalJSON(step.Create); err == nil {
				object.SetNamespace(s.namespace)
				err = s.Create(ctx, object)
			}
		case step.Kubectl != "":
			common := []string{
				"--kubeconfig", inWorkDir("kubeconfig"), "--cache-dir", inWorkDir("cache"), "--namespace", s.namespace,
			}
			err = execute(ctx, asset("kubectl"), append(common, strings.Fields(step.Kubectl)...)...)
		case step.Shell != "":
			err = s.runInShell(ctx, step.Shell)
		case step.Controller != "":
			err = s.controller.Signal(map[string]syscall.Signal{
				"pause": syscall.SIGSTOP, "resume": syscall.SIGCONT,
			}[step.Controller])
		case step.Pods != "":
			err = s.changePods(ctx, step.Pods)
		case step.Guest != "":
			err = runInGuest(step.Guest)
		case step.Qemu != "":
			err = tellQemu(step.Qemu)
		default:
			select {
			case <-ctx.Done():
				err = ctx.Err()
			case <-time.After(time.Duration(step.Sleep) * time.Second):
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s stage) runInShell(ctx context.Context, command string) error {
	shell := exec.CommandContext(ctx, "sh", "-ec", command)
	shell.Env = append(os.Environ(), "NAMESPACE="+s.namespace,
		"KUBECONFIG="+inWorkDir("kubeconfig"), "KUBECACHEDIR="+inWorkDir("cache"),
		"PATH="+*workDir+":"+asset("")+":"+os.Getenv("PATH"))
	shell.Stdout, shell.Stderr = s.printed, s.printed
	if err := shell.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, s.printed)
	}
	return nil
}

func (s stage) awaitChange(ctx context.Context, expression string) error {
	pattern, err := regexp.Compile(expression)
	if err == nil {
		err = wait.PollUntilContextTimeout(ctx, time.Second, 6*time.Minute, true, func(context.Context) (bool, error) {
			return slices.ContainsFunc(s.journal.changes(s.namespace, s.start), func(c lives.Change) bool {
				return pattern.Match(c.Object)
			}), nil
		})
	}
	if err != nil {
		return fmt.Errorf("waiting for %s: %w", expression, err)
	}
	return nil
}

func (s stage) changePods(ctx context.Context, verb string) error {
	var pods corev1.PodList
	err := s.List(ctx, &pods, client.InNamespace(s.namespace))
	for i := range pods.Items {
		switch pod := &pods.Items[i]; verb {
		case "evict":
			err = errors.Join(err, s.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{}))
		case "hold":
			err = errors.Join(err, s.Patch(ctx, pod,
				client.RawPatch(types.StrategicMergePatchType, []byte(`{"metadata":{"finalizers":["example.com/hold"]}}`))))
		default:
			return fmt.Errorf("%q cannot be done to Pods; use evict or hold", verb)
		}
	}
	return err
}
