package workload

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
	"github.com/jobverdict/jobverdict/policy/internal/podstate"
	"github.com/jobverdict/jobverdict/policy/internal/window"
)

// This file is Books.Memory. It knows which failures have been entered, in a size that does not grow with them.

const (
	// formatVersion comes before a colon and a remembered value in JSON.
	formatVersion = "v1"

	mostPods, mostMemos, mostRuns = 750, 6, 40
	// A Pod is stored as six bytes of its key, and four of the time of its failure.
	bytesOfKey, bytesOfPod = 6, 10
)

type remembered struct {
	// Through is in Unix seconds. Every failure up to then counts as entered, so that its Pod need not be listed.
	Through int64  `json:"through,omitempty"`
	Pods    []byte `json:"pods,omitempty"`
	// Memos are about the last culprits, and Runs about the runs that last had a counted incident. The newest are first.
	Memos []incident.Memo `json:"memos,omitempty"`
	Runs  []account       `json:"runs,omitempty"`

	// entered is Pods, unpacked.
	entered map[uint64]int64
}

// account is what one run has used of its budget.
type account struct {
	UID     types.UID `json:"uid"`
	Counted int32     `json:"counted"`
	IsFatal bool      `json:"fatal,omitempty"`
	// FinalAt is the time of the last incident that is to end the run, in Unix seconds. It is zero if there is none.
	FinalAt int64 `json:"finalAt,omitempty"`
	// FinalPod is the culprit of that incident.
	FinalPod types.UID `json:"finalPod,omitempty"`
}

func recall(text string) (*remembered, error) {
	r := &remembered{entered: map[uint64]int64{}}
	version, body, _ := strings.Cut(cmp.Or(text, formatVersion+":{}"), ":")
	if version != formatVersion {
		return nil, fmt.Errorf("the memory of the books begins with %.20q, and this release reads only %s; "+
			"a later release may have written it", version, formatVersion)
	}
	err := json.Unmarshal([]byte(body), r)
	if err == nil && len(r.Pods)%bytesOfPod != 0 {
		err = errors.New("its list of Pods is cut short")
	}
	if err != nil {
		return nil, fmt.Errorf("the memory of the books is damaged: %w", err)
	}
	for pod := range slices.Chunk(r.Pods, bytesOfPod) {
		r.entered[shortKey(binary.BigEndian.Uint64(pod))] = int64(binary.BigEndian.Uint32(pod[bytesOfKey:]))
	}
	return r, nil
}

func shortKey(key uint64) uint64 { return key >> (64 - 8*bytesOfKey) << (64 - 8*bytesOfKey) }

func keyOf(m *incident.Member) uint64 { return shortKey(uint64(memory.KeyOf(&m.Identity))) }

// failedAt takes the Pod's end where that is later, because a stall can have begun hours before it.
func failedAt(m *incident.Member, i *incident.Incident) int64 {
	return cmp.Or(podstate.Later(m.ShowedAt, m.EndedAt()), i.At).Unix()
}

// forgetOld gives up the failures whose Events may have expired, because those could have shown the cluster's fault.
func (r *remembered) forgetOld(now time.Time) {
	r.Through = max(r.Through, now.Add(window.AnnouncingDelete-window.StaleList).Unix())
	r.Memos = slices.DeleteFunc(r.Memos, func(memo incident.Memo) bool { return memo.At <= r.Through })
}

func (r *remembered) has(m *incident.Member, i *incident.Incident) bool {
	_, isListed := r.entered[keyOf(m)]
	return isListed || failedAt(m, i) <= r.Through
}

// accountOf moves the run's account to the front, so that the runs which are forgotten are the oldest.
func (r *remembered) accountOf(run types.UID) *account {
	a := r.find(run)
	r.Runs = slices.Insert(slices.DeleteFunc(r.Runs, func(other account) bool { return other.UID == run }), 0, a)
	return &r.Runs[0]
}

func (r *remembered) find(run types.UID) account {
	if at := slices.IndexFunc(r.Runs, func(a account) bool { return a.UID == run }); at >= 0 {
		return r.Runs[at]
	}
	return account{UID: run}
}

func (r *remembered) text() string {
	if times := slices.Sorted(maps.Values(r.entered)); len(times) > mostPods {
		r.Through = max(r.Through, times[len(times)-mostPods-1])
	}
	r.Pods = nil
	for _, key := range slices.Sorted(maps.Keys(r.entered)) {
		if at := r.entered[key]; at > r.Through {
			r.Pods = binary.BigEndian.AppendUint64(r.Pods, key)
			r.Pods = binary.BigEndian.AppendUint32(r.Pods[:len(r.Pods)-(8-bytesOfKey)], uint32(at))
		}
	}
	r.Memos, r.Runs = r.Memos[:min(len(r.Memos), mostMemos)], r.Runs[:min(len(r.Runs), mostRuns)]
	body, _ := json.Marshal(r) // It has only numbers and texts.
	return formatVersion + ":" + string(body)
}
