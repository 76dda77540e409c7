package bundle

import (
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/wasmapprove/wasmapprove/abi"
)

// Format is the version of the container that this package writes.
const Format = 1

// maxHooks bounds the hooks that have a module.
const maxHooks = 1024

// A Manifest is what a bundle says about itself.
type Manifest struct {
	Name    string     `json:"name,omitempty"`
	Version uint64     `json:"version,omitempty"` // rises with each release of a policy
	Rules   int        `json:"rules"`
	Traits  abi.Traits `json:"traits"`
}

func (m Manifest) encode(hooks []Hook) []byte {
	type hookJSON struct {
		Name   string `json:"name"`
		Size   int    `json:"size"`
		SHA256 string `json:"sha256"`
	}
	all := struct {
		Format int `json:"format"`
		Manifest
		Hooks []hookJSON `json:"hooks,omitempty"`
	}{Format: Format, Manifest: m}
	for _, h := range hooks {
		all.Hooks = append(all.Hooks, hookJSON{h.Name, h.Size, h.Digest.String()})
	}
	text, _ := json.Marshal(all) // strings and integers always encode
	return text
}

// decodeManifest does without reflection, since every process runs it.
func decodeManifest(text []byte) (Manifest, []Hook, error) {
	if err := abi.CheckJSON(text); err != nil {
		return Manifest{}, nil, fmt.Errorf("%w: manifest: %w", ErrDamaged, err)
	}
	root := gjson.ParseBytes(text)
	switch format := root.Get("format"); {
	case format.Type != gjson.Number:
		return Manifest{}, nil, fmt.Errorf("%w: its manifest names no format", ErrDamaged)
	case format.Num != Format:
		return Manifest{}, nil, fmt.Errorf("bundle has format %v, and this version of wasmapprove reads format %d", format.Num, Format)
	}
	hooks, err := decodeHooks(root.Get("hooks"))
	return Manifest{
		Name:    root.Get("name").Str,
		Version: root.Get("version").Uint(),
		Rules:   int(root.Get("rules").Int()),
		Traits: abi.Traits{
			RestrictsCommands: root.Get("traits.restricts_commands").Bool(),
			NamesScripts:      root.Get("traits.names_scripts").Bool(),
			ReadsFields:       root.Get("traits.reads_fields").Bool(),
		},
	}, hooks, err
}

func decodeHooks(list gjson.Result) (hooks []Hook, err error) {
	for _, item := range list.ForEach {
		if len(hooks) == maxHooks {
			return nil, fmt.Errorf("bundle has more than the limit of %d hooks with a module", maxHooks)
		}
		h := Hook{Name: item.Get("name").Str, Size: int(item.Get("size").Int())}
		sum, err := hex.DecodeString(item.Get("sha256").Str)
		if err != nil || len(sum) != len(h.Digest) {
			return nil, fmt.Errorf("%w: its manifest has no digest for hook %q", ErrDamaged, h.Name)
		}
		if len(hooks) > 0 && hooks[len(hooks)-1].Name >= h.Name {
			return nil, fmt.Errorf("%w: its manifest has hook %q twice, or out of order", ErrDamaged, h.Name)
		}
		h.Digest = Digest(sum)
		hooks = append(hooks, h)
	}
	return hooks, nil
}
