package sshsig

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

const bom = "\ufeff"

// Signers is an allowed_signers file.
type Signers struct {
	name    string
	entries []entry
}

// An entry is one line. Its lists of patterns have commas between them.
type entry struct {
	line       int
	principals string
	key        []byte

	authority     bool
	namespaces    string
	after, before time.Time
}

// ParseSigners reads an allowed_signers file. One bad line is an error.
func ParseSigners(name string, text []byte) (*Signers, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s: the file is not UTF-8 text", name)
	}
	s := &Signers{name: name}
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	for i, line := range strings.Split(lines, "\n") {
		if line = strings.TrimSpace(strings.TrimPrefix(line, bom)); line == "" || line[0] == '#' {
			continue
		}
		e := entry{line: i + 1, namespaces: "*"}
		if err := e.parse(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, e.line, err)
		}
		s.entries = append(s.entries, e)
	}
	if len(s.entries) == 0 {
		return nil, fmt.Errorf("%s names no signer", name)
	}
	return s, nil
}

func (e *entry) parse(line string) error {
	var rest string
	if quoted, ok := strings.CutPrefix(line, `"`); ok {
		e.principals, rest, _ = strings.Cut(quoted, `"`)
	} else if i := strings.IndexAny(line, " \t"); i > 0 {
		e.principals, rest = line[:i], line[i:]
	}
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(rest))
	if err != nil || e.principals == "" {
		return errors.New("want a name, any options, and a public key, as in: ci@example.com ssh-ed25519 AAAA")
	}
	e.key = key.Marshal()
	seen := map[string]bool{}
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		if name = strings.ToLower(name); seen[name] {
			return fmt.Errorf("the option %s is there twice", name)
		}
		if err := e.set(name, value); err != nil {
			return err
		}
		seen[name] = true
	}
	return nil
}

func (e *entry) set(name, quoted string) (err error) {
	switch value := strings.Trim(quoted, `"`); {
	case name == "cert-authority" && quoted == "":
		e.authority = true
	case name == "namespaces":
		e.namespaces = value
	case name == "valid-after":
		e.after, err = parseTime(value)
	case name == "valid-before":
		e.before, err = parseTime(value)
	default:
		err = fmt.Errorf("unknown option %.64q; there are cert-authority, namespaces, valid-after and valid-before", name)
	}
	return err
}

// parseTime reads a local time, or one in UTC if it ends in Z.
func parseTime(text string) (time.Time, error) {
	const layout = "20060102150405"
	digits, zone := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "Z"), "UTC"), time.Local
	if len(digits) < len(text) {
		zone = time.UTC
	}
	if n := len(digits); n == 8 || n == 12 || n == 14 {
		if t, err := time.ParseInLocation(layout[:n], digits, zone); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.32q is not a time; want YYYYMMDD[HHMM[SS]][Z]", text)
}

// Allow returns the name under which the key of sig may sign in its namespace at
// that time. It does not verify sig.
func (s *Signers) Allow(sig *Signature, now time.Time) (principal string, err error) {
	own := sig.Key.Marshal()
	cert, _ := sig.Key.(*ssh.Certificate)
	for _, e := range s.entries {
		certifies := e.authority && cert != nil && bytes.Equal(e.key, cert.SignatureKey.Marshal())
		if !certifies && (e.authority || !bytes.Equal(e.key, own)) {
			continue
		}
		if principal, err = e.principals, e.permits(sig.Namespace, now); err == nil && certifies {
			principal, err = e.certified(cert, now)
		}
		if err == nil {
			return principal, nil
		}
		err = fmt.Errorf("%s:%d: %w", s.name, e.line, err)
	}
	if err == nil {
		err = fmt.Errorf("unknown signer: %s does not list the key %s", s.name, ssh.FingerprintSHA256(Plain(sig.Key)))
	}
	return "", err
}

func (e *entry) permits(namespace string, now time.Time) error {
	switch {
	case !matchesSome(e.principals):
		return errors.New("the key may sign under no name")
	case !matchList(e.namespaces, namespace):
		return fmt.Errorf("the key may not sign in the namespace %q", namespace)
	case now.Before(e.after):
		return fmt.Errorf("the key is not valid until %s", e.after.Format(time.RFC3339))
	case !e.before.IsZero() && now.After(e.before):
		return fmt.Errorf("the key expired at %s", e.before.Format(time.RFC3339))
	}
	return nil
}

// certified returns a principal of cert that the authority may vouch for.
func (e *entry) certified(cert *ssh.Certificate, now time.Time) (string, error) {
	i := slices.IndexFunc(cert.ValidPrincipals, func(p string) bool { return matchList(e.principals, p) })
	if i < 0 || cert.CertType != ssh.UserCert {
		return "", fmt.Errorf("the certificate is not a user's, for %s", e.principals)
	}
	checker := ssh.CertChecker{Clock: func() time.Time { return now }}
	for option := range cert.CriticalOptions { // they are about logging in
		checker.SupportedCriticalOptions = append(checker.SupportedCriticalOptions, option)
	}
	return cert.ValidPrincipals[i], checker.CheckCert(cert.ValidPrincipals[i], cert)
}

// matchList reports whether s fits a pattern of the list, and none that has a !.
func matchList(list, s string) (fits bool) {
	for pattern := range strings.SplitSeq(list, ",") {
		if pattern, negated := strings.CutPrefix(pattern, "!"); match(pattern, s) {
			if negated {
				return false
			}
			fits = true
		}
	}
	return fits
}

// matchesSome reports whether the list has a pattern that no ! takes back.
func matchesSome(list string) bool {
	return slices.ContainsFunc(strings.Split(list, ","), func(p string) bool {
		return !strings.HasPrefix(p, "!") && matchList(list, p)
	})
}

// match knows only * and ?, as OpenSSH does.
func match(pattern, s string) bool {
	p, i, star, resume := 0, 0, -1, 0
	for i < len(s) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume, p = p, i, p+1
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == s[i]):
			p, i = p+1, i+1
		case star >= 0:
			resume++
			p, i = star+1, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}
