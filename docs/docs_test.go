// Package docs_test keeps the README and the manual true to the code.
package docs_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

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
	compiled, snippets := read(t, "../examples/internal/testtools/recipes/recipes.go")+read(t,
		"../examples/controllers/training/reconcile.go"), 0
	for _, path := range pages() {
		for _, snippet := range blocks(read(t, path), "go") {
			snippets++
			if !strings.Contains(compiled, snippet) {
				t.Errorf("%s has a snippet that is neither in package recipes nor in the training operator:\n%s", path, snippet)
			}
		}
	}
	if want := strings.Count(compiled, "\nfunc "); snippets != want {
		t.Errorf("found %d snippets for %d recipes", snippets, want)
	}
}

func TestTheReadmeShowsRealOutput(t *testing.T) {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	checked := words(strings.ReplaceAll(read(t, "../examples/internal/testtools/recipes/example_test.go"), "//", ""))
	if shown := words(blocks(read(t, "../README.md"), "text")[1]); !strings.Contains(checked, "Output: "+shown+" <nil>") {
		t.Errorf("no example checks the output %q", shown)
	}
}

func TestTheFilesShownAreValid(t *testing.T) {
	for _, page := range []string{"rules.md", "../README.md"} {
		var rules policy.Rules
		err := yaml.UnmarshalStrict([]byte(blocks(read(t, page), "yaml")[0]), &rules)
		if errs := rules.Validate(nil); err != nil || len(errs) > 0 {
			t.Error(page, err, errs)
		}
	}
	var signatures cause.Signatures
	err := yaml.UnmarshalStrict([]byte(blocks(read(t, "causes.md"), "yaml")[0]), &signatures)
	if _, invalid := signatures.Compile(); err != nil || invalid != nil {
		t.Error(err, invalid)
	}
}

func TestEveryCauseIsDescribed(t *testing.T) {
	for _, kind := range cause.Kinds() {
		if !strings.Contains(read(t, "causes.md"), "| `"+string(kind)+"` |") {
			t.Errorf("causes.md has no row for %s", kind)
		}
	}
}

func TestEverySymptomIsDescribed(t *testing.T) {
	for _, symptom := range cause.Symptoms() {
		if !strings.Contains(read(t, "causes.md"), "| `"+string(symptom)+"` |") {
			t.Errorf("causes.md has no row for %s", symptom)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	notInAnchor := regexp.MustCompile(`[^a-z0-9 #\n-]`)
	for _, path := range pages() {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(read(t, path), -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(link[1], filepath.Base(path)))
			headings := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(read(t, target)), ""), " ", "-")
			if link[2] != "" && !strings.Contains(headings, "#-"+link[2]+"\n") {
				t.Errorf("%s: %s has no heading %s", path, target, link[2])
			}
		}
	}
}
