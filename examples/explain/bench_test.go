//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

const recordedFile = "testdata/missing-secret.yaml"

// writeLargeDump writes a List with the recorded Job, and that many copies of its Pod and of the Pod's Events.
func writeLargeDump(out io.Writer, pods int, format string) {
	var recorded struct{ Items []json.RawMessage }
	must(0, yaml.Unmarshal(must(os.ReadFile(recordedFile)), &recorded))
	var once, each []string
	var pod struct{ Metadata struct{ Name, UID string } }
	for _, item := range recorded.Items {
		if bytes.Contains(item, []byte(`"containerStatuses"`)) {
			must(0, json.Unmarshal(item, &pod))
		}
	}
	for _, item := range recorded.Items {
		text := string(item) + ","
		switch format {
		case "json":
			var indented bytes.Buffer
			must(0, json.Indent(&indented, item, "        ", "    "))
			text = indented.String() + ","
		case "yaml":
			text = string(must(yaml.JSONToYAML([]byte("[" + string(item) + "]"))))
		}
		if strings.Contains(text, pod.Metadata.UID) {
			each = append(each, text)
		} else {
			once = append(once, text)
		}
	}
	head, tail := `{"items":[`, `{"kind":"Service"}],"kind":"List"}`
	if format == "yaml" {
		head, tail = "items:\n", "kind: List\n"
	}
	w := bufio.NewWriter(out)
	must(w.WriteString(head + strings.Join(once, "")))
	for i := range pods {
		must(strings.NewReplacer(pod.Metadata.Name, fmt.Sprint("job-", i), pod.Metadata.UID,
			fmt.Sprintf("uid-%032d", i)).WriteString(w, strings.Join(each, "")))
	}
	must(w.WriteString(tail))
	must(0, w.Flush())
}

func cpuOfValid(path string) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano())
	}
	defer debug.FreeOSMemory() // Linux starts a child's peak from its parent's size.
	text := must(os.ReadFile(path))
	before := used()
	json.Valid(text)
	return used() - before
}

// BenchmarkExplain runs the real command, to measure its peak resident memory. The unit of that is right on Linux.
func BenchmarkExplain(b *testing.B) {
	command := filepath.Join(b.TempDir(), "explain")
	must(0, exec.Command("go", "build", "-o", command, ".").Run())
	for _, c := range []struct {
		format string
		pods   int
	}{{"json", 10_000}, {"json", 100_000}, {"compact-json", 10_000}, {"compact-json", 100_000}, {"yaml", 5_000}} {
		b.Run(fmt.Sprintf("%s/pods=%d", c.format, c.pods), func(b *testing.B) {
			file := must(os.Create(filepath.Join(b.TempDir(), "dump")))
			writeLargeDump(file, c.pods, c.format)
			for b.Loop() {
				for _, output := range []string{"text", "json"} {
					explain := exec.Command(command, "-o", output, file.Name())
					explain.Stderr = os.Stderr
					must(0, explain.Run())
					state := explain.ProcessState
					b.ReportMetric(float64(state.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6, output+"-peak-MB")
					b.ReportMetric((state.UserTime() + state.SystemTime()).Seconds(), output+"-CPU-s")
				}
			}
			if c.format != "yaml" {
				b.ReportMetric(cpuOfValid(file.Name()).Seconds(), "json.Valid-CPU-s")
			}
			b.ReportMetric(float64(must(file.Stat()).Size())/1e6, "input-MB")
			must(0, file.Close())
		})
	}
}

// BenchmarkWorkloads should take about ten times as long for ten times as many. Each workload has five Pods.
func BenchmarkWorkloads(b *testing.B) {
	const pod = `{"kind":"Pod","metadata":{"name":"NAME-POD","labels":{"team":"a","pod-template-hash":"h"},"ownerReferences":[{"uid":"NAME-h","controller":true}]},"status":{"phase":"Running"}}`
	for kind, workload := range map[string]string{
		"Deployments": `{"kind":"Deployment","metadata":{"name":"NAME","uid":"NAME"},"spec":{"selector":{"matchLabels":{"team":"a"}}}}
			{"kind":"ReplicaSet","metadata":{"name":"NAME-h","uid":"NAME-h","ownerReferences":[{"uid":"NAME","controller":true}]}}`,
		"StatefulSets":  `{"kind":"StatefulSet","metadata":{"name":"NAME","uid":"NAME-h"},"spec":{"selector":{"matchLabels":{"team":"a"}}}}`,
		"unjudged Jobs": `{"kind":"Job","metadata":{"name":"NAME","uid":"NAME-h"},"spec":{"completionMode":"Indexed"}}`,
	} {
		for _, n := range []int{500, 5000} {
			var dump strings.Builder
			for i := range n {
				text := workload
				for rank := range 5 {
					text += strings.ReplaceAll(pod, "POD", fmt.Sprint(rank))
				}
				dump.WriteString(strings.ReplaceAll(text, "NAME", fmt.Sprint("w", i)))
			}
			b.Run(fmt.Sprint(kind, "/", n), func(b *testing.B) {
				for b.Loop() {
					if exitCode := run(nil, strings.NewReader(dump.String()), io.Discard,
						io.Discard); (exitCode != 0) != (kind == "unjudged Jobs") {
						b.Fatal("explain exited with ", exitCode)
					}
				}
			})
		}
	}
}

// BenchmarkUnschedulable has as many Nodes as Jobs. Ten times as many should take about ten times as long.
func BenchmarkUnschedulable(b *testing.B) {
	const objects = `{"kind":"Node","metadata":{"name":"NAME","labels":{"pool":"a","host":"NAME"}},"status":{"allocatable":{"cpu":"8"}}}
		{"kind":"Job","metadata":{"name":"NAME","uid":"NAME"}}
		{"kind":"Pod","metadata":{"name":"NAME","ownerReferences":[{"uid":"NAME","controller":true}]},
		"spec":{"nodeSelector":{"pool":"a"},"containers":[{"resources":{"requests":{"cpu":"9"}}}]},
		"status":{"conditions":[{"type":"PodScheduled","status":"False","message":"Insufficient cpu"}]}}`
	for _, n := range []int{1000, 10_000} {
		var dump, printed strings.Builder
		for i := range n {
			dump.WriteString(strings.ReplaceAll(objects, "NAME", fmt.Sprint("w", i)))
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				printed.Reset()
				run(nil, strings.NewReader(dump.String()), &printed, os.Stderr)
			}
			b.ReportMetric(float64(strings.Count(printed.String(), "\n")), "lines")
		})
	}
}
