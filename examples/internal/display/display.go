// Package display keeps text from a cluster safe to show, and has the few words that package diagnose lacks.
package display

import (
	"strings"
	"time"
	"unicode"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// Unready explains the Pods of a rollout that are not ready. There must be one.
func Unready(e policy.Evaluator, pods []*corev1.Pod, now time.Time) diagnose.Diagnosis {
	d := diagnose.Pods(e, pods, now)
	if d.Healthy == metav1.ConditionTrue {
		d.Summary, d.Advice = Printable("Pod "+pods[0].Name+" is running, but does not pass its readiness checks."), "Check its readiness probe and its log."
	}
	return d
}
