package codegen

import (
	"encoding/binary"
	"encoding/json"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
)

// A description is the members of a rule's JSON that matching has no use for. It
// is slices, up to an empty one. Conditions repeat themselves, so many are
// references to earlier bytes, each followed by the varint of their length.
type description struct {
	Kind          abi.RuleKind `json:"kind"`
	ID            string       `json:"id,omitempty"`
	Decision      abi.Decision `json:"decision,omitempty"`
	BypassSandbox bool         `json:"bypass_sandbox,omitempty"`
	Event         abi.Event    `json:"event,omitempty"`
	When          string       `json:"when,omitempty"`
	Length        int          `json:"length,omitempty"`
	File          string       `json:"file"`
}

// A history has, by the hash of eight bytes, where descriptions last had them.
type history [1 << historyBits]int32

const (
	historyBits = 14
	minRepeat   = 8
)

func (h *history) at(text []byte) *int32 {
	return &h[binary.LittleEndian.Uint64(text)*multiplier>>(64-historyBits)]
}

func (m *image) writeDescriptions(first *entry, entries []entry) {
	written, h := map[description]addr{}, new(history)
	write := func(e *entry) {
		bypass := e.BypassSandbox || e.Kind == abi.PrefixRule && e.Decision == abi.Allow
		d := description{e.Kind, e.ID, e.Decision, bypass, e.Event, "", e.length, e.File}
		if e.Condition != nil {
			d.When = e.Condition.String()
		}
		if e.description = written[d]; e.description != 0 {
			return
		}
		object, _ := json.Marshal(d) // of strings, numbers and booleans
		if e.description = m.compress(object[1:len(object)-1], h); d.When == "" {
			written[d] = e.description
		}
	}
	write(first)
	for i := range entries {
		write(&entries[i])
	}
}

// compress writes text as a description.
func (m *image) compress(text []byte, h *history) addr {
	start := m.write(nil)
	flush := func(plain []byte) {
		if len(plain) > 0 {
			m.data = appendSlice(m.data, plain)
		}
		for at := len(m.data) - len(plain); at+minRepeat <= len(m.data); at++ {
			*h.at(m.data[at:]) = int32(at)
		}
	}
	const maxPlain = 63 // so that a text can repeat its own beginning
	for i := 0; ; i++ {
		if i+minRepeat > len(text) {
			flush(text)
			break
		}
		at, n := int(*h.at(text[i:])), 0
		for at > 0 && at+n < len(m.data) && i+n < len(text) && m.data[at+n] == text[i+n] {
			n++
		}
		if n >= minRepeat {
			flush(text[:i])
			m.data = appendVarint(appendReference(m.data, at), n)
			text, i = text[i+n:], -1
		} else if i == maxPlain {
			flush(text[:i])
			text, i = text[i:], -1
		}
	}
	m.data = append(m.data, 0)
	return start
}

func putDescription(f *wasm.Func, p wasm.Var) {
	f.While(p.Load8(0), func() {
		s := cursor{f: f, p: p}.next()
		f.If(s.shared, func() {
			f.Set(s.p, s.n)
			f.Set(s.n, readVarint(f, p))
		})
		f.Do(putBytes, s.p, s.n)
	})
}

// describe answers {"rule": handle}, where 0 asks for the first, with an abi.Rule
// and the handle of the next. Past the last it answers {}.
func describe(f *wasm.Func, rule wasm.Var) {
	f.If(rule.IsZero(), func() { f.Set(rule, head(headFirstRule)) })
	put(f, "{")
	f.If(rule.Ge(head(headStandIn)).And(rule.Lt(head(headEndRule))), func() {
		c := openRule(f, rule)
		f.If(c.count, func() {
			put(f, `"pattern":[`)
			c.eachPosition(func(i wasm.Var, position slice) {
				f.If(i.Or(rule.Load8(0).And(tagKindMask).Ne(tagExecutable)), func() {
					put(f, "[")
					position.each(f, func(p, n wasm.Expr) { f.Do(putItem, p, n) })
					f.Do(closeList)
					put(f, ",")
				})
			})
			f.Do(closeList)
			put(f, ",")
		})
		p, n := c.nextText()
		f.If(n, func() {
			put(f, `"justification":`)
			f.Do(putBytes, p, n)
			put(f, ",")
		})
		putDescription(f, readVarint(f, c.p))
		put(f, `,"line":`)
		f.Do(putNumber, readVarint(f, c.p))
		put(f, `,"next":`)
		f.Do(putNumber, c.p)
	})
	put(f, "}")
}

// putItem adds a string and a comma to the answer.
func putItem(f *wasm.Func, p, n wasm.Var) {
	f.Do(putString, p, n)
	put(f, ",")
}
