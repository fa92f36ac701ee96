package memory

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strings"
	"time"
)

// Note is one more time that belongs to a stall, such as since when a rule has matched it.
type Note struct {
	Stall   Key
	Topic   Topic
	Seconds int64
}

// Topic is a hash that says what a note is about. Topics are stored, so the way they are made is part of the format.
type Topic uint32

// NewTopic makes the topic for these words.
func NewTopic(words ...string) Topic {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(strings.Join(words, "\x00"))) // never fails
	return Topic(hash.Sum32())
}

// Note returns the time that the state has for that stall and topic.
func (s *State) Note(h *History, topic Topic) (_ time.Time, found bool) {
	i, found := slices.BinarySearchFunc(s.Notes, Note{Stall: h.key, Topic: topic}, byStallAndTopic)
	if !found {
		return time.Time{}, false
	}
	return time.Unix(s.Notes[i].Seconds, 0).UTC(), true
}

// KeepNote adds a note. It rounds the time up, so that no clock runs out early.
func (s *State) KeepNote(h *History, topic Topic, at time.Time) {
	s.Notes = append(s.Notes, Note{h.key, topic, at.Add(time.Second - 1).Unix()})
}

func byStallAndTopic(a, b Note) int {
	return cmp.Or(cmp.Compare(a.Stall, b.Stall), cmp.Compare(a.Topic, b.Topic))
}
