package output

import (
	"strings"
	"testing"
)

func seed(f *testing.F) {
	for _, text := range []string{
		"2026-01-10T10:00:00Z [rank1]: \x1b[31mKeyError: 1\r 5%| [00:01, 2it/s]a: cannot b\n",
		`{"level":50,"err":{"message":"a\u00e9\"","stack":"E\n  at a"}}` + "\nlevel=warn msg=\"a b\" err=c",
		"Traceback (most recent call last):\n  File \"a\", " +
			"in <module>\nA: b\n\nThe above exception was the direct cause\nB:\nCaused by: c",
	} {
		f.Add(text)
	}
}

func FuzzLines(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, text string) {
		for offset, l := range linesOf(text) {
			if l.text == "" || strings.Contains(l.text, "\n") || offset >= len(text) {
				t.Errorf("%+v at %d", l, offset)
			}
		}
	})
}

func FuzzRecordsAndChoice(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, text string) {
		var g grouper
		g.group(text)
		for _, r := range g.records[:g.count] {
			if r.text == "" {
				t.Errorf("%+v", r)
			}
		}
		// A crash at the very end is never taken for survived.
		endsInCrash := g.count > 0 && g.numbered(g.count).kind == crash && g.numbered(g.count).after == gap{}
		if endsInCrash && choose(g.records[:g.count], false) == nil {
			t.Errorf("%+v", g.records[:g.count])
		}
	})
}

func FuzzName(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, text string) {
		if s := read(text, true); len(s.excerpt()) > longestExcerpt || (s.symptom == "" && s.role != epilogue) {
			t.Errorf("%+v", s)
		}
	})
}
