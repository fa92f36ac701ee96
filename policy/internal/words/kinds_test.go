package words

import (
	"testing"

	"github.com/jobverdict/jobverdict/policy/cause"
)

func TestEveryKindHasWords(t *testing.T) {
	for _, kind := range cause.Kinds() {
		if w := wordingOf(kind); w.advice == "" || (w == wordingOf(cause.Unexplained) && kind != cause.Unexplained) {
			t.Errorf("%s has %+v", kind, w)
		}
	}
}
