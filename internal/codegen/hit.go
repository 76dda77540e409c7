package codegen

import (
	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/wasm"
	"github.com/wasmapprove/wasmapprove/rules/ruleset"
)

// An unknown word may put every restriction in doubt, in every command of a
// script. So the hits that are less than Yes are rationed, and past the ration
// one rule stands for them all. A hook is always reported, since it must be run.
const (
	doubtsPerCall    = 4096
	doubtsPerReading = 4
)

// standIn is that rule. It comes before the first, so it is described but not listed.
var standIn = ruleset.Rule{Rule: abi.Rule{
	Kind: abi.ConditionRule, ID: "rules.in-doubt", Decision: abi.Prompt,
	Justification: "An unknown word may meet more restrictions than can be listed.",
}}

// try tries a target of the index on a reading, and reports its rule if it holds.
func try(f *wasm.Func, target, reading wasm.Var) {
	tag := f.Let(target.Load8(0).And(tagKindMask))
	f.ReturnIf(wasm.All(matches, tag.Lt(tagList)), f.Call(tryStrictly, target, reading))
	rule, truth := f.Let(target), f.Let(no)
	f.Switch(tag, []func(){
		tagPrefix: func() {
			f.Set(truth, f.Call(startsWith, rule, reading).Mul(yes))
			f.If(truth.Eq(no).And(decisionOf(rule).Ge(int(abi.Prompt))), func() {
				f.Set(truth, f.Call(resembles, rule, reading))
			})
		},
		tagExecutable: func() { f.Set(truth, f.Call(listsProgram, rule, reading)) },
		tagOther:      f.Trap,
		tagHook:       f.Trap,
		tagClause: func() {
			f.Set(rule, target.Load32(clauseRule))
			f.Set(truth, f.Call(holds, target.Load32(clauseCondition), reading))
			f.ReturnIf(truth.Lt(target.Load8(clauseThreshold)), 0)
		},
		tagList:   func() { f.Do(tryList, target, reading) },
		tagScreen: func() { f.Do(tryScreen, target, reading) },
	}...)
	f.If(truth, func() { f.Do(report, rule, reading, truth) })
}

func decisionOf(rule wasm.Var) wasm.Expr { return rule.Load8(0).Shr(tagDecisionShift) }

// report adds a hit to the answer.
func report(f *wasm.Func, rule, reading, truth wasm.Var) {
	tag := rule.Load8(0).And(tagKindMask)
	f.If(wasm.All(truth.Ne(yes), tag.Ne(tagHook), tag.Ne(tagExecutable)), func() {
		f.IfElse(doubtsLeft, func() { f.SetGlobal(doubtsLeft, doubtsLeft.Get().Sub(1)) }, func() {
			f.ReturnIf(truth.Le(stoodIn), 0)
			f.SetGlobal(stoodIn, truth)
			f.Set(rule, head(headStandIn))
		})
	})
	put(f, "[")
	f.Do(putNumber, reading.Sub(readings).Div(readingSize))
	put(f, ",")
	f.Do(putNumber, rule)
	at := take(f, len(",0],"))
	f.Store32(at, 0, truth.Shl(8).Add(chunk(",0],")))
}
