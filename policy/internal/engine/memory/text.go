package memory

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/backoff"
	"github.com/jobverdict/jobverdict/policy/internal/indexset"
)

// formatVersion comes before a colon and a stored value in JSON. Fields may be
// added within a version; any other change needs a new one, and a reader for the old.
const formatVersion = "v1"

// stored is version 1. The lists of bytes hold big-endian records, which JSON writes in base64.
type stored struct {
	Job              types.UID   `json:"job,omitempty"`
	Streak           int32       `json:"streak,omitempty"`
	LastFailure      *storedTime `json:"lastFailure,omitempty"`
	Succeeded        int64       `json:"succeeded,omitempty"`
	Failed           int64       `json:"failed,omitempty"`
	Ignored          int64       `json:"ignored,omitempty"`
	Ended            []byte      `json:"ended,omitempty"`
	Stalls           []byte      `json:"stalls,omitempty"`
	CompletedIndexes string      `json:"completedIndexes,omitempty"`
	FailedIndexes    string      `json:"failedIndexes,omitempty"`
	FatalReason      string      `json:"fatalReason,omitempty"`
	FatalMessage     string      `json:"fatalMessage,omitempty"`

	// Earlier releases do not write all of these.
	SuccessReason  string      `json:"successReason,omitempty"`
	SuccessMessage string      `json:"successMessage,omitempty"`
	DecidedAt      *storedTime `json:"decidedAt,omitempty"`
	BlameEnds      []byte      `json:"blameEnds,omitempty"`
	GivenUp        []GivenUp   `json:"givenUp,omitempty"`
	Free           int64       `json:"free,omitempty"`
	Gone           []byte      `json:"gone,omitempty"`
	Escalated      []byte      `json:"escalated,omitempty"`
	HeldBack       []byte      `json:"heldBack,omitempty"`
	Notes          []byte      `json:"notes,omitempty"`
	LastEnd        *storedTime `json:"lastEnd,omitempty"`
	Forgotten      *storedTime `json:"forgotten,omitempty"`
	Spending       Spending    `json:"spending,omitzero"`
}

// storedTime is a time as Unix seconds and nanoseconds. A nil storedTime is the zero time.
type storedTime [2]int64

func storedTimeOf(t time.Time) *storedTime {
	if t.IsZero() {
		return nil
	}
	return &storedTime{t.Unix(), int64(t.Nanosecond())}
}

func (m *storedTime) time() time.Time {
	if m == nil {
		return time.Time{}
	}
	return time.Unix(m[0], m[1])
}

// Text returns the Memory's stored form.
func (m Memory) Text() ([]byte, error) {
	s := &m.state
	out := stored{
		Job: m.job, Streak: s.Streak.Failures,
		Succeeded: s.Totals[Succeeded], Failed: s.Totals[Failed], Ignored: s.Totals[Ignored],
		CompletedIndexes: s.CompletedIndexes.String(), FailedIndexes: s.FailedIndexes.String(),
		LastFailure: storedTimeOf(s.Streak.Last), DecidedAt: storedTimeOf(s.Outcome.At), GivenUp: s.GivenUp,
		Free: s.Free, LastEnd: storedTimeOf(s.LastEnd), Forgotten: storedTimeOf(s.Forgotten), Spending: s.Spending,
	}
	if s.Outcome.Succeeded {
		out.SuccessReason, out.SuccessMessage = s.Outcome.Reason, s.Outcome.Message
	} else {
		out.FatalReason, out.FatalMessage = s.Outcome.Reason, s.Outcome.Message
	}
	var errs [8]error
	out.Ended, errs[0] = binary.Append(nil, binary.BigEndian, s.Ended)
	out.Stalls, errs[1] = binary.Append(nil, binary.BigEndian, s.Stalls)
	out.BlameEnds, errs[2] = binary.Append(nil, binary.BigEndian, s.BlameEnds)
	out.Gone, errs[3] = binary.Append(nil, binary.BigEndian, s.Gone)
	out.Escalated, errs[4] = binary.Append(nil, binary.BigEndian, s.Escalated)
	out.HeldBack, errs[5] = binary.Append(nil, binary.BigEndian, s.HeldBack)
	out.Notes, errs[6] = binary.Append(nil, binary.BigEndian, s.Notes)
	body, err := json.Marshal(out)
	errs[7] = err
	return append([]byte(formatVersion+":"), body...), errors.Join(errs[:]...)
}

// Parse reads a stored Memory. Empty text and an unknown version give an empty one.
func Parse(text string) (Memory, error) {
	version, body, _ := strings.Cut(text, ":")
	_, numberErr := strconv.ParseUint(strings.TrimPrefix(version, "v"), 10, 64)
	switch {
	case version == formatVersion:
		m, err := parseV1(body)
		if err != nil {
			return Memory{}, fmt.Errorf("the Memory is damaged: %w", err)
		}
		return m, nil
	case text == "", numberErr == nil && strings.HasPrefix(version, "v"):
		return Memory{}, nil
	}
	return Memory{}, fmt.Errorf("%.20q is not a Memory, which begins with a version such as %q", text, formatVersion+":")
}

func parseV1(body string) (Memory, error) {
	var in stored
	if err := json.Unmarshal([]byte(body), &in); err != nil {
		return Memory{}, err
	}
	s := State{
		Streak:  backoff.Streak{Failures: in.Streak, Last: in.LastFailure.time()},
		Totals:  Totals{Succeeded: in.Succeeded, Failed: in.Failed, Ignored: in.Ignored},
		Outcome: Outcome{Reason: in.FatalReason, Message: in.FatalMessage, At: in.DecidedAt.time()},
		GivenUp: in.GivenUp, Free: in.Free, LastEnd: in.LastEnd.time(), Forgotten: in.Forgotten.time(), Spending: in.Spending,
	}
	if in.SuccessReason != "" {
		s.Outcome.Succeeded, s.Outcome.Reason, s.Outcome.Message = true, in.SuccessReason, in.SuccessMessage
	}
	var errs [10]error
	s.Ended, errs[0] = records[Ended](in.Ended)
	s.Stalls, errs[1] = records[Stall](in.Stalls)
	s.CompletedIndexes, errs[2] = indexset.Parse(in.CompletedIndexes, math.MaxInt32)
	s.FailedIndexes, errs[3] = indexset.Parse(in.FailedIndexes, math.MaxInt32)
	s.BlameEnds, errs[4] = records[Stall](in.BlameEnds)
	s.Gone, errs[5] = records[Gone](in.Gone)
	s.Escalated, errs[6] = records[Key](in.Escalated)
	s.HeldBack, errs[7] = records[Key](in.HeldBack)
	s.Notes, errs[8] = records[Note](in.Notes)
	if min(int64(in.Streak), in.Succeeded, in.Failed, in.Ignored, in.Free) < 0 ||
		slices.ContainsFunc(s.Ended, func(e Ended) bool { return e.Result() > Ignored }) ||
		slices.ContainsFunc(s.Gone, func(g Gone) bool { return g.Pod.Result() > Ignored }) ||
		slices.ContainsFunc(s.GivenUp, func(g GivenUp) bool {
			return g.Result > Ignored || g.Index < 0 || g.Index == math.MaxInt32
		}) {
		errs[9] = errors.New("a count or a result is out of range")
	}
	return Seal(in.Job, s), errors.Join(errs[:]...)
}

func records[R Ended | Gone | Key | Stall | Note](data []byte) ([]R, error) {
	size := binary.Size(new(R))
	if len(data)%size != 0 {
		return nil, errors.New("a list is cut short")
	}
	list := make([]R, len(data)/size)
	_, err := binary.Decode(data, binary.BigEndian, list)
	return list, err
}
