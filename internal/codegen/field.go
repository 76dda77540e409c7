package codegen

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// A test on a field of the action's JSON has as its textWhere a path, which is
// steps up to a cell of 0, and as its textHow one of these.
const (
	fieldExists       = iota
	fieldSearch       // its texts are all the values within the field
	fieldKeys         // they are all the keys within it
	fieldEquals       // a string keeps its opening quote, and so differs from any scalar
	fieldEqualsScalar // likewise, and some literal is a scalar
)

// A step of a path is a key and what it means in an array.
const (
	stepKey = cell * iota
	stepIndex
	stepSize

	noIndex  = -1 // the key applies to each element
	anyIndex = -2 // the key is "*"
)

// arrayIndex returns what a key of a path means in an array.
func arrayIndex(key string) int {
	if key == "*" {
		return anyIndex
	}
	if index, err := strconv.ParseUint(key, 10, 31); err == nil {
		return int(index)
	}
	return noIndex
}

func (m *image) field(s subject, c *ruleset.Condition) *textTest {
	m.traits.ReadsFields = true
	var steps []int
	for _, key := range c.Path {
		steps = append(steps, m.text(key), arrayIndex(key))
	}
	s.test, s.where, s.scope = testField, m.record(append(steps, 0)...), scope{}
	if len(c.Globs) > 0 || c.Regex != "" {
		s.how = fieldSearch
		return m.patterns(s, c)
	}
	literals := make([]string, len(c.Equals))
	for i, value := range c.Equals {
		if !strings.HasPrefix(value, `"`) {
			literals[i], s.how = strings.TrimSuffix(value, ".0"), fieldEqualsScalar
			continue
		}
		var text string
		if err := json.Unmarshal([]byte(value), &text); err != nil {
			m.err = fmt.Errorf("field value %s: %w", value, err)
		}
		literals[i], s.how = `"`+text, max(s.how, fieldEquals)
	}
	return m.textTest(s, literals, nil, "")
}

func fieldHolds(f *wasm.Func, c wasm.Var) {
	f.ReturnIf(action, f.Call(valueHolds, c, operand(c, textWhere), action))
}

// hasExponent reports whether a scalar is a number like 1e2. The evaluator does
// no arithmetic, so such a number is as good as unknown.
func hasExponent(f *wasm.Func, scalar node) wasm.Expr {
	has := func(c rune) wasm.Expr { return f.Call(indexByte, scalar.text(), scalar.len(), c).Lt(scalar.len()) }
	return wasm.All(scalar.text().Load8(0).Le('9'), has('e').Or(has('E')))
}

// leafHolds is valueHolds for a string or a scalar at the end of the path.
func leafHolds(f *wasm.Func, c wasm.Var, value node) {
	mode, isString := operand(c, textHow), value.kind().Eq(kindString)
	f.ReturnIf(mode.Eq(fieldKeys), no)
	inexact := f.Let(wasm.All(mode.Eq(fieldEqualsScalar), isString.IsZero(), hasExponent(f, value)))
	f.ReturnIf(inexact.And(loosens(c)), maybe)
	quote := f.Let(isString.And(mode.Ge(fieldEquals)))
	truth := f.Let(f.Call(fits, c, value.text().Sub(quote), value.len().Add(quote), 0))
	f.Return(wasm.Select(inexact, likely, truth))
}

// valueHolds follows the rest of the path of a bank from a value.
func valueHolds(f *wasm.Func, c, step, at wasm.Var) {
	value, mode := node{at}, operand(c, textHow)
	key, index := f.Let(step.Load32(stepKey)), step.Load32(stepIndex)
	arrived := key.IsZero()
	f.ReturnIf(arrived.And(mode.Eq(fieldExists)), wasm.Select(value.kind().Eq(kindScalar).And(value.is(f, "null")), no, yes))
	f.If(value.kind().Lt(kindArray), func() {
		f.ReturnIf(key, no)
		leafHolds(f, c, value)
	})

	t := newTally(f, loosens(c))
	descend := func(inner node, taken wasm.Value) {
		t.add(f.Call(valueHolds, c, wasm.Select(taken, step.Add(stepSize), step), inner.Var))
	}
	f.IfElse(value.kind().Eq(kindArray), func() {
		i, taken := f.Let(0), f.Let(wasm.All(key, index.Ne(noIndex)))
		eachElement(f, value, func(element node) {
			f.If(wasm.Any(taken.IsZero(), index.Eq(anyIndex), index.Eq(i)), func() { descend(element, taken) })
			f.Inc(i, 1)
		})
	}, func() {
		f.ReturnIf(arrived.And(mode.Ge(fieldEquals)), no)
		eachMember(f, value, func(name, member node) {
			f.If(mode.Eq(fieldKeys), func() { f.Do(fits, c, name.text(), name.len(), 0) })
			named := wasm.All(name.len().Eq(key.Load32(0)), f.Call(equal, name.text(), key.Add(cell), name.len()))
			f.If(wasm.Any(arrived, index.Eq(anyIndex), named), func() { descend(member, key) })
		})
	})
	f.Return(t.truth)
}
