package config

import (
	"errors"
	"os"
	"time"

	"github.com/wasmapprove/wasmapprove/approval/guardian"
)

// A Guardian says how to reach the model that reviews requests.
type Guardian struct {
	Endpoint       string `toml:"endpoint"`
	Model          string `toml:"model"`
	APIKeyEnv      string `toml:"api_key_env"`
	TimeoutSeconds uint32 `toml:"timeout_seconds"`
	Policy         string `toml:"policy"`
}

// New returns the reviewer that g describes. It reads its key at each review.
func (g *Guardian) New() (*guardian.Guardian, error) {
	return guardian.New(guardian.Config{
		Endpoint: g.Endpoint,
		Model:    g.Model,
		Key:      g.key,
		Timeout:  time.Duration(g.TimeoutSeconds) * time.Second,
		Policy:   g.Policy,
	})
}

func (g *Guardian) key() (string, error) {
	if g.APIKeyEnv == "" {
		return "", nil
	}
	if key := os.Getenv(g.APIKeyEnv); key != "" {
		return key, nil
	}
	// The name is not shown, since people paste the key itself there.
	return "", errors.New("the environment variable that api_key_env names is not set")
}
