//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const nodeName = "node-1"

// cluster is the control plane, the registry, the emulated node and pendingtimeout.
type cluster struct {
	client.WithWatch
	plane      *envtest.Environment
	processes  []*exec.Cmd
	journal    journal
	controller *os.Process
}

func (c *cluster) start(ctx context.Context) error {
	ctrl.SetLogger(logr.Discard())
	if err := errors.Join(execute(ctx, "ip", "link", "set", "lo", "up"),
		execute(ctx, "ip", "route", "add", "local", nodeAddress, "dev", "lo", "src", "127.0.0.1")); err != nil {
		return err
	}
	if err := errors.Join(serveRegistry(), c.startAPIServer()); err != nil {
		return err
	}
	kubeconfig := "--kubeconfig=" + inWorkDir("kubeconfig")
	err := errors.Join(
		c.journal.follow(ctx, c),
		// The emulated node is slow, so it gets longer than usual to send its heartbeat.
		c.spawn(asset("kube-controller-manager"), kubeconfig, "--leader-elect=false",
			"--secure-port=0", "--node-monitor-grace-period=90s"),
		c.spawn(asset("kube-scheduler"), kubeconfig, "--leader-elect=false", "--secure-port=0"),
		c.spawn("qemu-system-x86_64", qemuArguments()...),
		c.addBystander(ctx),
		c.spawn(inWorkDir("pendingtimeout"), kubeconfig, "-metrics-bind-address=0"),
	)
	if err != nil {
		return err
	}
	c.controller = c.processes[len(c.processes)-1].Process
	log.Print("waiting for the node to boot")
	return c.awaitNode(ctx)
}

func (c *cluster) startAPIServer() error {
	if err := os.WriteFile(inWorkDir("tokens.csv"), []byte("lab,kubelet,1,system:masters\n"), 0o600); err != nil {
		return err
	}
	plane := &envtest.Environment{
		CRDDirectoryPaths: []string{"crds"}, ErrorIfCRDPathMissing: true,
		UseExistingCluster: new(false), ControlPlaneStartTimeout: 2 * time.Minute,
	}
	server := plane.ControlPlane.GetAPIServer()
	server.Address, server.Port = "127.0.0.1", "6443"
	server.Configure().Set("token-auth-file", inWorkDir("tokens.csv")).Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").Set("kubelet-preferred-address-types",
		"InternalIP").Disable("disable-admission-plugins")
	config, err := plane.Start()
	if err != nil {
		return err
	}
	c.plane = plane
	c.WithWatch, err = client.NewWithWatch(config, client.Options{})
	return errors.Join(err, os.WriteFile(inWorkDir("kubeconfig"), plane.KubeConfig, 0o600))
}

func (c *cluster) spawn(program string, args ...string) error {
	output, err := os.Create(inWorkDir(filepath.Base(program) + ".log"))
	if err != nil {
		return err
	}
	process := exec.Command(program, args...)
	process.Stdout, process.Stderr = output, output
	if err = process.Start(); err == nil {
		c.processes = append(c.processes, process)
	}
	return errors.Join(err, output.Close())
}

func (c *cluster) stop() {
	for _, process := range c.processes {
		_ = process.Process.Kill() // it may have ended already
		_ = process.Wait()
	}
	if c.plane != nil {
		if err := c.plane.Stop(); err != nil {
			log.Print("stopping the control plane: ", err)
		}
	}
}

// addBystander keeps a second, empty Node alive, because Kubernetes evicts nothing while every node is down.
func (c *cluster) addBystander(ctx context.Context) error {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "bystander"},
		Spec: corev1.NodeSpec{
			Taints: []corev1.Taint{{Key: "example.com/no-kubelet", Effect: corev1.TaintEffectNoSchedule}},
		},
	}
	if err := c.Create(ctx, node); err != nil {
		return err
	}
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		heartbeat := fmt.Appendf(nil,
			`{"status":{"conditions":[{"type":"Ready","status":"True","lastHeartbeatTime":%q}]}}`,
			time.Now().UTC().Format(time.RFC3339))
		// the next beat makes up for a lost one
		_ = c.Status().Patch(ctx, node, client.RawPatch(types.MergePatchType, heartbeat))
	}, 10*time.Second)
	return nil
}

// awaitNode waits until the node is ready and has no taint.
func (c *cluster) awaitNode(ctx context.Context) error {
	err := wait.PollUntilContextTimeout(ctx, 2*time.Second, 10*time.Minute, true, func(ctx context.Context) (bool, error) {
		var node corev1.Node
		err := c.Get(ctx, client.ObjectKey{Name: nodeName}, &node)
		return len(node.Spec.Taints) == 0 && slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		}), client.IgnoreNotFound(err)
	})
	if err != nil {
		return fmt.Errorf("the node is not ready; see %s: %w", inWorkDir("console.log"), err)
	}
	return nil
}
