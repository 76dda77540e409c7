package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	xterm "golang.org/x/term"

	"github.com/wasmapprove/wasmapprove/bundle"
	"github.com/wasmapprove/wasmapprove/internal/atomicfile"
	"github.com/wasmapprove/wasmapprove/internal/signing"
	"github.com/wasmapprove/wasmapprove/internal/sources"
	"github.com/wasmapprove/wasmapprove/internal/term"
)

type signCommand struct{ key, signature string }

func newSign() *cobra.Command {
	var c signCommand
	cmd := &cobra.Command{
		Use:   "sign --key FILE BUNDLE",
		Short: "Sign a bundle with an SSH key",
		Long: `Sign a bundle with an SSH key, in place of any signature that it has.

FILE is a private key, or the public key or certificate of one that ssh-agent
holds. The signature is in the format of "ssh-keygen -Y sign", in the namespace
wasmapprove, and covers every other byte of the file.`,
		Example: "  wasmapprove sign --key ~/.ssh/id_ed25519 policy.wasm",
		Args:    cobra.ExactArgs(1),
		RunE:    c.run,
	}
	cmd.Flags().StringVar(&c.key, "key", "", "sign with the key in `FILE`")
	cmd.Flags().StringVar(&c.signature, "signature", "", "attach the signature in `FILE`, which ssh-keygen made of the unsigned bundle")
	cmd.MarkFlagsOneRequired("key", "signature")
	cmd.MarkFlagsMutuallyExclusive("key", "signature")
	return cmd
}

func (c *signCommand) run(cmd *cobra.Command, args []string) error {
	b, err := openWhole(args[0])
	if err != nil {
		return err
	}
	signed, err := c.sign(b)
	if err != nil {
		return err
	}
	if b, err = bundle.Open(signed); err != nil {
		return fmt.Errorf("%s: with a signature, the %w", args[0], err)
	}
	signer, err := signing.Identify(b)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(args[0], signed, 0o644); err != nil {
		return err
	}
	return printSigner(cmd.OutOrStdout(), args[0], b, signer)
}

func printSigner(w io.Writer, path string, b *bundle.Bundle, signer signing.Signer) error {
	p := term.NewPrinter(w)
	p.Printf("%s: %s, signed by %s\n", path, release(b), signer)
	return p.Flush()
}

func (c *signCommand) sign(b *bundle.Bundle) ([]byte, error) {
	if c.signature != "" {
		return signing.Attach(b, c.signature)
	}
	keyring := signing.Keyring{Agent: os.Getenv("SSH_AUTH_SOCK"), Passphrase: c.askPassphrase}
	defer keyring.Close()
	key, err := keyring.Key(c.key)
	if err != nil {
		return nil, err
	}
	return signing.Sign(b, key)
}

func (c *signCommand) askPassphrase() ([]byte, error) {
	if !term.IsTerminal(os.Stdin) {
		return nil, errors.New("the key has a passphrase, and there is no terminal to ask at; add it to ssh-agent")
	}
	fmt.Fprintf(os.Stderr, "Passphrase for %s: ", term.Escape(c.key))
	defer fmt.Fprintln(os.Stderr)
	return xterm.ReadPassword(int(os.Stdin.Fd()))
}

// openWhole opens a bundle, and checks the modules of its hooks too.
func openWhole(path string) (*bundle.Bundle, error) {
	b, err := sources.Loader{}.Open(path)
	if err != nil {
		return nil, err
	}
	if err := b.CheckHooks(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

// release returns "acme version 7", or as much of that as b has.
func release(b *bundle.Bundle) string {
	if b.Name == "" {
		return fmt.Sprint("version ", b.Version)
	}
	return fmt.Sprint(b.Name, " version ", b.Version)
}
