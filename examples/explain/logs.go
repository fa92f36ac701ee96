package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobverdict/jobverdict/examples/internal/dump"
	"github.com/jobverdict/jobverdict/examples/internal/input"
	"github.com/jobverdict/jobverdict/examples/logtail"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// origin is the Pod that a saved log is from, as NAME or NAMESPACE/NAME.
// The container is empty unless the log names it.
type origin struct{ pod, container string }

// prefix is what kubectl logs --prefix puts before each line.
// It can stand in the middle of a line, after a log that lacks its last line break or whose lines end in CR alone.
var prefix = regexp.MustCompile(`\[pod/([a-z0-9.-]+)/([a-z0-9-]+)\][ \x{a0}]`)

// addLog reads the value of one -log flag, which is FILE or POD=FILE.
func addLog(o *dump.Objects, in *input.Reader, value string) error {
	pod, file, namesPod := strings.Cut(value, "=")
	if _, err := os.Stat(value); err == nil || !namesPod {
		file = value
		pod = strings.TrimSuffix(strings.TrimSuffix(filepath.Base(file), ".log"), ".txt")
	}
	tails, from := map[origin]*logtail.Tail{}, origin{pod: pod}
	add := func(text []byte) {
		if len(bytes.TrimSpace(text)) == 0 && tails[from] == nil {
			return
		}
		if tails[from] == nil {
			tails[from] = &logtail.Tail{}
		}
		tails[from].Add(text)
	}
	err := in.Text(file, func(text io.Reader) error {
		return logtail.EachLine(text, func(line []byte, _ bool) {
			for at := prefix.FindSubmatchIndex(line); at != nil; at = prefix.FindSubmatchIndex(line) {
				if at[0] > 0 {
					add(append(line[:at[0]:at[0]], '\n'))
				}
				from, line = origin{string(line[at[2]:at[3]]), string(line[at[4]:at[5]])}, line[at[1]:]
			}
			add(line)
		})
	})
	if err == nil && len(tails) == 0 {
		o.Notes = append(o.Notes,
			"The log "+file+" is empty. If the program did print something, kubectl logs may have failed, "+
				"or may need --previous.")
	}
	if err == nil {
		err = giveToPods(o, tails)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

// giveToPods takes each log to be that of its Pod's failed run.
// A log with the lines of many Pods may have some that the dump lacks.
func giveToPods(o *dump.Objects, tails map[origin]*logtail.Tail) error {
	byName := map[string][]*corev1.Pod{}
	for _, pod := range o.Pods {
		for _, name := range []string{pod.Name, pod.Namespace + "/" + pod.Name} {
			byName[name] = append(byName[name], pod)
		}
	}
	hasAnyPod := len(tails) == 0
	for from, tail := range tails {
		pods := byName[from.pod]
		wanted := cause.Evidence{}.WantedLogs(pods)
		if len(wanted) > 1 {
			return fmt.Errorf("several failed Pods are called %s; save its log by itself, and write -log NAMESPACE/POD=FILE",
				from.pod)
		}
		hasAnyPod = hasAnyPod || len(pods) > 0
		if len(wanted) == 1 && (from.container == "" || from.container == wanted[0].Container) {
			wanted[0].Tail = tail.String()
			o.Logs = append(o.Logs, wanted[0])
		}
	}
	if !hasAnyPod {
		return errors.New("the log belongs to no Pod in the input; name the file POD.log, " +
			"write -log POD=FILE, or save it with kubectl logs --prefix")
	}
	return nil
}
