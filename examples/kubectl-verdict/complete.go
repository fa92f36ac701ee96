package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
)

// completer is the name under which kubectl looks for this plugin's completion. Make it a link to the plugin.
const completer = "kubectl_complete-verdict"

// complete writes the candidates for the last word, in the form that kubectl expects.
func complete(words []string, stdout, stderr io.Writer) (exitCode int) {
	const noFiles = ":4"
	last, previous := "", ""
	if n := len(words); n > 0 {
		last, previous = words[n-1], words[max(n-2, 0)]
	}
	var candidates []string
	switch name := strings.TrimLeft(previous, "-"); {
	case strings.HasPrefix(last, "-"):
		candidates = strings.Fields(`--all-namespaces --blame --context --exit-blame --logs --namespace --now --output
			--rules --selector --signatures --since --timeout --version --wait`)
	case name == "blame":
		candidates = []string{"Infrastructure", "Unknown", "Workload"}
	case name == "o", name == "output":
		candidates = []string{"json", "text", "wide"}
	case name == "rules", name == "signatures":
		return 0 // The shell then completes the names of files.
	default:
		return completeTarget(words, stdout, stderr)
	}
	candidates = slices.DeleteFunc(candidates, func(c string) bool { return !strings.HasPrefix(c, last) })
	_, _ = fmt.Fprintln(stdout, strings.Join(append(candidates, noFiles), "\n"))
	return 0
}

// completeTarget asks kubectl, because targets and namespaces are written as for kubectl get.
func completeTarget(words []string, stdout, stderr io.Writer) (exitCode int) {
	c, kubectls := &cluster{prompts: prompts{stderr: io.Discard}}, flag.NewFlagSet("", flag.ContinueOnError)
	c.addFlags(kubectls)
	args, isOwnValue := []string{"__complete", "get"}, false
	for i, word := range separateShortFlags(kubectls, words) {
		name, _, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		isOwnFlag := strings.HasPrefix(word, "-") && kubectls.Lookup(name) == nil
		if (!isOwnFlag && !isOwnValue) || i == len(words)-1 {
			args = append(args, word)
		}
		isOwnValue = isOwnFlag && !hasValue && !slices.Contains([]string{"wait", "logs", "exit-blame", "version"}, name)
	}
	err := c.run(context.Background(), args, func(output io.Reader) error {
		_, err := io.Copy(stdout, output)
		return err
	})
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "kubectl verdict:", err)
		return 1
	}
	return 0
}
