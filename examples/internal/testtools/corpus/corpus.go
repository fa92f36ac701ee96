// Package corpus holds recorded answers of the real Job controller. The
// conformance tests write them; this package's test replays them without a cluster.
package corpus

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
)

// Story is the life of one Job under the real controller.
type Story struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Steps   []Step `json:"steps"`
}

// Step is the state right after one event, and what the controller made of it.
type Step struct {
	Event  string    `json:"event"`
	At     time.Time `json:"at"`
	Before State     `json:"before"`
	After  Summary   `json:"after"`
}

// State is a Job and its Pods.
type State struct {
	Job  *batchv1.Job  `json:"job"`
	Pods []*corev1.Pod `json:"pods,omitempty"`
}

// Write stores the stories as gzipped JSON.
func Write(w io.Writer, stories []Story) error {
	zipped, err := gzip.NewWriterLevel(w, gzip.BestCompression)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(zipped).Encode(stories), zipped.Close())
}

// Read is the reverse of Write.
func Read(r io.Reader) (stories []Story, err error) {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	err = json.NewDecoder(unzipped).Decode(&stories)
	return stories, err
}
