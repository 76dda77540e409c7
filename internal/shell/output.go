package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// printed returns what is known of the output of the statement just read.
func (r *reader) printed(stmt *syntax.Stmt) word {
	if _, ok := stmt.Cmd.(*syntax.CallExpr); !ok || r.err != nil {
		return unknown
	}
	for _, rd := range stmt.Redirs {
		if rd.Op != syntax.Hdoc && rd.Op != syntax.DashHdoc && rd.Op != syntax.WordHdoc && (rd.N == nil || rd.N.Value != "2" || rd.Op == syntax.DplOut) {
			return unknown
		}
	}
	return r.output(&r.last)
}

// output returns what is known of the output of the command just scanned.
func (r *reader) output(c *call) word {
	if len(c.words) == 0 || c.words[0].glob || r.definition(c.words[0].text) != nil {
		return unknown
	}
	name, args := c.words[0].text, c.words[1:]
	if strings.Contains(name, "/") && inSystemDir(name) {
		name = name[strings.LastIndexByte(name, '/')+1:]
	}
	switch name {
	case "echo":
		return r.echoed(args)
	case "printf":
		return r.formatted(args)
	case "cat", "tee":
		if c.in != nil && c.in.fed && c.in.own && (len(args) == 0 || name == "tee" || len(args) == 1 && args[0].is("-")) {
			return c.in.text
		}
	case "pwd":
		if len(args) == 0 && len(c.state.dirs) == 1 {
			return c.state.dirs[0]
		}
	case "mktemp":
		if r.reassigned&inheritedTmpdir == 0 && len(c.env) == 0 {
			return temporary(args)
		}
	case "which", "command":
		if n := len(args); n > 0 && !args[n-1].glob && (name == "which" && n == 1 || n == 2 && args[0].is("-v")) {
			return joinWords("/", unknown, args[n-1])
		}
	case "find":
		if sc := &r.scan; sc.spec.name == "find" && len(sc.operands) <= 1 && !slices.ContainsFunc(args, word.mayBeOption) &&
			!sc.hasAny("-printf", "-ls", "-exec", "-execdir", "-ok", "-okdir", "-help", "--help", "-version", "--version") {
			return sc.found()[0]
		}
	}
	return unknown
}

// unsure returns a word for text that may not be exactly what is printed.
func unsure(text string) word { return word{text: escape(text) + unknownText, glob: true, split: true} }

func (r *reader) echoed(args []word) word {
	end, portable := "\n", true
	for len(args) > 0 && !args[0].glob && len(args[0].text) > 1 && args[0].text[0] == '-' && strings.Trim(args[0].text[1:], "neE") == "" {
		if strings.Contains(args[0].text, "n") {
			end = ""
		}
		args, portable = args[1:], r.dialect != posix
	}
	line := joinWords(" ", args...)
	switch text := line.spelled(unknownExpansion); {
	case strings.Contains(text, `\`): // which some shells decode
		text, _ = decodeEscapes(text)
		return unsure(text + end)
	case !portable, slices.ContainsFunc(args, func(w word) bool { return w.many }), len(args) > 0 && args[0].mayBeOption():
		return unsure(text + end)
	}
	return line.with(line.text + end)
}

// formatted returns what printf prints, for a format with no verb but %s.
func (r *reader) formatted(args []word) word {
	if len(args) == 0 || args[0].glob || strings.HasPrefix(args[0].text, "-") || slices.ContainsFunc(args, func(w word) bool { return w.many }) {
		return unknown
	}
	format, exact := decodeEscapes(args[0].text)
	pieces := strings.Split(format, "%s")
	if strings.Count(format, "%") != len(pieces)-1 {
		return unsure(format + "\n" + joinWords("\n", args[1:]...).spelled(unknownExpansion) + "\n")
	}
	var out []word
	for args = args[1:]; r.spend(len(format) + wordCost*len(pieces)); {
		for i, piece := range pieces {
			if i > 0 && len(args) > 0 {
				out, args = append(out, args[0]), args[1:]
			}
			out = append(out, word{text: piece})
		}
		if len(args) == 0 || len(pieces) == 1 {
			break
		}
	}
	all := joinWords("", out...)
	if !exact {
		return unsure(all.spelled(unknownExpansion))
	}
	return all
}

// temporary returns the path that mktemp makes.
func temporary(args []word) word {
	made := word{text: "/tmp/tmp.*", glob: true, blankless: true}
	inTmp := false
	for _, arg := range args {
		switch {
		case arg.glob:
			return unknown
		case listed("-d -q -u -t -dt --directory", arg.text):
			inTmp = inTmp || strings.HasSuffix(arg.text, "t")
		case strings.ContainsAny(arg.text, blanks), strings.HasPrefix(arg.text, "-"), inTmp && strings.Contains(arg.text, "/"):
			return unknown
		case !inTmp:
			made.text = escape(arg.text[:max(0, strings.Index(arg.text, "XXX"))]) + "?*"
		}
	}
	return made
}
