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
)

// Reader reads files against limits that hold for all of them together.
type Reader struct {
	// Stdin is the file named "-".
	Stdin io.Reader
	// Limit is in bytes.
	Limit int64
	used  int64
	yaml  yamlUsed
}

// Text hands the file to read as UTF-8. The errors do not name the file.
func (in *Reader) Text(file string, read func(io.Reader) error) error {
	source := in.Stdin
	if file != "-" {
		opened, err := os.Open(file)
		if err != nil {
			return withoutPath(err)
		}
		defer func() { _ = opened.Close() }()
		if info, err := opened.Stat(); err == nil && in.used+info.Size() > in.Limit {
			return in.pastLimit()
		}
		source = opened
	}
	return withoutPath(read(transform.NewReader(metered{source, in}, unicode.BOMOverride(transform.Nop))))
}

// Documents calls read once for each YAML or JSON document of a file. The function must take
// exactly one value from the decoder. JSON is streamed, so a document need not fit in memory.
// The errors do not name the file.
func (in *Reader) Documents(file string, read func(*json.Decoder) error) error {
	return in.Text(file, func(text io.Reader) error {
		count := 0
		rest, err := readJSON(text, numbered(read, &count))
		if err == nil {
			err = in.readYAML(rest, numbered(read, &count))
		}
		if err == nil && count == 0 {
			return errors.New("the input is empty")
		}
		return err
	})
}

// numbered counts the documents, and says in an error which one it is about.
func numbered(read func(*json.Decoder) error, count *int) func(*json.Decoder) error {
	return func(decoder *json.Decoder) error {
		*count++
		err := read(decoder)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return errors.New("the JSON is cut short")
		}
		if syntaxErr := (*json.SyntaxError)(nil); errors.As(err, &syntaxErr) {
			err = fmt.Errorf("JSON: %w", err)
		}
		if err != nil && *count > 1 {
			return fmt.Errorf("document %d: %w", *count, err)
		}
		return err
	}
}

// readJSON reads JSON values in a row, as kubectl --watch and jq write them. It returns the text that follows them.
func readJSON(source io.Reader, read func(*json.Decoder) error) (rest io.Reader, err error) {
	const window = 64 << 10
	text := bufio.NewReaderSize(source, window)
	start, err := text.Peek(window)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	// YAML in flow style also begins with a brace.
	if syntaxErr := (*json.SyntaxError)(nil); errors.As(
		json.NewDecoder(bytes.NewReader(start)).Decode(new(json.RawMessage)), &syntaxErr) {
		return text, nil
	}
	compact := &unindented{source: text}
	decoder := json.NewDecoder(compact)
	for decoder.More() {
		var next [1]byte
		_, _ = decoder.Buffered().Read(next[:])
		if next[0] != '{' && next[0] != '[' { // More has buffered this byte.
			break
		}
		if err := read(decoder); err != nil {
			return nil, err
		}
	}
	return io.MultiReader(decoder.Buffered(), compact), nil
}

// metered fails once its Reader has read more than the limit.
type metered struct {
	source io.Reader
	*Reader
}

func (m metered) Read(buffer []byte) (int, error) {
	n, err := m.source.Read(buffer)
	m.used += int64(n)
	if m.used > m.Limit {
		return 0, m.pastLimit()
	}
	return n, err
}

func (in *Reader) pastLimit() error {
	return fmt.Errorf("the input is past the limit of %d MiB", in.Limit>>20)
}

// withoutPath spares a message that already names the file from naming it twice.
func withoutPath(err error) error {
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}
