// Bench measures wasmapprove beside its peers, in one run, and prints each
// ratio with its target.
//
//	go run . [-only NAME] [-time 2s] [-codex PATH] [-corpus DIR]
//
// The contenders of a row take turns, so that a busy machine slows them alike.
// A section is one file that calls register from init.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// A section prints one table.
type section struct {
	order int
	name  string // for -only
	title string
	run   func(*env, *table) error
}

var sections []section

func register(s section) { sections = append(sections, s) }

func main() {
	var e env
	only := flag.String("only", "", "run only these sections, with commas between")
	strict := flag.Bool("strict", false, "exit 1 if a target is missed")
	flag.DurationVar(&e.time, "time", 2*time.Second, "time to spend on each comparison")
	flag.StringVar(&e.codexPath, "codex", os.Getenv("WASMAPPROVE_CODEX"), "path of the codex program")
	flag.StringVar(&e.corpusDir, "corpus", os.Getenv("WASMAPPROVE_CORPUS"), "directory of the public data")
	flag.Parse()
	missed, err := run(&e, *only)
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
	}
	if err != nil || *strict && missed > 0 {
		os.Exit(1)
	}
}

// run goes on after a section fails, since the others may need less.
func run(e *env, only string) (missed int, err error) {
	chosen, err := choose(only)
	if err != nil {
		return 0, err
	}
	if e.dir, err = os.MkdirTemp("", "wasmapprove-bench-"); err != nil {
		return 0, err
	}
	defer os.RemoveAll(e.dir)
	var errs []error
	for _, s := range chosen {
		var t table
		fmt.Printf("\n%s\n\n", s.title)
		if err := s.run(e, &t); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", s.name, err))
		}
		errs = append(errs, t.print(os.Stdout))
		missed += t.missed
	}
	fmt.Printf("\nTargets missed: %d\n", missed)
	return missed, errors.Join(errs...)
}

func choose(only string) (chosen []section, err error) {
	slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(a.order, b.order) })
	if only == "" {
		return sections, nil
	}
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	for name := range strings.SplitSeq(only, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("no section %q; there are %s", name, strings.Join(names, ", "))
		}
		chosen = append(chosen, sections[i])
	}
	return chosen, nil
}
