package codegen

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// The operands of a test on a field of the action's JSON.
const (
	fieldMemo    = iota // where its answer is kept, since all readings share it
	fieldPath           // steps, up to a cell of 0
	fieldMode           // one of those below
	fieldMatcher        // for strings
	fieldScalars        // a set, for other values
)

const (
	fieldExists = iota
	fieldEquals
	fieldSearch // the matcher applies to every value within the field
)

// A step of a path is a key and what it means in an array.
const (
	stepKey = cell * iota
	stepIndex
	stepSize

	noIndex  = -1 // the key applies to each element
	anyIndex = -2 // the key is "*"
)

func (m *image) field(c *ruleset.Condition) []int {
	m.traits.ReadsFields = true
	memo := m.memo(1)

	var steps []int
	for _, key := range c.Path {
		index, err := strconv.ParseUint(key, 10, 31)
		switch {
		case key == "*":
			steps = append(steps, m.text(key), anyIndex)
		case err != nil:
			steps = append(steps, m.text(key), noIndex)
		default:
			steps = append(steps, m.text(key), int(index))
		}
	}
	path := m.record(append(steps, 0)...)

	switch {
	case len(c.Globs) > 0 || c.Regex != "":
		return []int{memo, path, fieldSearch, m.matcher(c.Globs, c.Regex), 0}
	case len(c.Equals) == 0:
		return []int{memo, path, fieldExists, 0, 0}
	}
	var texts, scalars []string
	for _, value := range c.Equals {
		if !strings.HasPrefix(value, `"`) {
			scalars = append(scalars, strings.TrimSuffix(value, ".0"))
			continue
		}
		var text string
		if err := json.Unmarshal([]byte(value), &text); err != nil {
			m.err = fmt.Errorf("field value %s: %w", value, err)
		}
		texts = append(texts, text)
	}
	return []int{memo, path, fieldEquals, m.record(m.set(texts), 0, 0), m.set(scalars)}
}

func fieldHolds(f *wasm.Func, c wasm.Var) {
	f.ReturnIf(action.Get().IsZero(), no)
	answer := f.Let(memos.Get().Add(operand(c, fieldMemo))) // the truth plus one
	f.If(answer.Load8(0).IsZero(), func() {
		f.Store8(answer, 0, f.Call(valueHolds, c, operand(c, fieldPath), action).Add(1))
	})
	f.Return(answer.Load8(0).Sub(1))
}

// hasExponent reports whether a scalar is a number like 1e2. The evaluator does
// no arithmetic, so such a number is as good as unknown.
func hasExponent(f *wasm.Func, scalar node) wasm.Expr {
	has := func(c rune) wasm.Expr { return f.Call(indexByte, scalar.text(), scalar.len(), c).Lt(scalar.len()) }
	return wasm.All(scalar.text().Load8(0).Le('9'), has('e').Or(has('E')))
}

// valueHolds follows the rest of the path from a value.
func valueHolds(f *wasm.Func, c, step, at wasm.Var) {
	value, mode := node{at}, operand(c, fieldMode)
	key, index := f.Let(step.Load32(stepKey)), step.Load32(stepIndex)
	arrived := key.IsZero()
	f.ReturnIf(arrived.And(mode.Eq(fieldExists)), wasm.Select(value.kind().Eq(kindScalar).And(value.is(f, "null")), no, yes))
	f.If(value.kind().Lt(kindArray), func() {
		f.ReturnIf(key, no)
		f.ReturnIf(value.kind().Eq(kindString).Or(mode.Eq(fieldSearch)),
			f.Call(fitsKnown, operand(c, fieldMatcher), value.text(), value.len()))
		f.ReturnIf(f.Call(find, operand(c, fieldScalars), value.text(), value.len()), yes)
		f.ReturnIf(wasm.All(operand(c, fieldScalars), hasExponent(f, value)), wasm.Select(loosens(c), maybe, likely))
		f.Return(no)
	})

	t := newTally(f, loosens(c))
	descend := func(inner node, taken wasm.Value) {
		t.add(f.Let(f.Call(valueHolds, c, wasm.Select(taken, step.Add(stepSize), step), inner.Var)))
	}
	f.IfElse(value.kind().Eq(kindArray), func() {
		i, taken := f.Let(0), f.Let(wasm.All(key, index.Ne(noIndex)))
		eachElement(f, value, func(element node) {
			f.If(wasm.Any(taken.IsZero(), index.Eq(anyIndex), index.Eq(i)), func() { descend(element, taken) })
			f.Inc(i, 1)
		})
	}, func() {
		f.ReturnIf(arrived.And(mode.Ne(fieldSearch)), no)
		eachMember(f, value, func(name, member node) {
			named := wasm.All(name.len().Eq(key.Load32(0)), f.Call(equal, name.text(), key.Add(cell), name.len()))
			f.If(wasm.Any(arrived, index.Eq(anyIndex), named), func() { descend(member, key) })
		})
	})
	f.Return(t.truth)
}
