package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// test is one test function or example.
type test struct {
	program, dir, name string
	took               time.Duration
	// reached is the text of its log, which has the numbers of mutants. failed is set if it fails without a mutant.
	reached string
	failed  bool
}

// findTests gives each mutant the tests that reach it.
func (p *program) findTests() error {
	tests, err := p.buildTests()
	if err != nil {
		return err
	}
	inParallel(tests, func(t *test) {
		log, start := t.program+"."+t.name, time.Now()
		t.failed = !t.passes("MUTANT=-1", "MUTANT_LOG="+log)
		reached, _ := os.ReadFile(log) // There is none if the test reaches no mutant.
		t.took, t.reached = time.Since(start), string(reached)
	})
	slices.SortFunc(tests, func(a, b *test) int { return cmp.Compare(a.took, b.took) })
	for _, t := range tests {
		if t.failed {
			return fmt.Errorf("%s in %s fails without a mutant", t.name, t.dir)
		}
		for number := range strings.FieldsSeq(t.reached) {
			id, err := strconv.Atoi(number)
			if err != nil {
				return err
			}
			p.mutants[id].tests = append(p.mutants[id].tests, t)
		}
	}
	return nil
}

func (p *program) buildTests() (tests []*test, _ error) {
	overlay := filepath.Join(p.scratch, "overlay.json")
	text, err := json.Marshal(struct{ Replace map[string]string }{p.overlay})
	if err := errors.Join(err, os.WriteFile(overlay, text, 0o600)); err != nil {
		return nil, err
	}
	for i, dir := range p.dirs {
		path := filepath.Join(p.scratch, fmt.Sprint(i, ".test"))
		if output, err := exec.Command("go", "test", "-c", "-vet=off",
			"-overlay", overlay, "-o", path, dir).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building %s: %w\n%s", dir, err, output)
		}
		// A package may have no tests of its own.
		names, _ := exec.Command(path, "-test.list", "^(Test|Example|Fuzz)").Output()
		for name := range strings.FieldsSeq(string(names)) {
			tests = append(tests, &test{program: path, dir: dir, name: name, took: time.Minute})
		}
	}
	return tests, nil
}

// passes takes a test that hangs, or that asks for 4 GB, to have failed.
func (t *test) passes(environment ...string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second+10*t.took)
	defer cancel()
	const script = `ulimit -d 4000000 && exec "$0" -test.failfast -test.short -test.run "^$1\$"`
	command := exec.CommandContext(ctx, "sh", "-c", script, t.program, t.name)
	command.Dir = t.dir
	command.Env = slices.Concat(os.Environ(), environment,
		[]string{"RAPID_SEED=1", "RAPID_NOFAILFILE=true", "RAPID_SHRINKTIME=1ms"})
	return command.Run() == nil
}
