package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/internal/agent"
	"github.com/wasmapprove/wasmapprove/internal/agent/native"
	"github.com/wasmapprove/wasmapprove/internal/agent/setup"
	"github.com/wasmapprove/wasmapprove/internal/term"
)

func newImport() *cobra.Command {
	var scope string
	cmd := &cobra.Command{
		Use:   "import AGENT [FILE...]",
		Short: "Print an agent's own permissions as rules",
		Long: `Print an agent's own permissions as rules. AGENT is codex, claude or gemini.

It reads the given files, or else all that the agent would read here. An allow
of the project's then holds only in that project. What cannot be translated
exactly is made stricter or left out, and listed on standard error.`,
		Example: `  wasmapprove import claude > claude.rules
  wasmapprove import claude --scope project > .wasmapprove/claude.rules`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			client, err := agentOf(args[:1])
			if err != nil {
				return usageError{err}
			}
			files, err := nativeFiles(client, setup.Scope(scope), args[1:])
			if err != nil {
				return err
			}
			result, err := native.Import(client, files)
			if err != nil {
				return err
			}
			notes := term.NewPrinter(cmd.ErrOrStderr())
			for _, line := range result.Inexact {
				notes.Printf("%s %s\n", term.Yellow.Of("not exact:"), line)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), result.Rules)
			return errors.Join(err, notes.Flush())
		},
	}
	cmd.Flags().StringVar(&scope, "scope", "", "read only the files of `SCOPE`, for our layer of that name: user, project or managed")
	completeFlag(cmd, "scope", "user", "project", "managed")
	return cmd
}

// nativeFiles reads the named files, or else the client's own in one or all scopes.
func nativeFiles(client agent.Client, only setup.Scope, paths []string) (files []native.File, _ error) {
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		path, _ = filepath.Abs(path) // it was just read
		files = append(files, native.File{Path: path, Text: text})
	}
	m, err := thisMachine()
	if err != nil || len(paths) > 0 {
		return files, err
	}
	if _, err := m.Dir(client, only); only != "" && err != nil {
		return nil, usageError{err}
	}
	var looked []string
	for _, p := range m.Permissions(client) {
		if only != "" && p.Scope != only {
			continue
		}
		f := native.File{Path: p.Path, Managed: p.Scope == setup.Managed}
		if p.Scope == setup.Project && only == "" {
			f.Project = m.Workspace
		}
		if f.Text, err = os.ReadFile(p.Path); errors.Is(err, fs.ErrNotExist) {
			looked = append(looked, p.Path)
			continue
		} else if err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("found no permissions of %s in %s", client.Title(), strings.Join(looked, ", "))
	}
	return files, nil
}
