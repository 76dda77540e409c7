package main

import (
	"crypto/ed25519"
	"encoding/pem"
	"os"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/crypto/ssh"
)

// keygen is the script command "keygen NAME [PASSPHRASE]". It writes a new key to
// NAME and NAME.pub, and an allowed_signers file for it to NAME.signers.
func keygen(ts *testscript.TestScript, _ bool, args []string) {
	_, key, err := ed25519.GenerateKey(nil)
	ts.Check(err)
	block, err := ssh.MarshalPrivateKey(key, "")
	if len(args) > 1 {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(args[1]))
	}
	ts.Check(err)
	public, err := ssh.NewPublicKey(key.Public())
	ts.Check(err)
	line, path := ssh.MarshalAuthorizedKey(public), ts.MkAbs(args[0])
	ts.Check(os.WriteFile(path, pem.EncodeToMemory(block), 0o600))
	ts.Check(os.WriteFile(path+".pub", line, 0o600))
	ts.Check(os.WriteFile(path+".signers", append([]byte(args[0]+"@example.com "), line...), 0o600))
}
