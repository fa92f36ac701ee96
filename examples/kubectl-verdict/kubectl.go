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
	"time"

	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	batchv1 "k8s.io/api/batch/v1"
)

// cluster is reached through the user's kubectl.
type cluster struct {
	flags    []string
	selector string
	stderr   io.Writer
	// jobs are the Jobs that were last seen under the targets' names, so that a wait can tell of one that is gone.
	jobs []*batchv1.Job
}

// get reads the output while kubectl writes it.
func (c *cluster) get(ctx context.Context, objects *dump.Objects, args ...string) error {
	kubectl := exec.CommandContext(ctx, "kubectl", slices.Concat([]string{"get", "--output=json"}, c.flags, args)...)
	var complaint strings.Builder
	kubectl.Stdin, kubectl.Stderr = os.Stdin, io.MultiWriter(&complaint, prompts{c.stderr})
	kubectl.WaitDelay = time.Second // A login plugin may outlive a kubectl that is stopped.
	output, err := kubectl.StdoutPipe()
	if err == nil {
		err = kubectl.Start()
	}
	if err != nil {
		return err
	}
	readErr := objects.Read(&input.Reader{Stdin: output, Limit: dump.MaxBytes}, "-", "the output of kubectl")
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
