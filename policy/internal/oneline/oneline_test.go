package oneline_test

import (
	"strings"
	"testing"

	"github.com/jobverdict/jobverdict/policy/internal/oneline"
)

func TestDetail(t *testing.T) {
	x := func(n int) string { return strings.Repeat("x", n) }
	for text, want := range map[string]string{
		" \n": "", "a\x1b[2J\r\n  b\u009b\xff": ": a [2J b",
		x(400):                      ": " + x(400),
		"start" + x(1000) + "cause": ": start" + x(95) + " ... " + x(295) + "cause",
		x(99) + "é" + "é" + x(299):  ": " + x(99) + " ... " + x(299),
	} {
		if got := oneline.Detail(text); strings.TrimSpace(got) != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
