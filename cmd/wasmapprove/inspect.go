package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/abi"
	"github.com/wasmapprove/wasmapprove/internal/signing"
	"github.com/wasmapprove/wasmapprove/internal/term"
	"github.com/wasmapprove/wasmapprove/policy"
)

// An inspection is what a bundle says of itself.
type inspection struct {
	Name    string          `json:"name"`
	Version uint64          `json:"version"`
	Digest  string          `json:"digest"`
	ABI     int             `json:"abi"`
	Signer  *signing.Signer `json:"signer"`
	Hooks   []inspectedHook `json:"hooks"`
	Rules   []inspectedRule `json:"rules"`
}

type inspectedRule struct {
	abi.Rule
	Source string `json:"source"`
}

type inspectedHook struct {
	inspectedRule
	Module string `json:"module,omitempty"` // its digest
	Size   int    `json:"size,omitempty"`
}

func newInspect() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect BUNDLE",
		Short: "Show what a bundle holds, without its sources",
		Long: `Show a bundle's name, version, digest, ABI, signer, hooks and rules.

A signature is checked against its own key. Whether that key is one to trust is
for "wasmapprove verify" to say.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := inspect(args[0])
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd.OutOrStdout(), in)
			}
			return in.print(cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func inspect(path string) (*inspection, error) {
	b, err := openWhole(path)
	if err != nil {
		return nil, err
	}
	in := &inspection{Name: b.Name, Version: b.Version, Digest: b.Digest.String(), ABI: abi.Version,
		Hooks: []inspectedHook{}, Rules: []inspectedRule{}}
	if signer, err := signing.Identify(b); err == nil {
		in.Signer = &signer
	} else if !errors.Is(err, signing.ErrUnsigned) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	p, err := policy.New(policy.Options{}, policy.Layer{Name: path, Bundle: b}) // it loads no other ABI
	if err != nil {
		return nil, err
	}
	defer p.Close()
	rules, err := p.Rules()
	in.Rules = slices.Grow(in.Rules, len(rules))
	for _, r := range rules {
		if r.Kind != abi.Hook {
			in.Rules = append(in.Rules, inspectedRule{r, r.Source()})
			continue
		}
		hook := inspectedHook{inspectedRule: inspectedRule{r, r.Source()}}
		if h := b.FindHook(r.ID); h.Size > 0 {
			hook.Module, hook.Size = h.Digest.String(), h.Size
		}
		in.Hooks = append(in.Hooks, hook)
	}
	return in, err
}

func (in *inspection) print(w io.Writer) error {
	p := term.NewPrinter(w)
	name, signer := in.Name, "none"
	if name == "" {
		name = "none"
	}
	if in.Signer != nil {
		signer = in.Signer.String()
	}
	p.Printf("name     %s\nversion  %d\ndigest   %s\nABI      %d\nsigner   %s\n", name, in.Version, in.Digest, in.ABI, signer)
	p.Printf("\n%s\n", term.Bold.Of(count(len(in.Hooks), "hook")))
	for _, h := range in.Hooks {
		h.print(p)
		if h.Module != "" {
			p.Printf("      module %s, %s\n", h.Module, count(h.Size, "byte"))
		}
	}
	p.Printf("\n%s\n", term.Bold.Of(count(len(in.Rules), "rule")))
	for _, r := range in.Rules {
		r.print(p)
	}
	return p.Flush()
}

func (r *inspectedRule) print(p *term.Printer) {
	p.Printf("  %s  %s\n", term.Cyan.Of(r.Source), declaration(&r.Rule))
	if r.Justification != "" {
		p.Printf("      %s\n", term.Dim.Of(r.Justification))
	}
}

// declaration returns what a rule means, in the notation of the rules language.
func declaration(r *abi.Rule) string {
	var args []string
	if r.ID != "" {
		args = append(args, fmt.Sprintf("%q", r.ID))
	}
	if r.When != "" && r.When != "all_of()" {
		args = append(args, r.When)
	}
	if r.Kind == abi.PrefixRule {
		args = append(args, "["+positions(r.Pattern)+"]")
	} else if len(r.Pattern) > 0 {
		args = append(args, positions(r.Pattern))
	}
	if r.Kind == abi.Hook && r.Decision == abi.Forbidden {
		args = append(args, `"deny"`)
	} else if r.Decision != abi.Unmatched {
		args = append(args, fmt.Sprintf("%q", r.Decision))
	}
	if r.Event == abi.PreToolUse {
		args = append(args, fmt.Sprintf("event=%q", r.Event))
	}
	if r.BypassSandbox && r.Kind != abi.PrefixRule {
		args = append(args, "bypass_sandbox=True")
	}
	return string(r.Kind) + "(" + strings.Join(args, ", ") + ")"
}

func positions(pattern [][]string) string {
	texts := make([]string, len(pattern))
	for i, words := range pattern {
		if texts[i] = starlarkList(words); len(words) == 1 {
			texts[i] = strings.TrimSuffix(strings.TrimPrefix(texts[i], "["), "]")
		}
	}
	return strings.Join(texts, ", ")
}
