//go:build linux

package main

import (
	"context"
	_ "embed"
	"errors"
	"log"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"
)

//go:embed node.yaml
var nodeFiles []byte

const nodePackages = "systemd,systemd-sysv,dbus,udev,kmod,iproute2," +
	"containerd,runc,containernetworking-plugins,linux-image-cloud-amd64"

// nodeRoot is the node's file system as a folder. It is kept between runs, because it takes minutes to make.
func nodeRoot() string { return inWorkDir(*suite) }

// buildImage makes a fresh disk for the node, so that no run inherits another's damage.
func buildImage(ctx context.Context) error {
	root := nodeRoot()
	if _, err := os.Stat(root); err != nil {
		log.Print("installing Debian ", *suite, " for the node")
		partial := root + ".partial"
		if err := errors.Join(os.MkdirAll(partial, 0o755),
			execute(ctx, "debootstrap", "--variant=minbase", "--include="+nodePackages, *suite, partial)); err != nil {
			return err
		}
		if err := os.Rename(partial, root); err != nil {
			return err
		}
	}
	var files map[string]string
	errs := []error{
		yaml.UnmarshalStrict(nodeFiles, &files),
		execute(ctx, "install", asset("kubelet"), filepath.Join(root, "usr/local/bin")),
		os.RemoveAll(filepath.Join(root, "var/cache/apt")),
		os.RemoveAll(filepath.Join(root, "etc/systemd/system/timers.target.wants")),
		os.RemoveAll(inWorkDir("disk.img")),
	}
	for name, content := range files {
		path := filepath.Join(root, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content+"\n"), 0o644))
		if filepath.Ext(name) == ".service" {
			errs = append(errs, execute(ctx, "ln", "-sf", "/"+name,
				filepath.Join(root, "etc/systemd/system/multi-user.target.wants")))
		}
	}
	return errors.Join(append(errs, execute(ctx, "mkfs.ext4", "-q", "-d", root, inWorkDir("disk.img"), "4G"))...)
}
