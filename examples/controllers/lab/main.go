//go:build linux

// Lab plays scenarios on a real kubelet and containerd, and records every change.
//
//	lab [flags] [SCENARIO...]
//
// The node is an emulated machine. It and its control plane run in a network
// namespace of their own, which has only loopback. README.md has the steps.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/jobverdict/jobverdict/examples/internal/testtools/lives"
	"k8s.io/client-go/util/workqueue"
)

var (
	workDir = flag.String("dir", filepath.Join(os.TempDir(), "jobverdict-lab"),
		"the folder for the node's image and the logs")
	outDir   = flag.String("out", "../internal/testtools/lives/testdata", "the folder to write the recordings to")
	suite    = flag.String("suite", "bookworm", "the node's Debian release, which decides the version of containerd")
	atOnce   = flag.Int("at-once", 8, "how many scenarios share the node")
	isolated = flag.Bool("isolated", false, "set by the lab itself, once it is inside its network namespace")
)

func main() {
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, flag.Args())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, names []string) error {
	scenarios, err := lives.Scenarios()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(scenarios))
	}
	for _, name := range names {
		if _, known := scenarios[name]; !known {
			return fmt.Errorf("there is no scenario %q", name)
		}
	}
	if _, err := os.Stat(asset("kubelet")); err != nil {
		return fmt.Errorf("KUBEBUILDER_ASSETS must name the folder with the Kubernetes programs: %w", err)
	}
	if *isolated {
		return playAll(ctx, scenarios, names)
	}
	// These two steps may need the network, so they come first.
	if err := errors.Join(os.MkdirAll(*outDir, 0o755), buildImage(ctx),
		execute(ctx, "go", "build", "-o", inWorkDir("pendingtimeout"), "./pendingtimeout"),
		execute(ctx, "go", "build", "-C", "../kubectl-verdict", "-o", inWorkDir("kubectl-verdict"))); err != nil {
		return err
	}
	inside := exec.CommandContext(ctx, "/proc/self/exe", append([]string{"-isolated"}, os.Args[1:]...)...)
	inside.Stdout, inside.Stderr = os.Stdout, os.Stderr
	inside.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	inside.Cancel = func() error { return inside.Process.Signal(syscall.SIGTERM) }
	return inside.Run()
}

// playAll plays the harmless scenarios side by side, and then the others one at a time.
func playAll(ctx context.Context, scenarios map[string]lives.Scenario, names []string) error {
	c := &cluster{}
	defer c.stop()
	ctx, closeWatches := context.WithCancel(ctx)
	defer closeWatches() // The API server does not stop while one is open.
	if err := c.start(ctx); err != nil {
		return err
	}
	errs := make([]error, len(names))
	for _, alone := range []bool{false, true} {
		workers := *atOnce
		if alone {
			workers = 1
		}
		workqueue.ParallelizeUntil(ctx, workers, len(names), func(i int) {
			if scenario := scenarios[names[i]]; scenario.Alone == alone {
				errs[i] = c.play(ctx, names[i], &scenario)
				if errs[i] != nil {
					log.Print(names[i], " FAILED: ", errs[i])
				} else {
					log.Print(names[i], " recorded")
				}
			}
		})
	}
	return errors.Join(append(errs, ctx.Err())...)
}

func asset(program string) string { return filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), program) }

func inWorkDir(name string) string { return filepath.Join(*workDir, name) }

// execute runs a program to its end. Its output shows only if it fails.
func execute(ctx context.Context, program string, args ...string) error {
	if output, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %v: %w\n%s", program, args, err, output)
	}
	return nil
}
