package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wasmapprove/wasmapprove/internal/spell"
)

// A usageError is a fault in the command line, found by the command itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// A failure is any other error of a command. Errors that are not marked so come
// from cobra, and are about usage too.
type failure struct{ error }

// markFailures wraps the errors of cmd and the commands below it.
func markFailures(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			err := run(cmd, args)
			_, usage := errors.AsType[usageError](err)
			if _, silent := errors.AsType[exitCode](err); err == nil || usage || silent {
				return err
			}
			return failure{err}
		}
	} else if cmd.HasSubCommands() {
		cmd.RunE = needSubcommand // cobra would print help, and succeed
	}
	for _, sub := range cmd.Commands() {
		markFailures(sub)
	}
}

func needSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usagef("unknown command %q for %q", args[0], cmd.CommandPath())
	}
	return usagef("%q needs a command", cmd.CommandPath())
}

// describeUsage puts a fault in the command line in the user's terms, and says what cmd takes.
func describeUsage(cmd *cobra.Command, err error) string {
	text := strings.ReplaceAll(strings.TrimSpace(err.Error()), "\n\t", "\n  ") // cobra's suggestions
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		text = fmt.Sprintf("--%s: %v", bad.GetFlag().Name, bad.Unwrap())
		if errors.Is(err, strconv.ErrSyntax) && bad.GetFlag().Value.Type() != "bool" {
			text = fmt.Sprintf("--%s: %q is not a whole number", bad.GetFlag().Name, bad.GetValue())
		}
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if hint := hintForFlag(cmd, "--"+unknown.GetSpecifiedName()); hint != "" {
			text += "\n  hint: " + hint
		}
	}
	if !cmd.HasSubCommands() {
		text += "\nUsage: " + cmd.UseLine()
	}
	return fmt.Sprintf("%s\nRun '%s --help' for more.", text, cmd.CommandPath())
}

func hintForFlag(cmd *cobra.Command, unknown string) string {
	if words := cmd.Flags().Args(); len(words) > 1 && strings.Contains(cmd.Use, "ARGV") {
		return "if it is a flag of " + words[0] + ", put -- before the command's words"
	}
	var known []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { known = append(known, "--"+f.Name) })
	return spell.Suggest(unknown, known...)
}
