package sshsig

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func testKey(seed byte) ssh.Signer {
	return must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))))
}

func publicLine(key ssh.Signer) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key.PublicKey())))
}

var sum, otherSum = sha256.Sum256([]byte("message")), sha256.Sum256([]byte("another"))

func TestRoundTrip(t *testing.T) {
	for _, key := range []ssh.Signer{
		testKey(1),
		securityKey{testKey(1), 0},
		securityKey{must(ssh.NewSignerFromKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)))), 1},
		must(ssh.NewSignerFromKey(must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)))),
		must(ssh.NewSignerFromKey(must(rsa.GenerateKey(rand.Reader, 2048)))),
	} {
		text := must(Sign(key, "ns", sum[:])).Armor()
		sig := must(Parse(append([]byte(bom), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...)))
		if sig.Verify(sum[:]) != nil || sig.Verify(otherSum[:]) == nil || !bytes.Equal(sig.Armor(), text) {
			t.Errorf("%s: the signature does not survive, or fits another message", key.PublicKey().Type())
		}
		if sig.Namespace = "other"; sig.Verify(sum[:]) == nil {
			t.Error("the signature fits another namespace")
		}
	}
}

// securityKey signs as a FIDO token does, with the flag for a touch or without.
type securityKey struct {
	inner ssh.Signer
	flags byte
}

func (k securityKey) PublicKey() ssh.PublicKey {
	var name []byte
	fields, _ := cutFields(k.inner.PublicKey().Marshal(), &name)
	head := appendFields(nil, []byte("sk-"+string(name)+"@openssh.com"))
	return must(ssh.ParsePublicKey(appendFields(append(head, fields...), []byte("ssh:"))))
}

func (k securityKey) Sign(random io.Reader, message []byte) (*ssh.Signature, error) {
	site, sum, rest := sha256.Sum256([]byte("ssh:")), sha256.Sum256(message), []byte{k.flags, 0, 0, 0, 7}
	value := must(k.inner.Sign(random, slices.Concat(site[:], rest, sum[:])))
	return &ssh.Signature{Format: k.PublicKey().Type(), Blob: value.Blob, Rest: rest}, nil
}

func TestSHA1IsRefused(t *testing.T) {
	key := must(ssh.NewSignerFromKey(must(rsa.GenerateKey(rand.Reader, 2048))))
	sig := &Signature{Key: key.PublicKey(), Namespace: "ns", Hash: SHA256}
	sig.value = *must(key.(ssh.AlgorithmSigner).SignWithAlgorithm(rand.Reader, sig.signed(sum[:]), ssh.KeyAlgoRSA))
	if err := sig.Verify(sum[:]); err == nil || !strings.Contains(err.Error(), "SHA-1") {
		t.Errorf("got %v", err)
	}
}

func TestAllow(t *testing.T) {
	key, authority := testKey(1), testKey(2)
	now := time.Date(2030, 6, 15, 12, 0, 0, 0, time.UTC)
	certified := func(by ssh.Signer, until time.Time) ssh.PublicKey {
		cert := &ssh.Certificate{Key: key.PublicKey(), CertType: ssh.UserCert, ValidPrincipals: []string{"ci@example.com"}, ValidBefore: uint64(until.Unix())}
		must(0, cert.SignCert(rand.Reader, by))
		return cert
	}
	plain, cert := key.PublicKey(), certified(authority, now.Add(time.Hour))
	forged := certified(key, now.Add(time.Hour)).(*ssh.Certificate)
	forged.SignatureKey = authority.PublicKey()
	for _, c := range []struct {
		file string
		key  ssh.PublicKey
		want string
	}{
		{"ci KEY a comment", plain, "ok ci"},
		{bom + "# signers\r\n\r\n  other CA\r\n\"the ci\"\tKEY", plain, "ok the ci"},
		{"ci CA", plain, "unknown signer"},
		{`ci namespaces="git,n?" KEY`, plain, "ok ci"},
		{`ci namespaces="git" KEY`, plain, "f:1: the key may not sign"},
		{`ci namespaces="*,!ns" KEY`, plain, "may not sign"},
		{"a namespaces=\"git\" KEY\nb KEY", plain, "ok b"},
		{`ci valid-after="20300101",VALID-BEFORE="203006151201Z" KEY`, plain, "ok ci"},
		{`ci valid-before="20300615115959Z" KEY`, plain, "expired"},
		{`ci valid-after="20310101" KEY`, plain, "not valid until"},
		{`ci valid-after="2031" KEY`, plain, "not a time"},
		{`ci valid-before="20200101",valid-before="20990101" KEY`, plain, "there twice"},
		{"!ci KEY", plain, "under no name"},
		{"ci,!* KEY", plain, "under no name"},
		{"*@example.com,!ci@* KEY", plain, "ok *@example.com"},
		{`ci no-such KEY`, plain, "f:1: unknown option"},
		{"ci KEY\nKEY", plain, "f:2: want a name"},
		{"# nobody", plain, "names no signer"},
		{"ci cert-authority KEY", plain, "unknown signer"},
		{"*@example.com cert-authority CA", cert, "ok ci@example.com"},
		{"*@example.com CA", cert, "unknown signer"},
		{"*@example.com,!ci@* cert-authority CA", cert, "not a user's"},
		{"* cert-authority CA", certified(authority, now.Add(-time.Hour)), "expired"},
		{"* cert-authority CA", forged, "does not verify"},
	} {
		var principal string
		signers, err := ParseSigners("f", []byte(strings.NewReplacer("KEY", publicLine(key), "CA", publicLine(authority)).Replace(c.file)))
		if err == nil {
			principal, err = signers.Allow(&Signature{Key: c.key, Namespace: "ns"}, now)
		}
		got := "ok " + principal
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.file, got, c.want)
		}
	}
}
