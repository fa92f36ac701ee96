// Mutants checks how strong the library's tests are. It changes one operator at a
// time, and counts how many of those changes make a test fail.
//
//	go run ./examples/internal/mutants [FILE_PREFIX]
//
// All the changes are compiled in at once, and a variable in the environment
// switches one on. That takes minutes, where a build for each would take an hour.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

const lowestScore = 95

func main() {
	scratch, err := os.MkdirTemp("", "mutants")
	if err == nil {
		err = errors.Join(run(scratch, strings.Join(os.Args[1:], "")), os.RemoveAll(scratch))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(scratch, prefix string) error {
	program, err := instrumentLibrary(scratch)
	if err != nil {
		return err
	}
	suites, err := buildSuites(scratch, program)
	if err != nil {
		return err
	}
	next, survivors, total := make(chan int), make([]string, len(program.mutants)), 0
	var workers sync.WaitGroup
	for range runtime.NumCPU() {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for id := range next {
				if m := program.mutants[id]; survives(id, m.dir, suites) {
					survivors[id] = m.description
				}
			}
		}()
	}
	for id, m := range program.mutants {
		if strings.HasPrefix(m.description, prefix) {
			total++
			next <- id
		}
	}
	close(next)
	workers.Wait()
	survivors = slices.DeleteFunc(survivors, func(description string) bool { return description == "" })
	score := 100 * float64(total-len(survivors)) / float64(total)
	fmt.Printf("%s\n%d of %d mutants were killed: %.1f%%\n", strings.Join(survivors, "\n"), total-len(survivors), total, score)
	if total == 0 || score < lowestScore {
		return fmt.Errorf("fewer than %d%% of the mutants were killed", lowestScore)
	}
	return nil
}

// suite is one package's test program.
type suite struct {
	path, dir string
	took      time.Duration
}

// buildSuites returns the suites with the quickest first. Each must pass with no mutant switched on.
func buildSuites(scratch string, p *program) (suites []suite, err error) {
	overlay := filepath.Join(scratch, "overlay.json")
	text, err := json.Marshal(struct{ Replace map[string]string }{p.overlay})
	if err := errors.Join(err, os.WriteFile(overlay, text, 0o600)); err != nil {
		return nil, err
	}
	for i, dir := range p.dirs {
		s := suite{path: filepath.Join(scratch, fmt.Sprint(i, ".test")), dir: dir, took: time.Minute}
		if output, err := exec.Command("go", "test", "-c", "-vet=off", "-overlay", overlay, "-o", s.path, dir).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building %s: %w\n%s", dir, err, output)
		}
		if _, err := os.Stat(s.path); err != nil { // The package has no tests of its own.
			continue
		}
		start := time.Now()
		if !s.passes(-1) {
			return nil, fmt.Errorf("the tests in %s fail without a mutant", dir)
		}
		s.took = time.Since(start)
		suites = append(suites, s)
	}
	slices.SortFunc(suites, func(a, b suite) int { return int(a.took - b.took) })
	return suites, nil
}

func survives(id int, dir string, suites []suite) bool {
	own := max(slices.IndexFunc(suites, func(s suite) bool { return s.dir == dir }), 0)
	return !slices.ContainsFunc(slices.Concat(suites[own:own+1], suites[:own], suites[own+1:]), func(s suite) bool { return !s.passes(id) })
}

// passes takes a test that hangs, or that asks for 4 GB, to have failed.
func (s suite) passes(id int) bool {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second+10*s.took)
	defer cancel()
	test := exec.CommandContext(ctx, "sh", "-c", `ulimit -d 4000000 && exec "$0" -test.failfast`, s.path)
	test.Dir, test.Env = s.dir, append(os.Environ(), fmt.Sprint("MUTANT=", id), "RAPID_SEED=1", "RAPID_NOFAILFILE=true", "RAPID_SHRINKTIME=1ms")
	return test.Run() == nil
}
