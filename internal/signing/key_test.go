package signing

import (
	"crypto/ed25519"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
)

func TestKeyAsPeopleSaveIt(t *testing.T) {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	block, err := ssh.MarshalPrivateKey(private, "José's")
	if err != nil {
		t.Fatal(err)
	}
	clean := string(pem.EncodeToMemory(block))
	for name, c := range map[string]struct{ text, problem string }{
		"clean":            {text: clean},
		"from Windows":     {text: "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")},
		"no final newline": {text: strings.TrimSpace(clean)},
		"indented":         {text: strings.ReplaceAll("\n"+clean, "\n", "\n  ")},
		"on one line":      {strings.ReplaceAll(clean, "\n", " "), "with its line breaks"},
		"in UTF-16":        {strings.Join(strings.Split(clean, ""), "\x00"), "in UTF-8"},
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		switch key, err := new(Keyring).Key(path); {
		case err != nil && (c.problem == "" || !strings.Contains(err.Error(), c.problem)):
			t.Errorf("%s: %v", name, err)
		case err == nil && (c.problem != "" || !strings.HasSuffix(string(key.PublicKey().Marshal()), string(private[ed25519.SeedSize:]))):
			t.Errorf("%s: got %s", name, ssh.FingerprintSHA256(key.PublicKey()))
		}
	}
}
