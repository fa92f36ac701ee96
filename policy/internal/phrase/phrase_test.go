package phrase

import (
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type sample struct {
	step    Step
	fault   Fault
	message string
}

func samples(t *testing.T, file string) (all []sample) {
	text, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	steps := map[string]Step{
		"Admission": Admission, "Scheduling": Scheduling, "Volumes": Volumes,
		"Sandbox": Sandbox, "Pull": Pull, "Config": Config, "Start": Start,
	}
	faults := map[string]Fault{
		"Unproven": Unproven, "Workload": Workload, "Service": Service,
		"Node": Node, "Infrastructure": Service, "Unknown": Unproven,
	}
	var section sample
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if heading, isHeading := strings.CutPrefix(line, "== "); isHeading {
			step, fault, _ := strings.Cut(heading, " ")
			var known bool
			section.fault, known = faults[fault]
			if !known || steps[step] == 0 {
				t.Fatalf("%q is no step and fault", heading)
			}
			section.step = steps[step]
		} else if line != "" && line[0] != '#' {
			all = append(all, sample{section.step, section.fault, line})
		}
	}
	return all
}

func TestMessages(t *testing.T) {
	for _, s := range samples(t, "messages.txt") {
		if got := Read(s.message, s.step); got != s.fault {
			t.Errorf("%s\nproves %d, want %d", s.message, got, s.fault)
		}
	}
}

// A message that stays unproven does no harm. One that is blamed wrongly, or without proof, does.
func TestCollectedMessages(t *testing.T) {
	var provable, proved int
	for _, s := range samples(t, "collected.txt") {
		got := min(Read(s.message, s.step), Service)
		if s.fault != Unproven {
			provable++
		}
		switch {
		case got == Unproven && s.fault != Unproven:
			t.Log("unproven:", s.message)
		case got != s.fault:
			t.Errorf("%s\nproves %d, want %d", s.message, got, s.fault)
		case got != Unproven:
			proved++
		}
	}
	t.Logf("%d of %d proved", proved, provable)
	if proved*100 < provable*90 {
		t.Error("fewer than 90% are proved")
	}
}

func TestEveryPhraseHasAMessage(t *testing.T) {
	all := append(samples(t, "messages.txt"), samples(t, "collected.txt")...)
	for _, row := range table() {
		found := false
		for _, s := range all {
			for i := range len(s.message) {
				found = found || ((s.step|inDenial)&row.steps != 0 &&
					beginsWith(s.message[i:], row.text) && agree(s.fault, row.weight.fault("")))
			}
		}
		if !found {
			t.Errorf("testdata has no message with %s's %q", row.writer, row.text)
		}
	}
}

func TestAnImageNameNeverMatches(t *testing.T) {
	var words []string
	for _, row := range table() {
		words = append(words,
			strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(row.text, "##", "03")), func(r rune) bool {
				return (r < 'a' || r > 'z') && (r < '0' || r > '9')
			})...)
	}
	word := rapid.SampledFrom(words)
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			name, tag := rapid.SampledFrom([]string{"", "r.example/"}).Draw(t, "registry")+word.Draw(t, "name"),
				word.Draw(t, "tag")
			fill := strings.NewReplacer("NAME", name, "TAG", tag)
			for message, want := range map[string]Fault{
				`Back-off pulling image "NAME:TAG"`:                                   Unproven,
				`failed to resolve reference "NAME:TAG": NAME:TAG: not found`:         Workload,
				`manifest for NAME:TAG not found`:                                     Workload,
				`pull access denied for NAME, repository does not exist`:              Workload,
				`reading manifest TAG in docker.io/library/NAME: manifest unknown`:    Workload,
				`pulling from host r failed with status code [manifests TAG]: 418 Hm`: Unproven,
			} {
				if got := Read(fill.Replace(message), Pull); got != want {
					t.Fatalf("%s proves %d", fill.Replace(message), got)
				}
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const image = "registry.example.com/team/trainer:1.4"
	const message = `Back-off pulling image "` + image +
		`": ErrImagePull: rpc error: code = NotFound desc = failed to pull and unpack image "` +
		image + `": failed to resolve reference "` + image + `": ` + image + ": not found"
	for b.Loop() {
		Read(message, Pull)
	}
}

// agree reports whether the two faults are on the same side.
func agree(a, b Fault) bool { return min(a, Service) == min(b, Service) }

func TestCapitalsAndExtraSpacesHideNoPhrase(t *testing.T) {
	for _, s := range samples(t, "messages.txt") {
		if got := Read("  "+s.message, s.step); got != s.fault {
			t.Errorf("%s\nproves %d after two spaces, want %d", s.message, got, s.fault)
		}
	}
	if !beginsWith("UNAUTHORIZED", "unauthorized") {
		t.Error("a phrase in capitals is not found")
	}
}
