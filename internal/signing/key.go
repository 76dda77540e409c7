package signing

import (
	"bytes"
	"encoding/pem"
	"errors"
	"fmt"
	"net"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// A Keyring finds the key that a file stands for. Close it after signing.
type Keyring struct {
	// Agent is the socket of an ssh-agent, or "".
	Agent string

	// Passphrase asks for that of a key which the agent does not hold.
	Passphrase func() ([]byte, error)

	conn net.Conn
}

// Key returns the private key in a file. For a public key, a certificate or a
// locked key it turns to the agent, as ssh-keygen does.
func (k *Keyring) Key(path string) (ssh.Signer, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	key, err := k.parse(unindent(bytes.TrimPrefix(text, []byte("\ufeff"))))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// unindent undoes what pasting a key into a YAML file does to it.
func unindent(text []byte) (plain []byte) {
	for line := range bytes.Lines(text) {
		plain = append(plain, bytes.TrimLeft(line, " \t")...)
	}
	return plain
}

func (k *Keyring) parse(text []byte) (ssh.Signer, error) {
	if public, _, _, _, err := ssh.ParseAuthorizedKey(text); err == nil {
		return k.fromAgent(public)
	}
	if block, _ := pem.Decode(text); block == nil {
		return nil, errors.New("not an SSH key: want a public key, or a private one as ssh-keygen wrote it, in UTF-8 and with its line breaks")
	}
	key, err := ssh.ParsePrivateKey(text)
	locked, ok := errors.AsType[*ssh.PassphraseMissingError](err)
	switch {
	case err == nil:
		return key, nil
	case !ok:
		return nil, fmt.Errorf("not a usable SSH key (%w); for a hardware key or an encrypted PKCS #8 one, add it to ssh-agent and name its .pub file", err)
	case locked.PublicKey != nil:
		if key, err := k.fromAgent(locked.PublicKey); err == nil {
			return key, nil
		}
	}
	passphrase, err := k.Passphrase()
	if err != nil {
		return nil, err
	}
	return ssh.ParsePrivateKeyWithPassphrase(text, passphrase)
}

func (k *Keyring) fromAgent(public ssh.PublicKey) (_ ssh.Signer, err error) {
	if k.Agent == "" {
		return nil, errors.New("a public key signs through ssh-agent, and SSH_AUTH_SOCK is not set")
	}
	if k.conn, err = net.Dial("unix", k.Agent); err != nil {
		return nil, fmt.Errorf("ssh-agent: %w", err)
	}
	keys, err := agent.NewClient(k.conn).Signers()
	if err != nil {
		return nil, fmt.Errorf("ssh-agent: %w", err)
	}
	for _, key := range keys {
		if chooser, ok := key.(ssh.AlgorithmSigner); ok && bytes.Equal(key.PublicKey().Marshal(), public.Marshal()) {
			return agentKey{chooser, public}, nil
		}
	}
	return nil, errors.New("ssh-agent does not hold this key; add it with ssh-add")
}

// An agentKey has a parsed public key, where the agent's own is only bytes.
type agentKey struct {
	ssh.AlgorithmSigner
	public ssh.PublicKey
}

func (k agentKey) PublicKey() ssh.PublicKey { return k.public }

// Close leaves the agent.
func (k *Keyring) Close() error {
	if k.conn == nil {
		return nil
	}
	return k.conn.Close()
}
