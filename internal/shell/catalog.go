package shell

import (
	"strings"
	"sync"
	"sync/atomic"
)

// A catalog finds programs in the tables. A process meets few of them, so each
// gets its spec when it is first looked up: neither start-up nor the collector
// pays for the rest.
type catalog struct {
	numbers map[string]int // by name
	specs   []atomic.Pointer[spec]
}

var programs = sync.OnceValue(func() *catalog {
	numbers, n := make(map[string]int, 896), 0
	for _, table := range tables() {
		for i := range table {
			names, _, _ := strings.Cut(table[i].name, " ")
			for name := range strings.SplitSeq(names, "|") {
				numbers[name], n = n, n+1
			}
		}
	}
	return &catalog{numbers, make([]atomic.Pointer[spec], n)}
})

// lookup finds a program, or one with a subcommand, or returns nil.
func lookup(name string) *spec {
	c := programs()
	if n, ok := c.numbers[name]; ok {
		if c.specs[n].Load() == nil {
			c.specs[n].CompareAndSwap(nil, gather(name))
		}
		return c.specs[n].Load()
	}
	if first, sub, ok := strings.Cut(name, " "); ok {
		if s := lookup(first); s != nil {
			return s.subs[sub]
		}
	}
	return nil
}

// gather makes the spec of a program from all the lines that name it.
func gather(name string) *spec {
	s := &spec{program: unlisted.program, name: name}
	for _, table := range tables() {
		for i := range table {
			if !strings.Contains(table[i].name, name) {
				continue
			}
			names, subs, _ := strings.Cut(table[i].name, " ")
			for other := range strings.SplitSeq(names, "|") {
				if other == name {
					s.insert(subs, &table[i])
				}
			}
		}
	}
	return s
}

// insert gives a line to s, or to the subcommands of s that path names.
func (s *spec) insert(path string, p *program) {
	if path == "" {
		s.program, s.is, s.builtin = p, p.is, p.style&builtin != 0
		return
	}
	if s.subs == nil {
		s.subs = map[string]*spec{}
	}
	names, rest, _ := strings.Cut(path, " ")
	for name := range strings.SplitSeq(names, "|") {
		if s.subs[name] == nil {
			s.subs[name] = &spec{program: unlisted.program, name: s.name, parent: s}
		}
		s.subs[name].insert(rest, p)
	}
}
