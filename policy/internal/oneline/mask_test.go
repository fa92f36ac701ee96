package oneline_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobverdict/jobverdict/policy/internal/oneline"
)

func TestMask(t *testing.T) {
	for text, want := range map[string]string{
		"train --api-key abc123 --lr 0.1":                      "train --api-key *** --lr 0.1",
		"['train.py', '--hf_token', 'p4ss w0rd', '--lr', '1']": "['train.py', '--hf_token', '***', '--lr', '1']",
		"WANDB_API_KEY=0a1b2c exited":                          "WANDB_API_KEY=*** exited",
		`{"password": "a b:c", "user": "me"}`:                  `{"password": "***", "user": "me"}`,
		"postgres://me:hunter2@db:5432/runs":                   "postgres://me:***@db:5432/runs",
		"GET /w.bin?X-Amz-Signature=9f8e&part=2":               "GET /w.bin?X-Amz-Signature=***&part=2",
		"Authorization: Bearer 0123456789abcdef":               "Authorization: Bearer ***",
		"bad login hf_abcdefghijklmnopqrstuvwxyz":              "bad login ***",
	} {
		if diff := cmp.Diff(want, oneline.Mask(text)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	for _, text := range []string{`secret "creds" not found`, "failed to fetch token: timed out", "KeyError: 'token'", "http://db:5432/runs", ""} {
		if got := oneline.Mask(text); got != text {
			t.Errorf("%q has no credential, but became %q", text, got)
		}
	}
}
