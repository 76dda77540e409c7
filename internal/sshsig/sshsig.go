// Package sshsig makes and checks signatures in the format of `ssh-keygen -Y`
// (PROTOCOL.sshsig in OpenSSH), and reads its allowed_signers files.
//
// It works on the hash of a message, which a caller may be able to get cheaply.
package sshsig

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

const (
	magic   = "SSHSIG"
	version = 1

	begin, end = "-----BEGIN SSH SIGNATURE-----", "-----END SSH SIGNATURE-----"
	lineLength = 70

	// maxBytes bounds a signature, with room for a certificate.
	maxBytes = 64 << 10
)

// The hashes that a signature may be over.
const (
	SHA256 = "sha256"
	SHA512 = "sha512"
)

// ErrInvalid says that a signature was not made by its key, for that message.
var ErrInvalid = errors.New("the signature does not match the content")

// A Signature says who signed what. Nothing in it is true until it is verified.
type Signature struct {
	Key       ssh.PublicKey
	Namespace string
	Hash      string // SHA256 or SHA512

	value ssh.Signature
}

// Sign signs the message whose SHA-256 is sum.
func Sign(signer ssh.Signer, namespace string, sum []byte) (*Signature, error) {
	s := &Signature{Key: signer.PublicKey(), Namespace: namespace, Hash: SHA256}
	var value *ssh.Signature
	var err error
	if chooser, ok := signer.(ssh.AlgorithmSigner); ok && Plain(s.Key).Type() == ssh.KeyAlgoRSA {
		value, err = chooser.SignWithAlgorithm(rand.Reader, s.signed(sum), ssh.KeyAlgoRSASHA512)
	} else {
		value, err = signer.Sign(rand.Reader, s.signed(sum))
	}
	if err != nil {
		return nil, err
	}
	s.value = *value
	return s, s.Verify(sum)
}

// Verify checks that s.Key signed the message that has this sum under s.Hash.
func (s *Signature) Verify(sum []byte) error {
	if s.value.Format == ssh.KeyAlgoRSA || s.value.Format == "ssh-dss" {
		return fmt.Errorf("a signature of type %s rests on SHA-1, and is not accepted", s.value.Format)
	}
	key, verify := Plain(s.Key), ssh.PublicKey.Verify
	if isSecurityKey(key.Type()) {
		verify = verifySecurityKey
	}
	if verify(key, s.signed(sum), &s.value) != nil {
		return ErrInvalid
	}
	return nil
}

func isSecurityKey(keyType string) bool { return strings.HasPrefix(keyType, "sk-") }

// verifySecurityKey follows PROTOCOL.u2f. Package ssh would insist that the key was
// touched, as for logging in, which ssh-keygen does not.
func verifySecurityKey(key ssh.PublicKey, message []byte, value *ssh.Signature) error {
	const flagsAndCounter = 5
	public, ok := key.(ssh.CryptoPublicKey)
	if !ok || value.Format != key.Type() || len(value.Rest) != flagsAndCounter {
		return ErrInvalid
	}
	inner, err := ssh.NewPublicKey(public.CryptoPublicKey())
	if err != nil {
		return err
	}
	var application []byte // the key's last field
	for rest := key.Marshal(); len(rest) > 0; {
		rest, _ = cutFields(rest, &application)
	}
	site, sum := sha256.Sum256(application), sha256.Sum256(message)
	return inner.Verify(slices.Concat(site[:], value.Rest, sum[:]), &ssh.Signature{Format: inner.Type(), Blob: value.Blob})
}

// signed returns what the key is applied to.
func (s *Signature) signed(sum []byte) []byte {
	return appendFields([]byte(magic), []byte(s.Namespace), nil, []byte(s.Hash), sum)
}

// Plain returns the key of a certificate, and any other key as it is.
func Plain(key ssh.PublicKey) ssh.PublicKey {
	if cert, ok := key.(*ssh.Certificate); ok {
		return cert.Key
	}
	return key
}

func (s *Signature) blob() []byte {
	value := append(appendFields(nil, []byte(s.value.Format), s.value.Blob), s.value.Rest...)
	head := binary.BigEndian.AppendUint32([]byte(magic), version)
	return appendFields(head, s.Key.Marshal(), []byte(s.Namespace), nil, []byte(s.Hash), value)
}

// Armor returns s as ssh-keygen would write it.
func (s *Signature) Armor() []byte {
	text := []byte(begin + "\n")
	for line := range slices.Chunk(base64.StdEncoding.AppendEncode(nil, s.blob()), lineLength) {
		text = append(append(text, line...), '\n')
	}
	return append(text, end+"\n"...)
}

// Parse reads an armored signature.
func Parse(text []byte) (*Signature, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("the signature is over the limit of %d KiB", maxBytes>>10)
	}
	body, begins := bytes.CutPrefix(bytes.TrimSpace(bytes.TrimPrefix(text, []byte(bom))), []byte(begin))
	body, ends := bytes.CutSuffix(body, []byte(end))
	blob, err := base64.StdEncoding.AppendDecode(nil, body)
	blob, marked := bytes.CutPrefix(blob, []byte(magic))
	if !begins || !ends || err != nil || !marked || len(blob) < 4 {
		return nil, errors.New("not an SSH signature")
	}
	if v := binary.BigEndian.Uint32(blob); v != version {
		return nil, fmt.Errorf("the signature has the unknown version %d", v)
	}
	return parseFields(blob[4:])
}

func parseFields(blob []byte) (*Signature, error) {
	var key, namespace, reserved, hash, value, format []byte
	s := new(Signature)
	rest, ok := cutFields(blob, &key, &namespace, &reserved, &hash, &value)
	if ok = ok && len(rest) == 0; ok {
		s.value.Rest, ok = cutFields(value, &format, &s.value.Blob)
	}
	s.Namespace, s.Hash, s.value.Format = string(namespace), string(hash), string(format)
	// Only a security key signs more: its flags and its counter.
	if !ok || len(s.value.Rest) > 0 && !isSecurityKey(s.value.Format) {
		return nil, errors.New("the signature is malformed")
	}
	if s.Hash != SHA256 && s.Hash != SHA512 {
		return nil, fmt.Errorf("the signature uses the unknown hash %.32q", s.Hash)
	}
	var err error
	if s.Key, err = ssh.ParsePublicKey(key); err != nil {
		return nil, fmt.Errorf("the signature's key: %w", err)
	}
	return s, nil
}

func appendFields(b []byte, fields ...[]byte) []byte {
	for _, f := range fields {
		b = append(binary.BigEndian.AppendUint32(b, uint32(len(f))), f...)
	}
	return b
}

func cutFields(b []byte, fields ...*[]byte) (rest []byte, ok bool) {
	for _, f := range fields {
		if len(b) < 4 || uint64(binary.BigEndian.Uint32(b)) > uint64(len(b)-4) {
			return nil, false
		}
		n := 4 + int(binary.BigEndian.Uint32(b))
		*f, b = b[4:n], b[n:]
	}
	return b, true
}
