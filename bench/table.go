package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// A table has rows that set a measurement beside its target.
type table struct {
	rows   [][]string
	missed int
}

// row adds a row that has no target, such as a heading.
func (t *table) row(cells ...string) { t.rows = append(t.rows, cells) }

// target adds a row that ends by saying whether its target is met.
func (t *table) target(met bool, cells ...string) {
	verdict := "ok"
	if !met {
		verdict = "MISSED"
		t.missed++
	}
	t.row(append(cells, verdict)...)
}

// faster adds a row in which ours must be at least want times as fast as theirs.
func (t *table) faster(what string, ours, theirs, want float64) {
	ratio := theirs / ours
	t.target(ratio >= want, what, duration(ours), duration(theirs), fmt.Sprintf("%.2fx faster", ratio), fmt.Sprintf("at least %gx", want))
}

// within adds a row in which ours must take at most want times as long as theirs.
func (t *table) within(what string, ours, theirs, want float64) {
	ratio := ours / theirs
	t.target(ratio <= want, what, duration(ours), duration(theirs), fmt.Sprintf("%.2fx the time", ratio), fmt.Sprintf("at most %gx", want))
}

func (t *table) print(w io.Writer) error {
	tw := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	for _, cells := range t.rows {
		fmt.Fprintln(tw, "  "+strings.Join(cells, "\t"))
	}
	return tw.Flush()
}

func duration(ns float64) string {
	switch {
	case ns >= 1e6:
		return fmt.Sprintf("%.1f ms", ns/1e6)
	case ns >= 1e3:
		return fmt.Sprintf("%.1f µs", ns/1e3)
	}
	return fmt.Sprintf("%.0f ns", ns)
}
