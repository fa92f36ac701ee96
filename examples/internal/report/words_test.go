package report

import (
	"testing"

	"github.com/jobverdict/jobverdict/policy/cause"
)

func TestEveryKindHasWords(t *testing.T) {
	for _, kind := range cause.Kinds() {
		if w := wordings[kind]; w.what == "" || w.advice == "" {
			t.Errorf("%s has %+v", kind, w)
		}
	}
}
