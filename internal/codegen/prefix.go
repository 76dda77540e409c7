package codegen

import "github.com/wasmapprove/wasmapprove/internal/wasm"

// isOption is the twin of ruleset.IsOption.
func isOption(p, n wasm.Expr) wasm.Expr { return n.Gt(1).And(p.Load8(0).Eq('-')) }

// startsWith reports whether the argv of a reading starts with the pattern of a
// prefix rule, byte for byte.
func startsWith(f *wasm.Func, rule, reading wasm.Var) {
	c, argv := openRule(f, rule), listOf(reading, listArgv)
	f.ReturnIf(c.count.Gt(argv.count()), 0)
	c.eachPosition(func(i wasm.Var, position slice) {
		word := argv.at(f, i)
		f.ReturnIf(wasm.Any(word.unknown(), position.has(f, word.text(), word.len()).IsZero()), 0)
	})
	f.Return(1)
}

// resembles returns how far a reading does what a prefix rule restricts, however
// it is spelled: its words start with those that lead the pattern, and the rest
// of the pattern is there somewhere.
func resembles(f *wasm.Func, rule, reading wasm.Var) {
	c, words := openRule(f, rule), listOf(reading, listWords)
	truth := f.Let(yes)
	c.eachPosition(func(i wasm.Var, position slice) {
		f.IfElse(i.Lt(c.lead), func() {
			f.ReturnIf(i.Ge(words.count()), no)
			word := words.at(f, i)
			f.If(word.unknown(), func() {
				position.each(f, func(p, n wasm.Expr) {
					f.ReturnIf(f.Call(matchGlob, word.text(), word.len(), p, n), likely)
				})
				f.Return(no)
			})
			f.ReturnIf(position.has(f, word.text(), word.len()).IsZero(), no)
		}, func() {
			found := f.Let(no)
			position.each(f, func(p, n wasm.Expr) {
				f.Set(found, greatest(found, f.Let(f.Call(hasArgument, reading, c.lead, p, n))))
			})
			f.ReturnIf(found.Eq(no), no)
			f.Set(truth, least(truth, found))
		})
	})
	f.Return(truth)
}

// hasArgument returns how far the n bytes at p are among the arguments that
// follow the first lead words: as an option, as a bundle of options, as an
// operand, or as the value of an option.
func hasArgument(f *wasm.Func, reading, lead, p, n wasm.Var) {
	truth := f.Let(no)
	count := func(word node, skip wasm.Value) {
		f.Set(truth, greatest(truth, f.Let(f.Call(isWord, word.Var, skip, p, n))))
	}
	f.If(isOption(p.Expr, n.Expr).IsZero(), func() {
		listOf(reading, listWords).each(f, lead, func(word node) { count(word, 0) })
		eachFlag(f, reading, func(flag node) {
			name := nameLength(f, flag)
			f.If(name.Lt(flag.len()), func() { count(flag, name.Add(1)) })
		})
		f.Return(truth)
	})
	f.If(n.Eq(2).And(p.Load8(1).Eq('-')), func() { // "--" is no option
		listOf(reading, listArgv).each(f, 1, func(word node) { count(word, 0) })
		f.Return(truth)
	})
	eachFlag(f, reading, func(flag node) { count(flag, 0) })
	f.ReturnIf(wasm.Any(truth.Eq(yes), n.Eq(2), p.Load8(1).Eq('-')), truth)
	f.For(p.Add(1), p.Add(n), 1, func(letter wasm.Var) {
		f.ReturnIf(f.Call(hasLetter, reading, letter.Load8(0)).IsZero(), truth)
	})
	f.Return(yes)
}

// isWord returns how far a word, after its first skip bytes, is the n bytes at p.
func isWord(f *wasm.Func, at, skip, p, n wasm.Var) {
	word := node{at}
	text, size := word.text().Add(skip), word.len().Sub(skip)
	f.ReturnIf(word.unknown(), wasm.Select(f.Call(matchGlob, text, size, p, n), maybe, no))
	f.ReturnIf(wasm.All(size.Eq(n), f.Call(equal, text, p, n)), yes)
}

// hasLetter reports whether a reading has the short option with that letter.
func hasLetter(f *wasm.Func, reading, letter wasm.Var) {
	eachFlag(f, reading, func(flag node) {
		f.ReturnIf(flag.unknown().IsZero().And(flag.len().Eq(2)).And(isOption(flag.text(), flag.len())).And(flag.text().Load8(1).Eq(letter)), 1)
	})
}

// listsProgram returns what a host executable says of a reading: No if the rule
// is not about it, Yes if it lists the program's path, and Maybe if it does not.
func listsProgram(f *wasm.Func, rule, reading wasm.Var) {
	f.ReturnIf(listOf(reading, listProgram).empty().Or(listOf(reading, listArgv).empty()), no)
	name, path := listOf(reading, listArgv).at(f, 0), listOf(reading, listProgram).at(f, 0)
	c := openRule(f, rule)
	f.ReturnIf(c.next().has(f, name.text(), name.len()).IsZero(), no)
	f.Return(wasm.Select(c.next().has(f, path.text(), path.len()), yes, maybe))
}
