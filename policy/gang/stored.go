package gang

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
	"github.com/jobverdict/jobverdict/policy/diagnose"
	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/oneline"
)

// formatVersion comes before a colon and a stored value in JSON. Fields may be
// added within a version; any other change needs a new one, and a reader for the old.
const formatVersion = "v1"

// stored is version 1 of State.Memory.
type stored struct {
	// Outcome is Fail or Succeed once the gang has ended.
	Outcome Action `json:"outcome,omitempty"`
	Spec    spec   `json:"spec,omitzero"`
	// HasBegun is set once the caller has been told to start the attempt.
	HasBegun bool `json:"begun,omitempty"`
	// Streak counts the failed attempts in a row, and NotBefore is when their delay ends.
	Streak    int32      `json:"streak,omitempty"`
	NotBefore storedTime `json:"notBefore,omitzero"`
	Roll      roll       `json:"roll,omitzero"`
	Good      goodTime   `json:"good,omitzero"`
	// Clocks has the stalls that are timed.
	Clocks  policy.Memory `json:"clocks,omitzero"`
	Culprit *culprit      `json:"culprit,omitempty"`
	// EndedAt is when the attempt was first seen to have ended.
	EndedAt storedTime `json:"endedAt,omitzero"`
	// Diagnosis is the diagnosis of the culprit, or of the outcome.
	Diagnosis *storedDiagnosis `json:"told,omitempty"`
}

func (s *stored) text() (string, error) {
	body, err := json.Marshal(s)
	return formatVersion + ":" + string(body), err
}

func (s *stored) parse(text string) error {
	version, body, _ := strings.Cut(text, ":")
	switch {
	case text == "":
		return nil
	case version != formatVersion:
		return fmt.Errorf("the gang's memory begins with %.20q, "+
			"and this release reads only %s; a later release may have written it", version, formatVersion)
	}
	err := json.Unmarshal([]byte(body), s)
	if err == nil && ((s.Outcome != "" && s.Outcome != Fail && s.Outcome != Succeed) ||
		(!s.EndedAt.IsZero() && s.Culprit == nil) ||
		(s.Culprit != nil && s.Diagnosis == nil) || s.Spec.Size < 0) {
		err = errors.New("its parts do not fit together")
	}
	if err != nil {
		return fmt.Errorf("the gang's memory is damaged: %w", err)
	}
	s.scrub()
	return nil
}

// storedTime is a time that is stored as Unix milliseconds, so that any year can be written.
type storedTime struct{ time.Time }

func (m storedTime) MarshalJSON() ([]byte, error) { return json.Marshal(m.UnixMilli()) }

func (m *storedTime) UnmarshalJSON(text []byte) error {
	var milliseconds int64
	err := json.Unmarshal(text, &milliseconds)
	m.Time = time.UnixMilli(milliseconds).UTC()
	return err
}

// storedDiagnosis is a diagnosis without its Pods, without any text from a log, and with its texts cut short.
type storedDiagnosis struct {
	Pod       memory.Key    `json:"pod,string,omitempty"`
	Summary   string        `json:"summary"`
	Advice    string        `json:"advice,omitempty"`
	IsHealthy bool          `json:"healthy,omitempty"`
	Kind      cause.Kind    `json:"kind,omitempty"`
	Blame     cause.Blame   `json:"blame,omitempty"`
	Scope     cause.Scope   `json:"scope,omitempty"`
	Proof     string        `json:"proof,omitempty"`
	Container string        `json:"container,omitempty"`
	Reason    string        `json:"reason,omitempty"`
	Message   string        `json:"message,omitempty"`
	ExitCode  int32         `json:"exitCode,omitempty"`
	Ran       bool          `json:"ran,omitempty"`
	Since     storedTime    `json:"since,omitzero"`
	Symptom   cause.Symptom `json:"symptom,omitempty"`
	// Excerpt is never written. A State that has one is scrubbed when it is read.
	Excerpt string `json:"excerpt,omitempty"`
}

func remember(told *diagnose.Diagnosis) *storedDiagnosis {
	d := told.Redacted()
	const longestSummary = 1500
	short := func(text string) string { return strings.TrimPrefix(oneline.Detail(text), ": ") }
	c := &d.Cause
	t := &storedDiagnosis{
		Summary: strings.ToValidUTF8(d.Summary[:min(len(d.Summary), longestSummary)], ""),
		Advice:  short(d.Advice), IsHealthy: d.Healthy == metav1.ConditionTrue,
		Kind: c.Kind, Blame: c.Blame, Scope: c.Scope, Proof: c.Proof, Container: short(c.Container),
		Reason: short(c.Reason), Message: short(c.Message), ExitCode: c.ExitCode, Ran: c.Ran, Since: storedTime{c.Since},
		Symptom: c.Symptom,
	}
	if d.Pod != nil {
		t.Pod = memory.PodKey(d.Pod)
	}
	return t
}

func (t *storedDiagnosis) cause() cause.Cause {
	return cause.Cause{
		Kind: t.Kind, Blame: t.Blame, Scope: t.Scope, Proof: t.Proof, Container: t.Container,
		Reason: t.Reason, Message: t.Message, ExitCode: t.ExitCode, Ran: t.Ran, Since: t.Since.Time,
		Symptom: t.Symptom,
	}
}

// diagnosis has the Pod again if it is among these.
func (t *storedDiagnosis) diagnosis(pods []*corev1.Pod) diagnose.Diagnosis {
	if t == nil {
		return diagnose.Diagnosis{Healthy: metav1.ConditionUnknown}
	}
	d := diagnose.Diagnosis{Cause: t.cause(), Summary: t.Summary, Advice: t.Advice, Healthy: metav1.ConditionFalse}
	if t.IsHealthy {
		d.Healthy = metav1.ConditionTrue
	}
	if i := slices.IndexFunc(pods, func(pod *corev1.Pod) bool {
		return pod != nil && memory.PodKey(pod) == t.Pod
	}); i >= 0 {
		d.Pod = pods[i]
	}
	return d
}
