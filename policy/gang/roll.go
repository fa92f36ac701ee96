package gang

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/jobverdict/jobverdict/policy/internal/engine/memory"
	"github.com/jobverdict/jobverdict/policy/internal/incident"
)

// roll is what is remembered of an attempt's Pods.
// It tells a Pod that has vanished from one that was removed after it had finished.
type roll struct {
	// Seen is how many Pods there were when all had been seen, and Since is when that was.
	Seen  int        `json:"seen,omitempty"`
	Since storedTime `json:"since,omitzero"`
	// Done counts the Pods that have finished, and Unfinished has the others, also those that have vanished.
	Done       int    `json:"done,omitempty"`
	Unfinished keySet `json:"unfinished,omitempty"`
	Roles      []role `json:"roles,omitempty"`
	// FinishedLeaders has keys of names, and LeadersEnd is when the last of those Pods ended.
	FinishedLeaders keySet     `json:"finishedLeaders,omitempty"`
	LeadersEnd      storedTime `json:"leadersEnd,omitzero"`
	Namespace       string     `json:"namespace,omitempty"`
	earlierRoll
}

func (l *look) updateRoll() {
	r, a, size := &l.known.Roll, &l.pods, l.known.Spec.Size
	l.noteFinishedLeaders()
	if r.Seen < size {
		if len(a.byKey) < size { // The caller creates whatever is missing.
			return
		}
		r.Seen, r.Since = len(a.byKey), storedTime{l.Now}
	}
	if a.sample != nil {
		r.Namespace = a.sample.Namespace
	}
	for _, pod := range a.finished {
		if r.Unfinished.has(memory.PodKey(pod)) {
			r.Done++
		}
	}
	r.Done = max(r.Done, len(a.finished))
	switch {
	case r.Done+len(a.unfinished) < size:
		r.Unfinished, a.isShort = setOf(append(l.missing(), a.unfinished...)), !l.CacheBehind
	case sum(r.Unfinished) != sum(a.unfinished): // Most looks change nothing, and need not sort.
		r.Unfinished = setOf(a.unfinished)
	}
	if r.Done+len(a.unfinished) < size {
		return
	}
	if r.Roles == nil {
		r.Roles = rolesOf(a.byKey)
	}
	if len(a.byKey) > 0 && !slices.ContainsFunc(a.troubled, func(f *incident.Finding) bool { return !hasStarted(f) }) {
		l.known.Spec.HasRun = true
		l.beginGoodTime()
	}
}

// missing returns the unfinished Pods that this look does not see.
func (l *look) missing() keySet {
	present := make(map[memory.Key]bool, len(l.pods.byKey))
	for key := range l.pods.byKey {
		present[key], present[shortKey(key)] = true, true
	}
	return slices.DeleteFunc(slices.Clone(l.known.Roll.Unfinished), func(key memory.Key) bool { return present[key] })
}

// keySet is in ascending order. It is stored as base64, with eight bytes for each key.
type keySet []memory.Key

func setOf(keys []memory.Key) keySet {
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (s keySet) has(key memory.Key) bool {
	_, found := slices.BinarySearch(s, key)
	_, foundShort := slices.BinarySearch(s, shortKey(key))
	return found || foundShort
}

func sum(keys []memory.Key) (total memory.Key) {
	for _, key := range keys {
		total += key
	}
	return total
}

func (s keySet) MarshalText() ([]byte, error) {
	packed := make([]byte, 0, 8*len(s))
	for _, key := range s {
		packed = binary.BigEndian.AppendUint64(packed, uint64(key))
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

func (s *keySet) UnmarshalText(text []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	*s = make(keySet, len(packed)/8)
	for i := range *s {
		(*s)[i] = memory.Key(binary.BigEndian.Uint64(packed[8*i:]))
	}
	if err == nil && (len(packed)%8 != 0 || !slices.IsSorted(*s)) {
		return errors.New("its list of Pods is cut short or out of order")
	}
	return err
}
