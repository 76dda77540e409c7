package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wasmapprove/wasmapprove/internal/oneshot"
	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/internal/workspace"
	"github.com/wasmapprove/wasmapprove/policy"
)

type execpolicyCommand struct {
	policyFlags
	pretty, resolve bool
}

func newExecpolicy() *cobra.Command {
	c := execpolicyCommand{policyFlags: policyFlags{oneShot: true}}
	check := &cobra.Command{
		Use:   "check [flags] (--rules FILE)... [--] ARGV...",
		Short: "Match one command against prefix rules, as Codex does",
		Long: `Match one command against prefix rules, with the flags, output and exit codes
of "codex execpolicy check". Only the named files are used. Words are compared
as they are: to have a script read, use "wasmapprove check".`,
		DisableFlagParsing: true,
		RunE:               c.run,
	}
	c.register(check)
	flags := check.Flags()
	flags.Lookup("rules").Usage = "use the rules in `FILE` (repeatable)"
	flags.BoolVar(&c.pretty, "pretty", false, "indent the JSON")
	flags.BoolVar(&c.resolve, "resolve-host-executables", false, "match a program's path by its base name, where host_executable permits")
	for _, ignored := range [][2]string{{"config", "c"}, {"enable"}, {"disable"}} { // Codex's, for all its commands
		flags.StringArrayP(ignored[0], ignored[1], nil, "")
		_ = flags.MarkHidden(ignored[0])
	}

	cmd := &cobra.Command{Use: "execpolicy", Short: `Stand in for "codex execpolicy"`}
	cmd.AddCommand(check)
	return cmd
}

func (c *execpolicyCommand) run(cmd *cobra.Command, args []string) error {
	argv, err := parseLikeCodex(cmd.Flags(), args)
	switch {
	case err != nil:
		return usageError{err}
	case cmd.Flags().Changed("help"):
		return cmd.Help()
	case !c.given():
		return usagef("--rules is required")
	case len(argv) == 0:
		return usagef("a command to check is required")
	}
	oneshot.Tune()
	layers, err := c.layers(cmd.Context(), sources.ReadFiles)
	if err != nil {
		return c.failLikeCodex(cmd.ErrOrStderr(), err)
	}
	out, err := c.match(layers, argv)
	if err != nil {
		return err
	}
	_, err = cmd.OutOrStdout().Write(append(out, '\n'))
	return err
}

func (c *execpolicyCommand) match(layers []policy.Layer, argv []string) ([]byte, error) {
	p, err := policy.New(policy.Options{}, layers...)
	if err != nil {
		return nil, err
	}
	var program string
	if c.resolve {
		if program, err = absoluteProgram(argv[0]); err != nil {
			return nil, err
		}
	}
	out, err := p.MatchArgv(argv, program)
	if err != nil || !c.pretty {
		return out, err
	}
	var pretty bytes.Buffer
	err = json.Indent(&pretty, out, "", "  ")
	return pretty.Bytes(), err
}

// absoluteProgram follows no link in name, and does not search PATH for it.
func absoluteProgram(name string) (string, error) {
	var base string
	var err error
	if name == "~" || strings.HasPrefix(name, "~/") {
		base, err = os.UserHomeDir()
		name = name[1:]
	} else if !filepath.IsAbs(name) && !strings.HasPrefix(name, "/") {
		base, _, err = workspace.Find("")
	}
	if name = filepath.ToSlash(filepath.Join(base, name)); strings.HasSuffix(name, "/") {
		return "", err // the root has no base name
	}
	return name, err
}

// parseLikeCodex sets flags from args and returns the command. Unlike pflag, it
// takes the first word that is not a known flag as the start of the command,
// even if it starts with a dash.
func parseLikeCodex(flags *pflag.FlagSet, args []string) (argv []string, err error) {
	for _, arg := range args {
		if !utf8.ValidString(arg) {
			return nil, fmt.Errorf("argument %q is not UTF-8", arg)
		}
	}
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		flag, value, attached := lookupFlag(flags, args[0])
		switch {
		case flag == nil:
			return args, nil
		case flag.NoOptDefVal != "" && attached:
			return nil, fmt.Errorf("--%s takes no value", flag.Name)
		case flag.NoOptDefVal != "" && flag.Changed:
			return nil, fmt.Errorf("--%s is given twice", flag.Name)
		case flag.NoOptDefVal != "":
			value = flag.NoOptDefVal
		case !attached && len(args) > 1 && !strings.HasPrefix(args[1], "--"):
			args = args[1:]
			value = args[0]
		}
		if value == "" {
			return nil, fmt.Errorf("--%s needs a value", flag.Name)
		}
		if err := flags.Set(flag.Name, value); err != nil {
			return nil, err
		}
	}
	return args[min(1, len(args)):], nil
}

// lookupFlag reads --name, --name=value or -n.
func lookupFlag(flags *pflag.FlagSet, arg string) (flag *pflag.Flag, value string, attached bool) {
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		name, value, attached := strings.Cut(long, "=")
		return flags.Lookup(name), value, attached
	}
	if len(arg) == 2 && arg[0] == '-' {
		return flags.ShorthandLookup(arg[1:]), "", false
	}
	return nil, "", false
}

// failLikeCodex reports a file that did not load in the form that Codex uses.
func (c *execpolicyCommand) failLikeCodex(w io.Writer, err error) error {
	verb, path := "parse", ""
	if e, ok := errors.AsType[*sources.ReadError](err); ok {
		verb, path, err = "read", e.Path, e.Err
	} else if e, ok := errors.AsType[*sources.CompileError](err); ok {
		path = c.asGiven(e.File)
	} else {
		return err
	}
	detail := strings.ReplaceAll(term.EscapeLines(err.Error()), "\n", "\n    ")
	fmt.Fprintf(w, "Error: failed to %s policy at %s\n\nCaused by:\n    %s\n", verb, term.Escape(path), detail)
	return exitFailure
}

// asGiven returns the argument of --rules that names file, or else them all.
func (c *execpolicyCommand) asGiven(file string) string {
	for _, path := range c.rules {
		if filepath.Clean(path) == filepath.Clean(file) {
			return path
		}
	}
	return strings.Join(c.rules, ", ")
}
