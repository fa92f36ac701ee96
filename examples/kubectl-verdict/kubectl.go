package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/examples/logtail"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// cluster is reached through the user's kubectl.
type cluster struct {
	flags    []string
	selector string
	prompts  prompts
	// watch is nil except under --wait.
	watch *podWatch
	// jobs are the Jobs that were last seen under the targets' names, so that a wait can tell of one that is gone.
	jobs []*batchv1.Job
}

func (c *cluster) get(ctx context.Context, objects *dump.Objects, args ...string) error {
	return c.run(ctx, slices.Concat([]string{"get", "--output=json"}, c.flags, args), func(output io.Reader) error {
		return objects.Read(&input.Reader{Stdin: output, Limit: dump.MaxBytes}, "-", "the output of kubectl")
	})
}

// log is a logtail.Request.
func (c *cluster) log(ctx context.Context, log cause.Log, read func(io.Reader) error) error {
	return c.run(ctx, slices.Concat([]string{"logs"}, c.connectionFlags(), []string{
		"--namespace=" + log.Pod.Namespace, "--container=" + log.Container, fmt.Sprint("--previous=", log.Previous),
		fmt.Sprint("--tail=", logtail.Lines), "--timestamps", log.Pod.Name,
	}), read)
}

// connectionFlags leaves out the flags that only kubectl get has.
func (c *cluster) connectionFlags() []string {
	return slices.DeleteFunc(slices.Clone(c.flags), func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return name == "-A" || name == allNamespaces || name == "--chunk-size"
	})
}

// run reads the output while kubectl writes it.
func (c *cluster) run(ctx context.Context, args []string, read func(io.Reader) error) error {
	kubectl := exec.CommandContext(ctx, "kubectl", args...)
	var complaint strings.Builder
	kubectl.Stdin, kubectl.Stderr = os.Stdin, io.MultiWriter(&complaint, &c.prompts)
	kubectl.WaitDelay = time.Second // A login plugin may outlive a kubectl that is stopped.
	output, err := kubectl.StdoutPipe()
	if err == nil {
		err = kubectl.Start()
	}
	if err != nil {
		return err
	}
	readErr := read(output)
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
type prompts struct {
	sync.Mutex
	stderr io.Writer
}

func (p *prompts) Write(text []byte) (int, error) {
	if strings.HasPrefix(strings.ToLower(string(text)), "error") {
		return len(text), nil
	}
	p.Lock() // Several logs are fetched at once.
	defer p.Unlock()
	return p.stderr.Write(text)
}
