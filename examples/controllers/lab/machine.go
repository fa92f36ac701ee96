//go:build linux

package main

import (
	"bytes"
	"fmt"
	"net"
	"path/filepath"
	"time"
)

// nodeAddress is also routed to the lab's loopback device,
// where qemu passes the API server's requests for logs on to the kubelet.
const nodeAddress = "10.0.2.15"

func qemuArguments() []string {
	return []string{
		"-accel", "tcg,thread=multi", "-cpu", "max", "-smp", "2", "-m", "3072", "-display", "none",
		"-kernel", filepath.Join(nodeRoot(), "vmlinuz"), "-initrd", filepath.Join(nodeRoot(), "initrd.img"),
		"-append", "root=/dev/vda rw console=ttyS0 net.ifnames=0 mitigations=off apparmor=0",
		"-drive", "file=" + inWorkDir("disk.img") + ",format=raw,if=virtio,cache=unsafe",
		"-nic", "user,model=virtio-net-pci,ipv6=off,hostfwd=tcp:" + nodeAddress + ":10250-:10250",
		"-device", "virtio-rng-pci",
		"-serial", "file:" + inWorkDir("console.log"),
		"-serial", "unix:" + inWorkDir("shell.sock") + ",server,nowait",
		"-monitor", "unix:" + inWorkDir("monitor.sock") + ",server,nowait",
	}
}

// runInGuest runs a command in the node's shell. The terminal echoes what is typed, so the end mark has to be computed.
func runInGuest(command string) error {
	return converse("shell.sock", command+"; echo done-$((6*7))", "done-42", 1)
}

// tellQemu gives a command to the emulator, whose prompt comes once before it and once after.
func tellQemu(command string) error { return converse("monitor.sock", command, "(qemu)", 2) }

// converse writes a line to a socket, and reads until the end mark has come that many times.
func converse(socket, line, endMark string, times int) error {
	connection, err := net.Dial("unix", inWorkDir(socket))
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	if err = connection.SetDeadline(time.Now().Add(2 * time.Minute)); err == nil {
		_, err = fmt.Fprintln(connection, line)
	}
	var heard []byte
	for chunk := make([]byte, 4096); err == nil && bytes.Count(heard, []byte(endMark)) < times; {
		var n int
		n, err = connection.Read(chunk)
		heard = append(heard, chunk[:n]...)
	}
	return err
}
