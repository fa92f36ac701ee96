package main

import (
	"flag"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobverdict/jobverdict/examples/internal/report"
)

// The conformance tests run the plugin against a real control plane.

func Example() {
	fmt.Println(run([]string{"job/train", "--no-such-flag"}, io.Discard, io.Discard))
	// Output: 2
}

func TestFlagsGoToKubectl(t *testing.T) {
	c, flags := &cluster{}, flag.NewFlagSet("", flag.ContinueOnError)
	c.addFlags(flags)
	args := []string{
		"-nml", "job", "--context", "prod", "train", "-A", "-ojson", "-now",
		"2026-01-10T10:30:00Z", "-lapp=web", "--as=me", "-selector", "a=b", "-v", "2",
	}
	_, targets, err := report.ParseFlags(flags, usage, separateShortFlags(flags, args))
	want := [][]string{{"job", "train"}, {"-n=ml", "--context=prod", "-A=true", "--as=me", "-v=2"}, {"a=b"}}
	if diff := cmp.Diff(want, [][]string{targets, c.flags, {c.selector}}); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestCompletionOfOwnFlags(t *testing.T) {
	for words, want := range map[string]string{
		"job/a --si": "--signatures --since :4", "--blame W": "Workload :4", "-o ": "json text wide :4", "--rules ": "",
	} {
		var stdout strings.Builder
		if complete(strings.Split(words, " "), &stdout, io.Discard) != 0 ||
			strings.Join(strings.Fields(stdout.String()), " ") != want {
			t.Errorf("%s gives %q", words, stdout.String())
		}
	}
}
