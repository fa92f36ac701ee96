package input

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	yamltree "go.yaml.in/yaml/v3"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// A YAML parser holds a whole document, at several hundred bytes for each value. These limits keep that under 2 GB.
const (
	maxYAMLBytes  = 40 << 20
	maxYAMLValues = 1_500_000
	maxAliasBytes = 4 << 20
	// nodeBytes is what a value counts for beyond its text when an alias repeats it.
	nodeBytes = 32
)

const useJSON = "save the dump with -o json, which has a much higher limit"

type yamlUsed struct{ bytes, values, aliasBytes int }

var (
	beforeContent = regexp.MustCompile(`^(---)?(\s*#.*\n)*`)
	logsOfADump   = regexp.MustCompile(`==== START logs for container \S+ of pod \S+ ====\r?\n`)
)

func (in *Reader) readYAML(source io.Reader, read func(*json.Decoder) error) error {
	text, err := io.ReadAll(io.LimitReader(source, int64(maxYAMLBytes-in.yaml.bytes+1)))
	if err != nil {
		return err
	}
	// The logs between the lists make such a dump neither YAML nor JSON.
	if logsOfADump.Match(text) {
		return errors.New("this is the output of kubectl cluster-info dump, " +
			"which has no Jobs; run kubectl get jobs,pods,events,nodes -A -o json instead")
	}
	if err := in.yaml.add(text); err != nil {
		return err
	}
	parts := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number := 1; ; number++ {
		part, err := parts.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			part, err = in.yaml.toJSON(part)
		}
		if err != nil && number > 1 { // The parser's line numbers start again in each document.
			return fmt.Errorf("document %d: %w", number, err)
		}
		for decoder := json.NewDecoder(bytes.NewReader(part)); err == nil && string(part) != "null" && decoder.More(); {
			err = read(decoder)
		}
		if err != nil {
			return err
		}
	}
}

// add estimates the number of values from the signs that can introduce one, without parsing.
func (u *yamlUsed) add(text []byte) error {
	u.bytes += len(text)
	if u.bytes > maxYAMLBytes {
		return fmt.Errorf("the YAML is past the limit of %d MiB; %s", maxYAMLBytes>>20, useJSON)
	}
	for _, sign := range []string{":", ",", "[", "{", "?", "- ", "-\t", "-\n", "-\r"} {
		u.values += bytes.Count(text, []byte(sign))
	}
	if u.values > maxYAMLValues {
		return fmt.Errorf("the YAML is past the limit of about %d values; %s", maxYAMLValues, useJSON)
	}
	return nil
}

func (u *yamlUsed) toJSON(document []byte) ([]byte, error) {
	// Several JSON values may stand between two lines of ---, and they are not YAML.
	if body := document[len(beforeContent.Find(document)):]; utilyaml.IsJSONBuffer(body) &&
		json.NewDecoder(bytes.NewReader(body)).Decode(new(json.RawMessage)) == nil {
		return body, nil
	}
	if err := u.check(document); err != nil {
		return nil, err
	}
	// It is strict because two dumps joined without --- repeat their keys, and the first would be lost.
	value, err := yaml.YAMLToJSONStrict(document)
	if err != nil {
		return nil, yamlError(err)
	}
	return value, nil
}

// check parses the whole text, because the conversion to JSON stops at the end of the first
// document and drops the rest.
func (u *yamlUsed) check(document []byte) error {
	var tree yamltree.Node // It keeps aliases as pointers, so they can be measured before they are expanded.
	decoder := yamltree.NewDecoder(bytes.NewReader(document))
	switch err := decoder.Decode(&tree); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	case !u.addAliases(&tree, false):
		return fmt.Errorf("the aliases in the YAML expand to more than the limit of %d MiB; %s", maxAliasBytes>>20, useJSON)
	}
	if err := decoder.Decode(&tree); !errors.Is(err, io.EOF) {
		return errors.Join(errors.New("more follows the end of the document; look for a line of ..., "+
			"or for a first key that is indented further than the others"), err)
	}
	return nil
}

// addAliases stops as soon as the limit is passed, so it ends quickly even if an alias contains itself.
func (u *yamlUsed) addAliases(node *yamltree.Node, repeated bool) (fits bool) {
	if repeated {
		u.aliasBytes += nodeBytes + len(node.Value)
	}
	fits = u.aliasBytes <= maxAliasBytes && (node.Alias == nil || u.addAliases(node.Alias, true))
	for _, child := range node.Content {
		fits = fits && u.addAliases(child, repeated)
	}
	return fits
}

func yamlError(err error) error {
	if lines := bytes.SplitN([]byte(err.Error()), []byte("\n"), 3); len(lines) > 1 &&
		bytes.Contains(lines[1], []byte("already set")) {
		return fmt.Errorf("%s; if these are two dumps, put a line of --- between them", bytes.TrimSpace(lines[1]))
	}
	return err
}
