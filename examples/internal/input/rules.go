package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/jobverdict/jobverdict/policy"
	strictjson "sigs.k8s.io/json"
)

// Rules reads a file of valid rules, and refuses a key that it does not know.
func Rules(file string) (policy.Rules, error) {
	rules, err := readRules(file)
	if err != nil {
		return rules, fmt.Errorf("%s: %w", file, err)
	}
	return rules, nil
}

func readRules(file string) (rules policy.Rules, err error) {
	var documents []json.RawMessage
	err = (&Reader{Stdin: os.Stdin, Limit: 1 << 20}).Documents(file, func(decoder *json.Decoder) error {
		documents = append(documents, nil)
		return decoder.Decode(&documents[len(documents)-1])
	})
	if err != nil {
		return rules, err
	}
	if len(documents) > 1 {
		return rules, fmt.Errorf("rules are one document, and this file has %d", len(documents))
	}
	unknownKeys, err := strictjson.UnmarshalStrict(documents[0], &rules)
	if err := errors.Join(append(unknownKeys, err)...); err != nil {
		return rules, err
	}
	return rules, rules.Validate(nil).ToAggregate()
}
