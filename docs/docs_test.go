// Package docs_test keeps the README and the manual true to the code.
package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"sigs.k8s.io/yaml"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func pages() (paths []string) {
	for _, pattern := range []string{"../README.md", "*.md", "../examples/*/README.md", "../examples/*/*/README.md"} {
		found, _ := filepath.Glob(pattern) // the patterns are well formed
		paths = append(paths, found...)
	}
	return paths
}

func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestGoSnippetsAreCompiled(t *testing.T) {
	compiled, snippets := read(t, "recipes_test.go"), 0
	for _, path := range pages() {
		for _, snippet := range blocks(read(t, path), "go") {
			if snippets++; !strings.Contains(compiled, snippet) {
				t.Errorf("%s has a snippet that is not in recipes_test.go:\n%s", path, snippet)
			}
		}
	}
	if want := strings.Count(compiled, "\nfunc "); snippets != want {
		t.Errorf("found %d snippets for %d recipes", snippets, want)
	}
}

func TestTheReadmeShowsRealOutput(t *testing.T) {
	command, want, _ := strings.Cut(blocks(read(t, "../README.md"), "console")[0], "\n")
	words := strings.Fields(strings.TrimPrefix(command, "$"))
	explain := exec.Command(words[0], words[1:]...)
	explain.Dir = ".."
	got, err := explain.Output()
	if diff := cmp.Diff(want, string(got)); diff != "" || err != nil {
		t.Errorf("%v (-README +real):\n%s", err, diff)
	}
}

func TestTheRulesShownAreValid(t *testing.T) {
	var rules policy.Rules
	err := yaml.UnmarshalStrict([]byte(blocks(read(t, "rules.md"), "yaml")[0]), &rules)
	if errs := rules.Validate(nil); err != nil || len(errs) > 0 {
		t.Error(err, errs)
	}
}

func TestEveryCauseIsDescribed(t *testing.T) {
	for _, kind := range cause.Kinds() {
		if !strings.Contains(read(t, "causes.md"), "| `"+string(kind)+"` |") {
			t.Errorf("causes.md has no row for %s", kind)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, path := range pages() {
		for _, link := range regexp.MustCompile(`\]\(([^):#]+)[)#]`).FindAllStringSubmatch(read(t, path), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
