package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	utf "golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

const sampleFile, sampleTime = "testdata/sample.yaml", "2026-01-10T10:30:00Z"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func explainOn(stdin string, args ...string) (stdout, stderr string, exitCode int) {
	var out, errOut strings.Builder
	exitCode = run(append([]string{"-now", sampleTime}, args...), strings.NewReader(stdin), &out, &errOut)
	return out.String(), errOut.String(), exitCode
}

func fileWith(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func sample() (text string, items []string) {
	raw := must(os.ReadFile(sampleFile))
	var list struct{ Items []json.RawMessage }
	must(0, yaml.Unmarshal(raw, &list))
	for _, item := range list.Items {
		items = append(items, string(item))
	}
	return string(raw), items
}

func Example() {
	pod := `{kind: Pod, metadata: {name: big}, status: {phase: Failed, reason: OutOfcpu}}`
	run([]string{"-now", "2026-01-10T10:30:00Z"}, strings.NewReader(pod), os.Stdout, os.Stderr)
	// Output:
	// Pods that belong to no Job
	//   Pod big failed because the kubelet refused it, which is the cluster's fault.
	//   What to try: Run it again, on another node if you can.
	//   POD  CAUSE              BLAME
	//   big  AdmissionRejected  Infrastructure
	//
	// As of 2026-01-10 10:30:00. Times are UTC.
}

func TestEveryFormGivesTheSameAnswer(t *testing.T) {
	text, items := sample()
	want, _, _ := explainOn("", sampleFile)
	utf16 := func(order utf.Endianness) string {
		return must(utf.UTF16(order, utf.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n")))
	}
	var documents []string
	for _, item := range slices.Backward(items) {
		documents = append(documents, string(must(yaml.JSONToYAML([]byte(item)))))
	}
	bare := strings.NewReplacer(`"apiVersion":"v1",`, "", `"kind":"Pod",`, "").Replace(strings.Join(items[2:], ","))
	for name, input := range map[string]string{
		"CRLF":                 strings.ReplaceAll(text, "\n", "\r\n"),
		"a BOM":                "\ufeff" + text,
		"UTF-16":               utf16(utf.LittleEndian),
		"big-endian UTF-16":    utf16(utf.BigEndian),
		"JSON":                 "\ufeff" + string(must(yaml.YAMLToJSON([]byte(text)))),
		"JSON values":          strings.Join(items, "\n"),
		"a JSON array":         "[" + strings.Join(items, ",") + "]",
		"documents":            "---\n# nothing\n---\n" + strings.Join(documents, "---\n") + "---\n",
		"a PodList":            items[0] + items[1] + `{"kind":"PodList","apiVersion":"v1","items":[` + bare + "]}",
		"a PodList, kind last": items[0] + items[1] + `{"apiVersion":"v1","items":[` + bare + `],"kind":"PodList"}`,
		"an array of Lists":    `[{"items":[` + strings.Join(items, `],"kind":"List"},{"items":[`) + `],"kind":"List"}]`,
		"JSON between ---":     items[0] + "\n---\n" + items[1] + items[2] + "\n---\n" + strings.Join(items[3:], "\n---\n"),
		"watch events":         `{"type":"ADDED","object":` + strings.Join(items, "}\n"+`{"type":"MODIFIED","object":`) + "}",
		"a watch in YAML": "object: {kind: List, items: [" + strings.Join(items, ",") +
			"]}\ntype: ADDED\n---\nobject: {kind: Pod, metadata: {name: gone, uid: g}}\ntype: DELETED\n",
		"aliases": strings.Replace(strings.Replace(text, "namespace: ml", "namespace: &ns ml", 1),
			"namespace: ml", "namespace: *ns", 2),
		"twice": text + "---\n" + text,
		"an older version": strings.ReplaceAll(text, "namespace: ml", "namespace: ml\n    resourceVersion: '10'") + "---\n" +
			strings.ReplaceAll(strings.ReplaceAll(text, "exitCode: 42", "exitCode: 43"),
				"namespace: ml", "namespace: ml\n    resourceVersion: '9'"),
		"newer fields":          strings.ReplaceAll(text, "\n  spec:\n", "\n  spec:\n    fromTheFuture: {a: 1}\n"),
		"an end marker":         text + "...\n",
		"a comment before JSON": "# saved on Monday\n" + strings.Join(items, "\n"),
		"no final line feed":    strings.TrimSpace(text),
	} {
		if got, stderr, _ := explainOn(input); got != want {
			t.Errorf("%s: %s(-want +got):\n%s", name, stderr, cmp.Diff(want, got))
		}
	}
	if got, _, _ := explainOn(strings.Join(items[2:], ""),
		fileWith(t, "jobs.json", items[0]+items[1]), "-", "-o", "text"); got != want {
		t.Errorf("several files (-want +got):\n%s", cmp.Diff(want, got))
	}
}

func TestBadInputGetsOneClearLine(t *testing.T) {
	text, items := sample()
	for input, want := range map[string]string{
		"":                         "the input is empty",
		"# only a comment\n":       "the input is empty",
		"kind: List\nitems: []":    "there is no Job, Pod or Deployment",
		"NAME READY\nweb 1/1":      "run kubectl get with -o yaml",
		"a: [":                     "yaml: line 1",
		"kind: Service\n---\na: [": "document 2: yaml",
		"\x00\x1b[2J":              "control characters are not allowed",
		items[0][:90]:              "the JSON is cut short",
		items[0][:len(items[0])-1]: "the JSON is cut short",
		items[0] + "{oops}":        "JSON: invalid character",
		text[:len(text)/2]:         "may be cut short",
		text + text:                "put a line of --- between them",
		items[0] +
			"\n==== START logs for container a of pod b/c ====\nlog\n": "cluster-info dump, which has no Jobs; run kubectl get",
		strings.Repeat(`{"kind":"List","items":[`, 5000): "nested deeper than the limit",
		"a: &a " + strings.Repeat("x", 1e5) + "\nb: [" + strings.Repeat("*a,", 2e4) +
			"]": "aliases in the YAML expand to more than the limit of 4 MiB; save the dump with -o json",
		"a: &a [*a]":                             "aliases in the YAML expand",
		"a: [" + strings.Repeat("b,", 2e6) + "]": "values; save the dump with -o json",
		"a: " + strings.Repeat("b", 40<<20):      "past the limit of 40 MiB; save the dump with -o json",
		text + "...\nkind: Job\n":                "more follows the end of the document",
		`{"api_version": "v1", "kind": "Pod"}`:   "snake_case",
		"kind: Pod":                              "a Pod has no name",
		"{kind: List, items: 3}":                 "items is not a list",
		strings.Replace(text, "completions: 2", "completions: two",
			1): "item 2: Job train: json: cannot unmarshal string",
		"{kind: Job, metadata: {name: j}, spec: {completionMode: Indexed}}": "spec.completions is required",
	} {
		path := fileWith(t, "dump.yaml", input)
		_, stderr, exitCode := explainOn("", path)
		if exitCode != 1 || !strings.HasPrefix(stderr, "explain: "+path+": ") ||
			!strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%.40q: exit %d, %q; want %q", input, exitCode, stderr, want)
		}
	}
	if _, stderr, _ := explainOn("", "missing.yaml"); stderr != "explain: missing.yaml: no such file or directory\n" {
		t.Error(stderr)
	}
}

func TestSizeLimit(t *testing.T) {
	const limit = 1 << 20
	text, _ := sample()
	padded := func(size int) *strings.Reader { return strings.NewReader(text + strings.Repeat("\n", size-len(text))) }
	if _, err := load(nil, padded(limit), limit); err != nil {
		t.Error(err)
	}
	if _, err := load([]string{
		sampleFile, "-",
	}, padded(limit), limit); !strings.HasPrefix(fmt.Sprint(err), "standard input: the input is past the limit of 1 MiB") {
		t.Error(err)
	}
}

func TestCommandLine(t *testing.T) {
	for args, want := range map[string]int{"-h": 0, "-o xml": 2, "-now noon": 2, "-unknown": 2} {
		if _, stderr, exitCode := explainOn("", strings.Fields(args)...); exitCode != want ||
			!strings.Contains(stderr, "4 GiB") {
			t.Errorf("%s: exit %d, %s", args, exitCode, stderr)
		}
	}
}

func TestRules(t *testing.T) {
	text, _ := sample()
	text = strings.NewReplacer("name: main", "name: trainer", "exitCode: 42\n",
		"exitCode: 137\n", "reason: Error", "reason: OOMKilled").Replace(text)
	stdout, stderr, _ := explainOn(text, "-rules", "testdata/rules.yaml")
	checkHas(t, stdout+stderr, "Job ml/train: Failed* (Predicted) PodFailurePolicy_oom", "Kubernetes alone: it goes on",
		"fails the Job* failures[0] oom", "wait* pending[1] no-image", "next check 11:00:01")

	for rules, want := range map[string]string{
		"pending: [{causes: [ImagePull], afterSecond: 1}]": `unknown field "pending[0].afterSecond"`,
		"MaxIgnored: 1":                                `unknown field "MaxIgnored"`,
		"pending: [{causes: [ImagePull]}]":             "pending[0].afterSeconds: Invalid value",
		"maxIgnored: 1\n---\nmaxIgnored: 2\n":          "must be one document",
		"  maxIgnored: 1\npending: []\n":               "indented further",
		"maxIgnored: 1\n...\npending: []\n":            "a line of ...",
		"{kind: PendingPolicy, spec: {pendng: []}}":    `unknown field "spec.pendng"`,
		"{kind: PendingPolicy, spec: {pending: [{}]}}": "spec.pending[0].causes",
		"maxIgnored: 1\nmaxIgnored: 2\n":               "already set",
		"":                                             "empty",
	} {
		if _, stderr, exitCode := explainOn(text, "-rules", fileWith(t, "rules.yaml", rules)); exitCode != 1 ||
			!strings.Contains(stderr, "rules.yaml: ") || !strings.Contains(stderr, want) {
			t.Errorf("%q: exit %d, %s", rules, exitCode, stderr)
		}
	}
}

func TestAPendingPolicyGivesItsRules(t *testing.T) {
	input := list(plainJob, podOf("Job", "j", "p", "n1", waiting("InvalidImageName")))
	for file, want := range map[string]string{
		"../controllers/pendingtimeout/example.yaml":                                 "pending[0] bad-image",
		fileWith(t, "policy.yaml", "{kind: PendingPolicy, spec: {jobSelector: {}}}"): "pending[0] invalid-image",
	} {
		stdout, stderr, _ := explainOn(input, "-rules", file)
		checkHas(t, stdout+stderr, want, "whatever its jobSelector")
	}
}

func TestSignaturesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	input := list(plainJob, podOf("Job", "j", "p", "n1",
		exited(1, "10:20:00", "message: the license server at x is down again")))
	text := string(must(os.ReadFile("testdata/signatures.yaml")))
	want, _, _ := explainOn(input, "-signatures", "testdata/signatures.yaml")
	checkHas(t, want, "which is the cluster's fault", "signature license-server")
	for name, saved := range map[string]string{
		"CRLF and a BOM": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"UTF-16":         must(utf.UTF16(utf.LittleEndian, utf.UseBOM).NewEncoder().String(text)),
		"JSON":           string(must(yaml.YAMLToJSON([]byte(text)))),
		"indented":       "---\n  " + strings.ReplaceAll(text, "\n", "\n  ") + "\n...\n",
		"a block":        strings.Replace(text, "messageRegex: ", "messageRegex: |\n    ", 1),
	} {
		if got, stderr, _ := explainOn(input, "-signatures", fileWith(t, "signatures.yaml", saved)); got != want {
			t.Errorf("%s: %s%s", name, stderr, got)
		}
	}
	for saved, want := range map[string]string{"nodes: [{name: a}]": "nodes[0]", strings.Replace(text, "is down",
		"is\u00a0down", 1): "no-break space", "message: []": `unknown field "message"`} {
		if _, stderr, exitCode := explainOn(input, "-signatures", fileWith(t, "signatures.yaml", saved)); exitCode != 1 ||
			!strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d, %s", saved, exitCode, stderr)
		}
	}
}

// checkHas takes any run of spaces for one.
func checkHas(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(output), " "), want) {
			t.Errorf("%q is not in:\n%s", want, output)
		}
	}
}

func TestWhatIsReported(t *testing.T) {
	const failed = "status: {phase: Failed, reason: OutOfcpu}"
	for input, wanted := range map[string][]string{
		`[{kind: Job, metadata: {name: j}, spec: {backoffLimit: 0}}, {kind: Pod, metadata: {name: p}, ` + failed +
			`}]`: {"Job j: Failed (Predicted) BackoffLimitExceeded"},
		`[{kind: Job, metadata: {name: j, namespace: a}}, {kind: Job, metadata: {name: j, namespace: b}, spec: {suspend: true}},
			{kind: Pod, metadata: {name: p, namespace: a, labels: {job-name: j}}, ` +
			failed + `}]`: {"a/j: Retrying Pod p failed",
			"0 succeeded, 1 failed", "0 failed; suspended As of"},
		`[{kind: Job, metadata: {name: j}, status: {failed: 1}}, {kind: Pod, metadata: {name: counted, ownerReferences: [{kind: Job, name: j, controller: true}]}, ` + failed + `}]`: {"1 failed"},
		`{kind: Job, metadata: {name: j, uid: u}, spec: {ttlSecondsAfterFinished: 86400},
			status: {conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-01-10T11:00:00+01:00"}]}}`: {"Succeeded (Finished)",
			"finished 10:00:00; TTL ends 2026-01-11 10:00:00"},
		`[{kind: Pod, metadata: {name: p}}, {kind: Job, apiVersion: batch.volcano.sh/v1alpha1}, {kind: Service, apiVersion: v1}]`: {"Skipped: 1 of kind batch.volcano.sh/v1alpha1 Job. Skipped: 1 of kind v1 Service."},
		`[{kind: Deployment, metadata: {name: web, uid: d}, spec: {selector: {}}, status: {conditions: [{type: Progressing, reason: NewReplicaSetAvailable}]}},
			{kind: ReplicaSet, metadata: {name: new, uid: s, ownerReferences: [{uid: d, controller: true}]}},
			{kind: Pod, metadata: {name: old, labels: {pod-template-hash: x}, ownerReferences: [{uid: s, controller: true}]}, status: {phase: Running}}]`: {"Deployment web: rollout not done (PreviousGenPodsPresent)", "such as old As of"},
	} {
		stdout, stderr, _ := explainOn(input)
		checkHas(t, stdout+stderr, wanted...)
	}
}

func TestControlCharactersDoNotReachTheTerminal(t *testing.T) {
	text, _ := sample()
	const evil = `\e]0;x\a\u009b2J\r\u202e\x7f`
	text = strings.NewReplacer("'default-scheduler: preempting to accommodate a higher priority pod'", `"`+evil+`"`,
		"name: main", `name: "m`+evil+`"`, "name: train-m8w5d", `name: "p`+evil+`"`).Replace(text)
	for _, format := range []string{"text", "json"} {
		stdout, stderr, exitCode := explainOn(text, "-o", format)
		if exitCode != 0 || !strings.Contains(stdout, "]0;x") || strings.ContainsFunc(stdout, func(r rune) bool {
			return r != '\n' && !unicode.IsPrint(r)
		}) {
			t.Errorf("%s: %s%q", format, stderr, stdout)
		}
	}
}
