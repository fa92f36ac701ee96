package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"

	"github.com/jobverdict/jobverdict/policy"
	"github.com/jobverdict/jobverdict/policy/cause"
)

// Rules reads a file of valid rules, and refuses a key that it does not know.
func Rules(file string) (rules policy.Rules, _ error) {
	err := readOne(file, func(document []byte) error { return decodeRules(document, &rules) })
	return rules, err
}

// pendingPolicy is the PendingPolicy of the controller pendingtimeout.
type pendingPolicy struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        json.RawMessage `json:"metadata"`
	Status          json.RawMessage `json:"status"`
	Spec            struct {
		JobSelector      metav1.LabelSelector    `json:"jobSelector"`
		Pending          []policy.PendingRule    `json:"pending"`
		Timeouts         *policy.Timeouts        `json:"timeouts"`
		WhenJobWouldFail policy.WhenJobWouldFail `json:"whenJobWouldFail"`
		DryRun           bool                    `json:"dryRun"`
	} `json:"spec"`
}

// RulesOrPolicy is Rules, but it also reads the rules that a PendingPolicy puts in force.
func RulesOrPolicy(file string) (rules policy.Rules, isPolicy bool, _ error) {
	err := readOne(file, func(document []byte) error {
		var p pendingPolicy
		isPolicy = json.Unmarshal(document, &p.TypeMeta) == nil && p.Kind == "PendingPolicy"
		if !isPolicy {
			return decodeRules(document, &rules)
		}
		err := decodeStrictly(document, &p)
		rules = PolicyRules(p.Spec.Pending, p.Spec.Timeouts, p.Spec.WhenJobWouldFail)
		return errors.Join(err, rules.Validate(field.NewPath("spec")).ToAggregate())
	})
	return rules, isPolicy, err
}

// PolicyRules returns the rules that a PendingPolicy with these fields puts in force.
func PolicyRules(pending []policy.PendingRule, timeouts *policy.Timeouts, guard policy.WhenJobWouldFail) policy.Rules {
	if len(pending) == 0 {
		pending = policy.DefaultPendingRules()
	}
	return policy.Rules{Pending: pending, Timeouts: timeouts, WhenJobWouldFail: guard}
}

// Signatures reads a file of a site's own signatures. With no file, it returns nil.
func Signatures(file string) (catalog *cause.Catalog, _ error) {
	if file == "" {
		return nil, nil
	}
	err := readOne(file, func(document []byte) (err error) {
		var signatures cause.Signatures
		if err = decodeStrictly(document, &signatures); err == nil {
			catalog, err = signatures.Compile()
		}
		return err
	})
	return catalog, err
}

func decodeRules(document []byte, rules *policy.Rules) error {
	if err := decodeStrictly(document, rules); err != nil {
		return err
	}
	return rules.Validate(nil).ToAggregate()
}

func decodeStrictly[T policy.Rules | pendingPolicy | cause.Signatures](document []byte, into *T) error {
	unknownKeys, err := strictjson.UnmarshalStrict(document, into)
	return errors.Join(append(unknownKeys, err)...)
}

// readOne reads a small file that has one document. Its errors name the file.
func readOne(file string, decode func(document []byte) error) error {
	var documents []json.RawMessage
	err := (&Reader{Stdin: os.Stdin, Limit: 1 << 20}).Documents(file, func(decoder *json.Decoder) error {
		documents = append(documents, nil)
		return decoder.Decode(&documents[len(documents)-1])
	})
	switch {
	case err != nil:
	case len(documents) > 1:
		err = fmt.Errorf("the file must be one document, and has %d", len(documents))
	default:
		err = decode(documents[0])
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}
