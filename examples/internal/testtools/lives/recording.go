package lives

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"time"
)

// Recording is every change that the node and the control plane made during one scenario.
type Recording struct {
	Changes []Change  `json:"changes"`
	End     time.Time `json:"end"`
	// Printed is the output of the shell steps.
	Printed string `json:"printed,omitempty"`
}

// Change is one version of one object.
type Change struct {
	At time.Time `json:"at"`
	// Gone is true if this is the last version of an object that was removed.
	Gone   bool            `json:"gone,omitempty"`
	Object json.RawMessage `json:"object"`
}

// Save writes the recording to a file as gzipped JSON.
func (r Recording) Save(path string) error {
	var file bytes.Buffer
	zipped := gzip.NewWriter(&file)
	if err := errors.Join(json.NewEncoder(zipped).Encode(r), zipped.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}

// Load reads a file that Save wrote.
func Load(path string) (r Recording, err error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return r, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		return r, err
	}
	err = json.NewDecoder(unzipped).Decode(&r)
	return r, err
}
