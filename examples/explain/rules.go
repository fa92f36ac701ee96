package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/jobverdict/jobverdict/policy"
	strictjson "sigs.k8s.io/json"
)

func loadRules(file string) (policy.Evaluator, error) {
	if file == "" {
		return policy.New(policy.Rules{Pending: policy.DefaultPendingRules()})
	}
	evaluator, err := readRules(file)
	if err != nil {
		return evaluator, fmt.Errorf("%s: %w", file, err)
	}
	return evaluator, nil
}

func readRules(file string) (none policy.Evaluator, _ error) {
	documents, err := (&input{stdin: os.Stdin, limit: maxInput}).documents(file)
	if err != nil {
		return none, err
	}
	if len(documents) > 1 {
		return none, fmt.Errorf("rules are one document, and this file has %d", len(documents))
	}
	var rules policy.Rules
	unknownKeys, err := strictjson.UnmarshalStrict(documents[0], &rules)
	if err := errors.Join(append(unknownKeys, err)...); err != nil {
		return none, err
	}
	return policy.New(rules)
}
