package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wasmapprove/wasmapprove/internal/signing"
)

func newVerify() *cobra.Command {
	var signers string
	cmd := &cobra.Command{
		Use:   "verify --allowed-signers FILE BUNDLE",
		Short: "Check that an allowed signer has signed a bundle",
		Long: `Check that an allowed signer has signed a bundle, and that no byte of it has
changed since. FILE is in OpenSSH's allowed_signers format.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			b, err := openWhole(args[0])
			if err != nil {
				return err
			}
			signer, err := signing.Verify(b, signers)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return printSigner(cmd.OutOrStdout(), args[0], b, signer)
		},
	}
	cmd.Flags().StringVar(&signers, "allowed-signers", "", "accept the keys in `FILE`")
	_ = cmd.MarkFlagRequired("allowed-signers")
	return cmd
}
