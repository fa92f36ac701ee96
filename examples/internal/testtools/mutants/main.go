// Mutants checks how strong the library's tests are. It changes one operator at a
// time, and counts how many of those changes make a test fail.
//
//	go run ./examples/internal/testtools/mutants [-sample N] [-seed N] [FILE_PREFIX...]
//
// All the changes are compiled in at once, and a variable in the environment switches one on. A first run of each
// test notes which changes would give it another value, so that each change is tried only on those tests.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const lowestScore = 95

var (
	sample = flag.Int("sample", 0, "try only this many mutants; 0 for all")
	seed   = flag.Int("seed", 1, "which sample to draw")
)

func main() {
	flag.Parse()
	scratch, err := os.MkdirTemp("", "mutants")
	if err == nil {
		err = errors.Join(run(scratch), os.RemoveAll(scratch))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(scratch string) error {
	program, err := instrumentLibrary(scratch)
	if err != nil {
		return err
	}
	if err := program.findTests(); err != nil {
		return err
	}
	chosen := choose(program.mutants)
	var killed atomic.Int32
	inParallel(chosen, func(id int) {
		m := &program.mutants[id]
		if slices.ContainsFunc(m.tests, func(t *test) bool { return !t.passes(fmt.Sprint("MUTANT=", id)) }) {
			killed.Add(1)
		} else {
			fmt.Printf("%s, which %d tests reach\n", m.description, len(m.tests))
		}
	})
	score := 100 * float64(killed.Load()) / float64(len(chosen))
	fmt.Printf("%d of %d mutants were killed: %.1f%%\n", killed.Load(), len(chosen), score)
	if len(chosen) == 0 || score < lowestScore {
		return fmt.Errorf("fewer than %d%% of the mutants were killed", lowestScore)
	}
	return nil
}

// choose draws the sample by a hash of each mutant's place,
// so that a change to one file leaves the rest of the sample as it was.
func choose(mutants []mutant) (ids []int) {
	for id, m := range mutants {
		isInFile := func(prefix string) bool { return strings.HasPrefix(m.description, prefix) }
		if flag.NArg() == 0 || slices.ContainsFunc(flag.Args(), isInFile) {
			ids = append(ids, id)
		}
	}
	if *sample > 0 {
		hash := func(id int) []byte {
			sum := sha256.Sum256(fmt.Append(nil, *seed, mutants[id].description))
			return sum[:]
		}
		slices.SortFunc(ids, func(a, b int) int { return bytes.Compare(hash(a), hash(b)) })
		ids = ids[:min(len(ids), *sample)]
	}
	return ids
}

func inParallel[T any](items []T, do func(T)) {
	next := make(chan T)
	var workers sync.WaitGroup
	for range runtime.NumCPU() {
		workers.Add(1)
		go func() {
			defer workers.Done()
			for item := range next {
				do(item)
			}
		}()
	}
	for _, item := range items {
		next <- item
	}
	close(next)
	workers.Wait()
}
