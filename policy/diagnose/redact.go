package diagnose

import (
	"strings"

	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/internal/secret"
	"github.com/jobverdict/jobverdict/policy/internal/words"
)

// Mask replaces the credentials in text that a program wrote, such as a cause's Message. It finds the user part of
// a URL, the value of a key or a flag that is named as a credential, a private key, and any word that looks random.
// The texts of a Diagnosis, and the Excerpt of every cause, are masked already.
func Mask(text string) string { return secret.Mask(text) }

// Redacted returns the diagnosis without any text from a log. It tells the symptom in this package's own words instead.
//
// Use it for whatever you store or send on, such as a status, an Event or your controller's log. Whoever may read those
// need not be allowed to read logs.
// An excerpt of a termination message stays, because the Pod's status has that already.
func (d Diagnosis) Redacted() Diagnosis {
	if isFromLog(&d.Cause) {
		d.Summary = strings.ReplaceAll(d.Summary, words.QuoteExcerpt(&d.Cause), words.DescribeSymptom(d.Cause.Symptom))
		d.Cause.Excerpt = ""
	}
	if isFromLog(&d.Verdict.Cause) {
		d.Verdict.Cause.Excerpt = ""
	}
	return d
}

func isFromLog(c *cause.Cause) bool {
	return c.Excerpt != "" && !strings.Contains(secret.Mask(c.Message), c.Excerpt)
}
