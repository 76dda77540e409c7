package guardian

import (
	"errors"
	"strings"
)

// A secret is the key. It is empty if the endpoint needs none.
type secret string

func (g *Guardian) key() (secret, error) {
	if g.config.Key == nil {
		return "", nil
	}
	key, err := g.config.Key()
	if key = strings.TrimSpace(key); err != nil || key == "" {
		return "", err
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' }) {
		return "", errors.New("the key has characters that no bearer token has")
	}
	if !g.endpoint.private() {
		return "", errors.New("the key is not sent to another machine over plain http: use https")
	}
	return secret(key), nil
}

// hide makes text from the endpoint fit to show: short, and without the key.
func (s secret) hide(text string) string {
	const maxBytes = 2000
	if s != "" {
		text = strings.ReplaceAll(text, string(s), "[key]")
	}
	return cut(text, maxBytes)
}
