// Package display words causes for people, and keeps text from a cluster safe to show.
package display

import (
	"strings"
	"unicode"

	"github.com/jobverdict/jobverdict/policy/cause"
	corev1 "k8s.io/api/core/v1"
)

// Printable keeps text on one line, and keeps it from steering a terminal.
func Printable(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "?"), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}

// Short is Printable, cut to about that many characters. It cuts the middle, because runtimes put the cause at the end.
func Short(text string, limit int) string {
	runes := []rune(Printable(text))
	if len(runes) <= limit {
		return string(runes)
	}
	return string(runes[:limit/4]) + " ... " + string(runes[len(runes)-limit*3/4:])
}

// MostTelling returns the first Pod whose cause proves a blame, or else the first. There must be a Pod.
func MostTelling(pods []*corev1.Pod, evidence cause.Evidence) (*corev1.Pod, cause.Cause) {
	for _, pod := range pods {
		if c := evidence.Of(pod); c.Kind != "" && c.Blame != cause.Unknown && c.Kind != cause.NodeSilent {
			return pod, c
		}
	}
	return pods[0], evidence.Of(pods[0])
}

// Unready says why a Pod with that cause is not ready, in words that follow the Pod's name.
func Unready(c cause.Cause) string {
	if c.Kind == "" {
		return "is running, but does not pass its readiness checks"
	}
	text := "shows " + c.String()
	if c.Reason != "" && c.Reason != string(c.Kind) {
		text += " with the reason " + c.Reason
	}
	if c.Message != "" {
		text += ": " + Short(c.Message, 200)
	}
	return Printable(text)
}
