package sshsig

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"golang.org/x/crypto/ssh"
)

// FuzzVerify takes the fields of a signature and a list of signers, as verify does.
func FuzzVerify(f *testing.F) {
	key := testKey(1)
	fields := must(Sign(key, "ns", sum[:])).blob()[len(magic)+4:]
	f.Add(fields, `"a b",c* namespaces="n*,!x",valid-before="20990101Z" `+publicLine(key)+" comment\n#\n")
	f.Add(fields, `ci namespaces="*?s*" `+publicLine(key)+"\r\n* cert-authority "+publicLine(testKey(2)))
	f.Add(must(Sign(securityKey{key, 0}, "ns", sum[:])).blob()[len(magic)+4:], "ci "+publicLine(securityKey{key, 0}))
	f.Fuzz(func(t *testing.T, fields []byte, list string) {
		_, _ = Parse([]byte(list))
		sig, err := parseFields(fields)
		if err != nil || len(fields) > maxBytes/2 {
			return
		}
		checkFields(t, sig, fields)
		if bytes.Equal(sig.Key.Marshal(), key.PublicKey().Marshal()) && sig.Verify(otherSum[:]) == nil {
			t.Error("a forgery")
		}
		if signers, err := ParseSigners("f", []byte(list)); err == nil {
			checkSigners(t, signers, list, sig)
		}
	})
}

// checkFields holds a signature to the decoder of package ssh, and to its own armor.
func checkFields(t *testing.T, sig *Signature, fields []byte) {
	var want struct{ Key, Namespace, Reserved, Hash, Value string }
	if err := ssh.Unmarshal(fields, &want); err != nil || sig.Namespace != want.Namespace || sig.Hash != want.Hash ||
		string(ssh.Marshal(sig.value)) != want.Value {
		t.Errorf("got %+v, want %+v, %v", sig, want, err)
	}
	if again, err := Parse(sig.Armor()); err != nil || !bytes.Equal(again.Armor(), sig.Armor()) {
		t.Errorf("its own armor does not parse back: %v", err)
	}
}

// checkSigners wants a key to be allowed only if it is written in the list, and
// patterns to match as regular expressions do.
func checkSigners(t *testing.T, signers *Signers, list string, sig *Signature) {
	start := base64.StdEncoding.EncodeToString(sig.Key.Marshal())[:40]
	_, certified := sig.Key.(*ssh.Certificate)
	if _, err := signers.Allow(sig, time.Unix(0, 0)); err == nil && !certified && !strings.Contains(list, start) {
		t.Error("a key that is not listed is allowed")
	}
	for _, e := range signers.entries {
		if strings.ContainsFunc(e.namespaces+sig.Namespace, func(r rune) bool { return r > unicode.MaxASCII }) {
			continue // OpenSSH matches bytes
		}
		expr := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(e.namespaces))
		if got := match(e.namespaces, sig.Namespace); got != regexp.MustCompile("(?s)^"+expr+"$").MatchString(sig.Namespace) {
			t.Errorf("match(%q, %q) = %v", e.namespaces, sig.Namespace, got)
		}
	}
}
