// Package input reads YAML and JSON files in the forms that kubectl, editors and shells save them.
package input

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// Reader reads files against one size limit.
type Reader struct {
	// Stdin is the file named "-".
	Stdin io.Reader
	// Limit is in bytes, for all files together.
	Limit int64
	used  int64
}

// Documents returns each YAML or JSON document of a file, as JSON. Its errors do not name the file.
func (in *Reader) Documents(file string) (documents []json.RawMessage, err error) {
	text, err := in.text(file)
	if err != nil {
		return nil, err
	}
	parts := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number := 1; ; number++ {
		part, err := parts.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			documents, err = appendValues(documents, part)
		}
		if err != nil && number > 1 { // the parser's line numbers start again in each
			return nil, fmt.Errorf("document %d: %w", number, err)
		} else if err != nil {
			return nil, err
		}
	}
	if len(documents) == 0 {
		return nil, errors.New("the input is empty")
	}
	return documents, nil
}

func (in *Reader) text(file string) ([]byte, error) {
	source := in.Stdin
	if file != "-" {
		opened, err := os.Open(file)
		if err != nil {
			return nil, withoutPath(err)
		}
		defer func() { _ = opened.Close() }()
		source = opened
	}
	raw, err := io.ReadAll(io.LimitReader(source, in.Limit-in.used+1))
	if err != nil {
		return nil, withoutPath(err)
	}
	if in.used += int64(len(raw)); in.used > in.Limit {
		return nil, fmt.Errorf("the input is past the limit of %d MiB", in.Limit>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text, err
}

// withoutPath spares a message that already names the file from naming it twice.
func withoutPath(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}

// appendValues reads JSON values in a row, as kubectl --watch and jq write them, or else one YAML document.
func appendValues(values []json.RawMessage, part []byte) ([]json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(part))
	for first := true; utilyaml.IsJSONBuffer(part); first = false {
		var value json.RawMessage
		err := decoder.Decode(&value)
		switch {
		case err == nil:
			values = append(values, value)
			continue
		case errors.Is(err, io.EOF):
			return values, nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errors.New("the JSON is cut short")
		case !first:
			return nil, fmt.Errorf("JSON: %w", err)
		}
		break // YAML in flow style also begins with a brace
	}
	// Strict, because two dumps joined without --- repeat their keys, and the first would be lost.
	value, err := yaml.YAMLToJSONStrict(part)
	if err != nil {
		return nil, yamlError(err)
	}
	if string(value) != "null" {
		values = append(values, value)
	}
	return values, nil
}

func yamlError(err error) error {
	if lines := bytes.Split([]byte(err.Error()), []byte("\n")); len(lines) > 1 && bytes.Contains(lines[1], []byte("already set")) {
		return fmt.Errorf("%s; if these are two dumps, put a line of --- between them", bytes.TrimSpace(lines[1]))
	}
	return err
}
